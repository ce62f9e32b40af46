/* The policy of the sample bot `greedy`: take every pile and lay whatever can be laid. */
#include "internal.h"

enum { KEEP_CLEAN_FROM = 4 }; /* the smallest meld that may become a clean canasta */

/* Return the mask of the melds that get no wild, because the team needs a clean canasta to go out. */
static unsigned melds_to_keep_clean(const hf_team *team, const hf_rules *rules) {
    unsigned ranks = 0;
    for (int rank = 0; team->clean < rules->out_clean && rank < HF_RANKS; rank++) {
        ranks |= (unsigned)(team->size[rank] >= KEEP_CLEAN_FROM && !team->wilds[rank]) << rank;
    }
    return ranks;
}

int hf_greedy_action(const hf_state *state) {
    hf_action_set legal = state->legal;
    uint64_t eager_low = legal.low & ~(1ULL << HF_DRAW);
    uint64_t eager_high = legal.high & ((1U << (HF_ASK - 64)) - 1 + (1U << (HF_YES - 64)));
    uint64_t kept_clean = melds_to_keep_clean(&state->teams[state->turn & 1], &state->rules);
    eager_low &= ~(kept_clean << HF_ADD_TWO | kept_clean << HF_ADD_JOKER);
    eager_high &= ~(kept_clean >> (64 - HF_ADD_JOKER));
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
