/* Pricing plans by rollouts, in which the evaluator's player has every seat. */
#include "evaluator.h"
#include "evaluator_player.h"
#include "internal.h"

/* A plan, extended by the player up to the first action that depends on hidden cards. That part of a rollout
 * is the same in every sample, so it is chosen once. */
typedef struct {
    int count;
    uint8_t actions[HF_MAX_CARDS + 1];
} common_start;

static bool is_question_or_answer(int action) { return action >= HF_ASK && action < HF_DISCARD; }

/* Read one plan from `*plan`, and move the pointer past it. */
static hf_status read_plan(hf_cache *cache, hf_state state, const uint8_t **plan, common_start *start) {
    hf_position position;
    hf_position_of(&state, false, &position);
    start->count = 0;
    bool goes_on = true;
    while (goes_on) {
        bool is_given = **plan != HF_END_OF_PLAN;
        int action = is_given ? *(*plan)++ : hf_player_action(cache, &state);
        if (hf_apply(&state, action) != HF_OK) {
            return HF_ILLEGAL_ACTION;
        }
        start->actions[start->count++] = action;
        goes_on = !is_question_or_answer(action);
        if (goes_on) {
            hf_position_apply(&position, action);
            goes_on = position.stage == HF_STAGE_LAYING;
        }
    }
    return *(*plan)++ == HF_END_OF_PLAN ? HF_OK : HF_ILLEGAL_ACTION;
}

static hf_value roll_out(hf_cache *cache, hf_state *state, const common_start *start, int32_t turns) {
    int team = state->turn & 1;
    int last = start->actions[start->count - 1];
    for (int i = 0; i < start->count - 1; i++) {
        hf_apply(state, start->actions[i]);
    }
    if (last >= HF_DISCARD && !turns) {
        return hf_finish_turn(cache, state, last);
    }
    hf_apply(state, last);
    return hf_play_turns(cache, state, turns - (last >= HF_DISCARD), team);
}

hf_status hf_price_plans(const hf_network *network, const hf_sampler *sampler, const uint8_t *plans,
                         int32_t plan_count, int32_t turns, uint64_t seed, uint64_t first_sample,
                         int32_t samples, hf_value *values) {
    if (plan_count < 0 || turns < 0 || samples < 0 || sampler->seat != hf_to_act(&sampler->seen)) {
        return HF_BAD_ARGUMENT;
    }
    for (int32_t plan = 0; plan < plan_count; plan++) {
        common_start start;
        hf_cache cache;
        for (int32_t i = 0; i < samples; i++) {
            hf_rng rng = hf_rng_new(seed, first_sample + i);
            hf_state state;
            hf_status status = hf_sample(sampler, &rng, &state);
            if (status == HF_OK && !i) {
                hf_cache_init(&cache, network);
                status = read_plan(&cache, state, &plans, &start);
            }
            if (status != HF_OK) {
                return status;
            }
            /* Rounding depends on what the cache held before, so each rollout starts with an empty one. */
            hf_cache_init(&cache, network);
            values[(long)i * plan_count + plan] = roll_out(&cache, &state, &start, turns);
        }
    }
    return HF_OK;
}
