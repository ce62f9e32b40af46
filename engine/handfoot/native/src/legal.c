/* The legal actions. They depend only on what the seat to act can see. */
#include "internal.h"

bool hf_is_legal(const hf_state *state, int action) {
    return action >= 0 && action < HF_ACTIONS && hf_contains(state->legal, action);
}

int hf_forced_action(const hf_state *state) {
    if (state->legal.low == 1U << HF_DRAW) {
        return HF_DRAW;
    }
    return state->rules.red_threes == HF_RED_THREES_LAY && hf_contains(state->legal, HF_RED) ? HF_RED
                                                                                             : HF_NONE;
}

int hf_legal_actions(const hf_state *state, uint8_t actions[HF_ACTIONS]) {
    int count = 0;
    for (uint64_t bits = state->legal.low; bits; bits &= bits - 1) {
        actions[count++] = hf_lowest(bits);
    }
    for (uint64_t bits = state->legal.high; bits; bits &= bits - 1) {
        actions[count++] = 64 + hf_lowest(bits);
    }
    return count;
}

/* Return whether the seat in turn may play any of its cards, the last included, and still end its turn. */
static inline bool may_empty_hand(const hf_state *state, const hf_team *team) {
    return (!state->rules.final_discard && hf_may_go_out(team, &state->rules)) ||
           state->backs[state->turn].size;
}

/* Return whether a player on the back hand can end the turn. Two cards are always enough. With fewer the team
 * must go out, and without a final discard the last card may close the canasta that it lacks. */
static bool turn_can_end(const hf_state *state, const hf_cards *hand, const hf_team *team) {
    const hf_rules *rules = &state->rules;
    if (hand->size >= 2 || (hand->size >= rules->final_discard && hf_may_go_out(team, rules))) {
        return true;
    }
    if (rules->final_discard) {
        return false;
    }
    unsigned last = hf_held(hand, 1);
    bool is_wild = last & HF_WILD_CARDS;
    unsigned closed = (is_wild ? team->takes_wild : last) & team->sixes & ~state->refused;
    for (; closed; closed &= closed - 1) {
        bool dirty = is_wild || team->wilds[hf_lowest(closed)];
        if (team->clean + !dirty >= rules->out_clean && team->dirty + dirty >= rules->out_dirty) {
            return true;
        }
    }
    return false;
}

static bool turn_can_end_after(const hf_state *state, int sort, int rank) {
    hf_cards hand = state->hands[state->turn];
    hf_team team = state->teams[state->turn & 1];
    hf_lay_cards cards = hf_cards_of_lay(sort);
    for (int i = 0; i < cards.naturals; i++) {
        hf_remove_card(&hand, rank);
    }
    if (cards.twos || cards.jokers) {
        hf_remove_card(&hand, cards.twos ? HF_TWO : HF_JOKER);
    }
    hf_lay(&team, rank, cards.naturals, cards.twos, cards.jokers);
    return turn_can_end(state, &hand, &team);
}

/* Remove the lays that would leave a player on the back hand unable to end the turn. */
static void keep_lays_that_end_the_turn(const hf_state *state, hf_lays *lays, bool *red) {
    for (int sort = 0; sort < HF_LAYS; sort++) {
        for (unsigned ranks = lays->ranks[sort]; ranks; ranks &= ranks - 1) {
            int rank = hf_lowest(ranks);
            lays->ranks[sort] ^= (unsigned)!turn_can_end_after(state, sort, rank) << rank;
        }
    }
    if (*red) {
        hf_cards hand = state->hands[state->turn];
        hf_remove_card(&hand, HF_RED_THREE);
        *red = turn_can_end(state, &hand, &state->teams[state->turn & 1]);
    }
}

bool hf_may_take_with_pair(const hf_state *state, int rank) {
    const hf_team *team = &state->teams[state->turn & 1];
    if (team->size[rank] + 3 > HF_CANASTA_SIZE) {
        return false;
    }
    if (!team->opened) { /* for the opening, taking is like holding the top card and melding three */
        hf_cards hand = state->hands[state->turn];
        hf_lays lays = {.ranks[HF_LAY_MELD] = 1U << rank};
        hf_add_card(&hand, rank);
        hf_keep_lays_that_open(&lays, &hand, team);
        return lays.ranks[HF_LAY_MELD];
    }
    if (may_empty_hand(state, team)) {
        return true;
    }
    hf_cards hand = state->hands[state->turn];
    hf_team after = *team;
    hf_cards taken = hf_cards_to_take(state);
    hf_add_counts(&hand, taken.count);
    for (int i = 0; i < 3; i++) {
        hf_remove_card(&hand, rank);
    }
    hf_lay(&after, rank, 3, 0, 0);
    return turn_can_end(state, &hand, &after);
}

static inline hf_action_set as_set(const hf_lays *lays, bool red, unsigned asks, unsigned discards) {
    hf_action_set set = {0, 0};
    for (int sort = 0; sort < HF_LAYS; sort++) {
        set.low |= (uint64_t)lays->ranks[sort] << (HF_MELD + HF_RANKS * sort);
    }
    set.high = lays->ranks[HF_LAY_ADD_JOKER] >> (64 - HF_ADD_JOKER) | (uint64_t)red << (HF_RED - 64) |
               (uint64_t)asks << (HF_ASK - 64) | (uint64_t)discards << (HF_DISCARD - 64);
    return set;
}

hf_action_set hf_legal_after_drawing(const hf_state *state) {
    const hf_cards *hand = &state->hands[state->turn];
    const hf_team *team = &state->teams[state->turn & 1];
    const hf_rules *rules = &state->rules;
    unsigned held = hf_held(hand, 1);
    if (hf_replaces_red_threes(rules, state->stock_size) && held >> HF_RED_THREE & 1) {
        return (hf_action_set){0, 1U << (HF_RED - 64)};
    }
    unsigned if_two = -(held >> HF_TWO & 1); /* all ones if the hand has a two, and otherwise zero */
    unsigned if_joker = -(held >> HF_JOKER & 1);
    unsigned unstarted = HF_ALL_RANKS ^ team->open;
    unsigned pairs = hf_held(hand, 2) & unstarted;
    unsigned room = team->takes_wild & ~state->refused;
    hf_lays lays = {{hf_held(hand, 3) & unstarted, pairs & if_two, pairs & if_joker,
                     held & team->open & ~state->refused, room & if_two, room & if_joker}};
    if (!team->opened) {
        hf_lays opening = lays;
        hf_keep_lays_that_open(&opening, hand, team);
        return as_set(&opening, false, 0, team->points ? 0 : held);
    }

    bool red = (held >> HF_RED_THREE & 1) & (team->clean > team->red_threes) &
               (rules->red_threes == HF_RED_THREES_PLACE);
    unsigned sevenths = team->sixes & (held | (team->takes_wild & (if_two | if_joker)));
    unsigned asks =
        sevenths & ~state->asked & -(unsigned)((rules->players == 4) & rules->asking & (hand->size >= 2));
    /* No action lays more than three cards, so five or more always leave two. */
    if (hand->size < 5 && !may_empty_hand(state, team)) {
        hf_lays ending = lays;
        bool red_ending = red;
        keep_lays_that_end_the_turn(state, &ending, &red_ending);
        return as_set(&ending, red_ending, asks, hand->size > 1 || hf_may_go_out(team, rules) ? held : 0);
    }
    return as_set(&lays, red, asks, held);
}

hf_action_set hf_find_legal(const hf_state *state) {
    hf_action_set set = {0, 0};
    if (state->phase == HF_PHASE_PLAY) {
        set = hf_legal_after_drawing(state);
    } else if (state->phase == HF_PHASE_ANSWER) {
        set.high = 1U << (HF_YES - 64) | 1U << (HF_NO - 64);
    } else if (state->phase == HF_PHASE_DRAW) {
        int top = state->pile.size ? state->pile_order[state->pile.size - 1] : HF_BLACK_THREE;
        bool may_take =
            top < HF_RANKS && state->hands[state->turn].count[top] >= 2 && hf_may_take_with_pair(state, top);
        set.low = 1U << HF_DRAW | (unsigned)may_take << HF_TAKE;
    }
    return set;
}
