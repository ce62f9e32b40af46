/* Writing training examples. */
#include "examples.h"

#include <stddef.h>
#include <string.h>

example *add_example(example_buffer *buffer, const hf_network *network, const hf_position *position) {
    if (buffer->count == buffer->capacity) {
        return NULL;
    }
    const hf_context *context = &position->context;
    example *added = &buffer->examples[buffer->count++];
    int share = hf_context_inputs(context, added->context);
    for (int rank = 0; rank < HF_RANKS; rank++) {
        hf_rank_inputs(position, rank, share, added->ranks[rank]);
    }
    float deviation = network->weights.round_deviation[context->rules.players == 4];
    added->baseline = hf_general_inputs(position, added->general);
    added->lead = (float)context->lead;
    added->later_variance = deviation * deviation * (float)context->rounds_left;
    return added;
}

static hf_rules preset(int players) {
    hf_rules rules = hf_partners();
    rules.players = players;
    rules.decks = players == 2 ? 3 : 4;
    return rules;
}

void count_round(example_buffer *buffer, const hf_state *state) {
    hf_rules usual = preset(state->rules.players);
    buffer->rounds++;
    if (!memcmp(&usual, &state->rules, sizeof usual)) {
        double margin = hf_score(state, 0) - hf_score(state, 1);
        buffer->preset_rounds[usual.players == 4]++;
        buffer->squared_margins[usual.players == 4] += margin * margin;
    }
}

hf_rules choose_rules(hf_rng *rng) {
    hf_rules usual = preset(uniform(rng) < 0.22F ? 2 : 4);
    if (uniform(rng) >= 0.06F) {
        return usual;
    }
    hf_rules rules = usual;
    rules.decks += (int32_t)hf_rng_below(rng, 4) - 1;
    rules.hand_size = 8 + (int32_t)hf_rng_below(rng, 9);
    rules.out_bonus = 100 * (int32_t)hf_rng_below(rng, 6);
    rules.out_clean = (int32_t)hf_rng_below(rng, 3);
    rules.out_dirty = (int32_t)hf_rng_below(rng, 3);
    return hf_check_rules(&rules) == HF_OK ? rules : usual;
}
