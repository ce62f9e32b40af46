/* Playing rounds to their end with a policy. */
#include "internal.h"

int hf_policy_action(const hf_state *state, int policy, hf_rng *rng) {
    switch (policy) {
    case HF_POLICY_RANDOM:
        return hf_random_action(state, rng);
    case HF_POLICY_GREEDY:
        return hf_greedy_action(state);
    case HF_POLICY_QUICK:
        return hf_quick_action(state);
    default:
        return HF_NONE;
    }
}

int32_t hf_play_out(hf_state *state, int policy, hf_rng *rng) {
    int32_t played = 0;
    while (hf_apply(state, hf_policy_action(state, policy, rng)) == HF_OK) {
        played++;
    }
    return played;
}

hf_status hf_rollouts(const hf_sampler *sampler, const uint8_t *actions, int32_t action_count, int policy,
                      uint64_t seed, uint64_t first_sample, int32_t samples, int32_t *margins) {
    if (action_count < 0 || samples < 0 || policy < 0 || policy >= HF_POLICIES) {
        return HF_BAD_ARGUMENT;
    }
    for (int32_t a = 0; a < action_count; a++) {
        if (!hf_is_legal(&sampler->seen, actions[a])) {
            return HF_ILLEGAL_ACTION;
        }
    }
    int team = sampler->seat & 1;
    for (int32_t i = 0; i < samples; i++) {
        hf_rng rng = hf_rng_new(seed, first_sample + i);
        hf_state sample;
        hf_status status = hf_sample(sampler, &rng, &sample);
        if (status != HF_OK) {
            return status;
        }
        for (int32_t a = 0; a < action_count; a++) {
            hf_state state = sample;
            hf_rng choices = rng; /* an action's result does not depend on which others are tried */
            hf_apply(&state, actions[a]);
            hf_play_out(&state, policy, &choices);
            *margins++ = hf_score(&state, team) - hf_score(&state, 1 - team);
        }
    }
    return HF_OK;
}
