/* The quick policy: rules of thumb for rollouts. It looks at no hidden card but the acting seat's hand. */
#include <limits.h>

#include "internal.h"

enum {
    HIDDEN_CARD_POINTS = 14, /* what a card that cannot be seen is likely to cost its holder */
    LEAD_TO_GO_OUT = -300    /* playing on risks the cards in hand, so go out even when a little behind */
};

/* Take unless the cards that it brings are few or full of threes. */
static bool wants_pile(const hf_state *state) {
    hf_cards taken = hf_cards_to_take(state);
    int threes = taken.count[HF_RED_THREE] + taken.count[HF_BLACK_THREE];
    return 2 * taken.size - 3 * threes >= (state->backs[state->turn].size ? 6 : 2);
}

/* Say no only when this seat could close the meld as a clean canasta. */
static int answer(const hf_state *state) {
    int rank = state->question;
    bool closes_clean =
        state->hands[state->turn ^ 2].count[rank] && !state->teams[state->turn & 1].wilds[rank];
    return closes_clean && state->stock_size > 2 ? HF_NO : HF_YES;
}

/* Return whether the stock will not last another turn each, or an opponent may go out with its last card. */
static bool is_last_turn(const hf_state *state) {
    int next = (state->turn + 1) & (state->rules.players - 1);
    int previous = (state->turn - 1) & (state->rules.players - 1);
    bool has_last_card = (state->hands[next].size + state->backs[next].size == 1) |
                         (state->hands[previous].size + state->backs[previous].size == 1);
    return state->stock_size < 2 * state->rules.players ||
           (has_last_card && hf_may_go_out(&state->teams[next & 1], &state->rules));
}

/* Return whether to play the hand's last cards: always for the back hand, and to go out unless behind. */
static bool wants_to_empty_hand(const hf_state *state) {
    int seat = state->turn;
    if (state->backs[seat].size || !state->stock_size) {
        return true;
    }
    int64_t lead = hf_table_score(state, seat & 1) - hf_table_score(state, ~seat & 1);
    if (state->round == state->rules.rounds - 1) {
        lead += (int64_t)state->teams[seat & 1].total - state->teams[~seat & 1].total;
    }
    for (int other = 0; other < state->rules.players; other++) {
        int cost =
            other == seat ? 0 : HIDDEN_CARD_POINTS * (state->hands[other].size + state->backs[other].size);
        lead += (other ^ seat) & 1 ? cost : -cost;
    }
    return lead > LEAD_TO_GO_OUT;
}

static bool wilds_can_close(const hf_team *team, int rank, int spare_wilds) {
    int room = hf_most_wilds(HF_CANASTA_SIZE, team->cards_per_wild) - team->wilds[rank];
    return team->size[rank] + hf_min(spare_wilds, room) >= HF_CANASTA_SIZE;
}

/* Rate adding a wild to a meld. Best is one that the spare wilds can close, then a dirty one, then a small
 * clean one. Unless time is short, a clean meld near seven is left to close clean. */
static int merit_of_adding(const hf_team *team, int rank, int spare_wilds, bool hurry) {
    int size = team->size[rank];
    int wilds = team->wilds[rank];
    if (!wilds_can_close(team, rank, spare_wilds)) {
        return wilds ? 2 * wilds + size : -2 * size;
    }
    return wilds ? 31 + 2 * size : hurry ? 28 + 2 * size : -20 - 2 * size;
}

/* Return the best use of a wild, or HF_NONE. `pairs` is how many wilds are kept for pairs. */
static int lay_wild(const hf_state *state, int wilds, int pairs, bool hurry) {
    const hf_team *team = &state->teams[state->turn & 1];
    hf_action_set legal = state->legal;
    unsigned joker_melds = hf_ranks_of(legal, HF_MELD_JOKER);
    unsigned joker_adds = hf_ranks_of(legal, HF_ADD_JOKER);
    unsigned melds = joker_melds ? joker_melds : hf_ranks_of(legal, HF_MELD_TWO);
    int best = melds ? (joker_melds ? HF_MELD_JOKER : HF_MELD_TWO) + hf_highest(melds) : HF_NONE;
    int best_merit = !melds ? INT_MIN : pairs || !team->opened ? 30 : 10;
    for (unsigned adds = joker_adds ? joker_adds : hf_ranks_of(legal, HF_ADD_TWO); adds; adds &= adds - 1) {
        int rank = hf_lowest(adds);
        int merit = merit_of_adding(team, rank, wilds - pairs, hurry);
        best = merit > best_merit ? (joker_adds ? HF_ADD_JOKER : HF_ADD_TWO) + rank : best;
        best_merit = hf_max(merit, best_merit);
    }
    return best;
}

/* Return a wild's action toward a dirty canasta that the team lacks, or HF_NONE. A clean meld is spoiled
 * only once the team has its clean canastas. */
static int work_toward_going_out(const hf_state *state, int wilds) {
    const hf_team *team = &state->teams[state->turn & 1];
    int first = hf_ranks_of(state->legal, HF_ADD_JOKER) ? HF_ADD_JOKER : HF_ADD_TWO;
    int best = HF_NONE;
    for (unsigned adds = hf_ranks_of(state->legal, first); adds; adds &= adds - 1) {
        int rank = hf_lowest(adds);
        bool may_spoil = team->wilds[rank] || team->clean >= state->rules.out_clean;
        if (may_spoil && wilds_can_close(team, rank, wilds) && (best == HF_NONE || team->wilds[rank])) {
            best = first + rank;
        }
    }
    return team->dirty < state->rules.out_dirty ? best : HF_NONE;
}

/* Wilds are kept until they open, empty the hand, or would soon count against the team. */
static int choose_wild(const hf_state *state, bool must_lay) {
    const hf_cards *hand = &state->hands[state->turn];
    int wilds = hand->count[HF_TWO] + hand->count[HF_JOKER];
    int pairs = hf_min(hf_count_bits(hf_held(hand, 2) & ~hf_held(hand, 3) & HF_ALL_RANKS), wilds);
    const hf_team *team = &state->teams[state->turn & 1];
    bool lacks_canastas = !hf_may_go_out(team, &state->rules) && !state->backs[state->turn].size;
    bool empties = hand->size - wilds - 2 * pairs <= 1 && !lacks_canastas && wants_to_empty_hand(state);
    bool last_turn = is_last_turn(state);
    if (!(empties | last_turn | must_lay | !team->opened)) {
        return lacks_canastas ? work_toward_going_out(state, wilds) : HF_NONE;
    }
    return lay_wild(state, wilds, empties ? pairs : 0, last_turn || !state->backs[state->turn].size);
}

/* Discard threes first, then lone cards with which the next player is unlikely to take, and wilds last. */
static int choose_discard(const hf_state *state, unsigned held) {
    if (held >> HF_RED_THREE) {
        bool black_costs_more = state->rules.black_three_points > state->rules.red_three_points;
        return HF_DISCARD +
               (black_costs_more ? hf_highest(held) : HF_RED_THREE + hf_lowest(held >> HF_RED_THREE));
    }
    unsigned naturals = held & HF_ALL_RANKS;
    if (!naturals) {
        return HF_DISCARD + hf_lowest(held);
    }
    const hf_cards *hand = &state->hands[state->turn];
    const hf_team *us = &state->teams[state->turn & 1];
    const hf_team *them = &state->teams[~state->turn & 1];
    unsigned lone = naturals & ~hf_held(hand, 2);
    int best = INT_MAX; /* the cost, with the rank in the lowest four bits */
    for (unsigned ranks = lone ? lone : naturals; ranks; ranks &= ranks - 1) {
        int rank = hf_lowest(ranks);
        int seen = us->melded[rank] + them->melded[rank] + state->pile.count[rank];
        int safety = them->size[rank] + 3 > HF_CANASTA_SIZE ? 20 : seen;
        best = hf_min(best, 16 * (40 + 25 * hand->count[rank] - safety) + rank);
    }
    return HF_DISCARD + best % 16;
}

static int choose_lay(const hf_state *state, bool must_lay) {
    const uint64_t all_ranks = HF_ALL_RANKS;
    uint64_t naturals = state->legal.low & (all_ranks << HF_MELD | all_ranks << HF_ADD);
    if (naturals) {
        return hf_lowest(naturals);
    }
    if (hf_contains(state->legal, HF_RED)) {
        return HF_RED;
    }
    return hf_held(&state->hands[state->turn], 1) & HF_WILD_CARDS ? choose_wild(state, must_lay) : HF_NONE;
}

int hf_quick_action(const hf_state *state) {
    if (state->phase == HF_PHASE_DRAW) {
        return hf_contains(state->legal, HF_TAKE) && wants_pile(state) ? HF_TAKE : HF_DRAW;
    }
    if (state->phase != HF_PHASE_PLAY) {
        return state->phase == HF_PHASE_ANSWER ? answer(state) : HF_NONE;
    }
    unsigned discards = hf_discards_of(state->legal);
    int lay = choose_lay(state, !discards);
    if (!discards) {
        return lay == HF_NONE ? hf_first_action(state->legal) : lay;
    }
    if (lay != HF_NONE) {
        int cards_left = state->hands[state->turn].size - (lay < HF_ADD ? 3 : 1);
        if (cards_left >= 2 || wants_to_empty_hand(state)) {
            return lay;
        }
    }
    return choose_discard(state, discards);
}
