/* Prints every value that the evaluator gives in a few rounds, to the last bit, with rollouts and scores. */
#include <stdio.h>
#include <stdlib.h>

#include "handfoot.h"

static void print_choice(const hf_evaluator *evaluator, const hf_state *state) {
    hf_view view;
    hf_sampler sampler;
    hf_action_value values[HF_ACTIONS];
    int32_t count = 0;
    hf_view_of(state, hf_to_act(state), &view);
    hf_sampler_init(&sampler, &view);
    hf_evaluate_actions(evaluator, &sampler, values, &count);
    for (int i = 0; i < count; i++) {
        printf("%s %a %a, ", hf_action_text(values[i].action), values[i].points, values[i].win_chance);
    }
    uint8_t best = values[0].action;
    int32_t margins[2];
    hf_rollouts(&sampler, &best, 1, HF_POLICY_QUICK, 1, 0, 1, &margins[0]);
    hf_expert_rollouts(evaluator, &sampler, &best, 1, 2, 1, 0, 1, &margins[1]);
    printf("rollouts %d %d\n", margins[0], margins[1]);
}

int main(void) {
    hf_evaluator *evaluator = NULL;
    if (hf_evaluator_load(NULL, &evaluator) != HF_OK) {
        return 1;
    }
    for (int round = 0; round < 4; round++) {
        hf_rules rules = round & 1 ? hf_family() : hf_partners();
        hf_rng rng = hf_rng_new(7, round);
        hf_state state;
        hf_deal_shuffled(&state, &rules, &rng, round, 0, 300 * round);
        while (state.phase != HF_PHASE_OVER) {
            print_choice(evaluator, &state);
            hf_apply(&state, hf_expert_action(evaluator, &state));
        }
        printf("scores %d %d\n", hf_score(&state, 0), hf_score(&state, 1));
    }
    free(evaluator);
    return 0;
}
