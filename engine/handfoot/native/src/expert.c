/* The evaluator's part of the public API: loading its weights, values, rollouts and `expert`'s choice. */
#include <stdio.h>
#include <stdlib.h>

#include "evaluator.h"

/* `handfoot new --engine` sets this to the CRC-32 of the weights that were trained for its copy of the
 * sources, because another release's weights may have the same size and mean something else. 0 accepts any.
 */
static const uint32_t WEIGHTS_CHECKSUM = 0;

enum { CACHE_LINE = 64, SAMPLES_AT_ONCE = 256 };

/* Python passes its own hf_network as this. */
struct hf_evaluator {
    hf_network network;
};

static uint32_t checksum(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320U : 0);
        }
    }
    return ~crc;
}

static hf_status read_weights(FILE *file, hf_weights *weights) {
    bool fits =
        fread(weights, sizeof *weights, 1, file) == 1 && fgetc(file) == EOF &&
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
        (!WEIGHTS_CHECKSUM || checksum((const uint8_t *)weights, sizeof *weights) == WEIGHTS_CHECKSUM);
    return fits ? HF_OK : HF_WRONG_WEIGHTS;
}

hf_status hf_evaluator_load(const char *path, hf_evaluator **evaluator) {
    *evaluator = NULL;
    if (getenv("HANDFOOT_NO_EVALUATOR")) {
        return HF_EVALUATOR_OFF;
    }
    path = path ? path : getenv("HANDFOOT_WEIGHTS");
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file) {
        return HF_NO_WEIGHTS;
    }
#ifdef _WIN32 /* it has no aligned memory that free() can release, and alignment only adds speed */
    hf_evaluator *loaded = malloc(sizeof *loaded);
#else
    hf_evaluator *loaded = aligned_alloc(CACHE_LINE, (sizeof *loaded / CACHE_LINE + 1) * CACHE_LINE);
#endif
    hf_status status = loaded ? read_weights(file, &loaded->network.weights) : HF_NO_WEIGHTS;
    (void)fclose(file);
    if (status != HF_OK) {
        free(loaded);
        return status;
    }
    loaded->network.use_avx2 = hf_has_avx2();
    *evaluator = loaded;
    return HF_OK;
}

hf_status hf_evaluate_actions(const hf_evaluator *evaluator, const hf_sampler *sampler,
                              hf_action_value values[HF_ACTIONS], int32_t *count) {
    uint8_t actions[HF_ACTIONS];
    hf_value ranked[HF_ACTIONS];
    hf_status status = hf_rank_actions(&evaluator->network, sampler, actions, ranked, count);
    for (int32_t i = 0; i < *count; i++) {
        values[i] = (hf_action_value){actions[i], ranked[i].points, ranked[i].win};
    }
    return status;
}

int hf_expert_action(const hf_evaluator *evaluator, const hf_state *state) {
    uint8_t legal[HF_ACTIONS];
    int32_t count = hf_legal_actions(state, legal);
    if (count <= 1) {
        return count ? legal[0] : HF_NONE;
    }
    hf_view view;
    hf_sampler sampler;
    hf_action_value values[HF_ACTIONS];
    if (hf_view_of(state, hf_to_act(state), &view) != HF_OK || hf_sampler_init(&sampler, &view) != HF_OK ||
        hf_evaluate_actions(evaluator, &sampler, values, &count) != HF_OK || count < 1) {
        return hf_quick_action(state); /* only a state that no game reaches gets here */
    }
    return values[0].action;
}

hf_status hf_expert_rollouts(const hf_evaluator *evaluator, const hf_sampler *sampler, const uint8_t *actions,
                             int32_t action_count, int32_t turns, uint64_t seed, uint64_t first_sample,
                             int32_t samples, int32_t *margins) {
    if (action_count < 0 || samples < 0 || turns < HF_NONE) {
        return HF_BAD_ARGUMENT;
    }
    for (int32_t a = 0; a < action_count; a++) {
        if (!hf_is_legal(&sampler->seen, actions[a])) {
            return HF_ILLEGAL_ACTION;
        }
    }
    for (int32_t a = 0; a < action_count; a++) {
        uint8_t plan[] = {actions[a], HF_END_OF_PLAN};
        for (int64_t done = 0; done < samples; done += SAMPLES_AT_ONCE) {
            hf_value values[SAMPLES_AT_ONCE];
            int32_t count = samples - done < SAMPLES_AT_ONCE ? (int32_t)(samples - done) : SAMPLES_AT_ONCE;
            hf_status status =
                hf_price_plans(&evaluator->network, sampler, plan, 1, turns == HF_NONE ? INT32_MAX : turns,
                               seed, first_sample + done, count, values);
            if (status != HF_OK) {
                return status;
            }
            for (int32_t i = 0; i < count; i++) {
                float points = values[i].points;
                margins[(done + i) * action_count + a] = (int32_t)(points + (points < 0 ? -0.5F : 0.5F));
            }
        }
    }
    return HF_OK;
}
