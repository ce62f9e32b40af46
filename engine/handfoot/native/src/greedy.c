/* The policy of the sample bot `greedy`: take every pile and lay whatever can be laid. */
#include "internal.h"

int hf_greedy_action(const hf_state *state) {
    hf_action_set legal = state->legal;
    uint64_t eager_low = legal.low & ~(1ULL << HF_DRAW);
    uint64_t eager_high = legal.high & ((1U << (HF_ASK - 64)) - 1 + (1U << (HF_YES - 64)));
    if (eager_low || eager_high) {
        return eager_low ? hf_lowest(eager_low) : 64 + hf_lowest(eager_high);
    }
    unsigned discards = hf_discards_of(legal);
    if (!discards) {
        return hf_first_action(legal);
    }
    /* Discard the card that the hand has fewest of. A tie goes to the last, which sheds threes first. */
    const hf_cards *hand = &state->hands[state->turn];
    unsigned lone = discards & ~hf_held(hand, 2);
    int best = hf_highest(lone ? lone : discards);
    for (int card = best; !lone && card >= 0; card--) {
        best = hand->count[card] && hand->count[card] < hand->count[best] ? card : best;
    }
    return HF_DISCARD + best;
}
