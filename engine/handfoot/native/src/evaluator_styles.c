/* Describing how the teams play, by how often they agree with the built-in policies. */
#include "evaluator_styles.h"

#include "evaluator_inputs.h"
#include "internal.h"

enum { IMAGINED_CHOICES = 4 /* half of which agree; they keep the first estimates moderate */ };

void hf_count_style(hf_styles *styles, const hf_state *state, int action) {
    if (state->phase != HF_PHASE_ANSWER && hf_forced_action(state) == HF_NONE) {
        int team = state->turn & 1;
        styles->choices[team]++;
        styles->like_greedy[team] += action == hf_greedy_action(state);
        styles->like_quick[team] += action == hf_quick_action(state);
    }
}

/* Return an input from 0 to 3, which rises with the share of choices that agree. */
static uint8_t agreement(int32_t agreed, int32_t choices) {
    return 3 * HF_INPUT_ONE * (agreed + IMAGINED_CHOICES / 2) / (choices + IMAGINED_CHOICES);
}

void hf_open_position_of(const hf_state *state, const hf_styles *styles, hf_position *position) {
    hf_position_of(state, true, position);
    for (int side = 0; side < 2; side++) {
        int team = (state->turn + side) & 1;
        position->styles[side] = agreement(styles->like_greedy[team], styles->choices[team]);
        position->styles[2 + side] = agreement(styles->like_quick[team], styles->choices[team]);
    }
}
