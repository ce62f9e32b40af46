/* Pricing plans by rollouts, in which the evaluator's player has every seat. */
#include "evaluator.h"
#include "evaluator_player.h"
#include "internal.h"

/* Read one plan from `*text`, move the pointer past it, and let the player extend the plan as far as it can
 * without seeing a hidden card. That part of a rollout is the same in every sample, so it is chosen once. */
static hf_status read_plan(hf_cache *cache, const hf_state *start, const uint8_t **text, hf_plan *plan) {
    hf_state state = *start;
    hf_state before_last = state;
    for (plan->count = 0; **text != HF_END_OF_PLAN; ++*text) {
        before_last = state;
        if (state.turn != start->turn || plan->count > HF_MAX_CARDS / 2 ||
            hf_apply(&state, **text) != HF_OK) {
            return HF_ILLEGAL_ACTION;
        }
        plan->actions[plan->count++] = **text;
    }
    ++*text;
    if (!plan->count) {
        return HF_BAD_ARGUMENT;
    }
    int last = plan->actions[plan->count - 1];
    if (!hf_is_talk(last)) {
        hf_plan rest;
        hf_plan_turn(cache, &before_last, last, &rest);
        for (int i = 1; i < rest.count && plan->count <= HF_MAX_CARDS; i++) {
            plan->actions[plan->count++] = rest.actions[i];
        }
        plan->value = rest.value;
    }
    return HF_OK;
}

static hf_value roll_out(hf_cache *cache, hf_state *state, const hf_plan *plan, int32_t turns) {
    int team = state->turn & 1;
    hf_follow_plan(state, plan);
    bool turn_has_ended = state->phase == HF_PHASE_DRAW;
    return turn_has_ended && !turns ? plan->value : hf_play_turns(cache, state, turns - turn_has_ended, team);
}

hf_status hf_price_plans(const hf_network *network, const hf_sampler *sampler, const uint8_t *plans,
                         int32_t plan_count, int32_t turns, uint64_t seed, uint64_t first_sample,
                         int32_t samples, hf_value *values) {
    if (plan_count < 0 || turns < 0 || samples < 0 || sampler->seat != hf_to_act(&sampler->seen)) {
        return HF_BAD_ARGUMENT;
    }
    for (int32_t plan = 0; plan < plan_count; plan++) {
        hf_plan start = {0};
        hf_cache cache;
        for (int32_t i = 0; i < samples; i++) {
            hf_rng rng = hf_rng_new(seed, first_sample + i);
            hf_state state;
            hf_status status = hf_sample(sampler, &rng, &state);
            if (status == HF_OK && !i) {
                hf_cache_init(&cache, network);
                status = read_plan(&cache, &state, &plans, &start);
            }
            if (status != HF_OK) {
                return status;
            }
            /* Rounding depends on what the cache held before, so each rollout starts with an empty one. */
            hf_cache_init(&cache, network);
            values[(int64_t)i * plan_count + plan] = roll_out(&cache, &state, &start, turns);
        }
    }
    return HF_OK;
}
