/* How an action moves the cards, and what a round scores. */
#include "internal.h"

int hf_to_act(const hf_state *state) {
    return state->phase == HF_PHASE_ANSWER ? state->turn ^ 2 : state->turn;
}

/* Take a card from the hand of the seat in turn. It may have been one that the others knew about. */
static inline void play_card(hf_state *state, int seat, int card) {
    hf_remove_card(&state->hands[seat], card);
    state->known[seat][card] -= state->known[seat][card] > 0;
}

static void end_round(hf_state *state) {
    state->phase = HF_PHASE_OVER;
    state->legal = (hf_action_set){0, 0};
}

/* Give the back hand to a seat that has played its last card. Return false if the seat went out instead. */
static bool pick_up_back_hand(hf_state *state, int seat) {
    if (!state->backs[seat].size) {
        state->went_out = seat;
        return false;
    }
    state->hands[seat] = state->backs[seat];
    state->backs[seat] = (hf_cards){0};
    return true;
}

static void draw(hf_state *state) {
    hf_cards *hand = &state->hands[state->turn];
    hf_add_card(hand, state->stock[--state->stock_size]);
    if (state->stock_size) {
        hf_add_card(hand, state->stock[--state->stock_size]);
    }
    state->phase = HF_PHASE_PLAY;
    state->legal = hf_legal_after_drawing(state);
}

static void discard(hf_state *state, int card) {
    int seat = state->turn;
    play_card(state, seat, card);
    state->pile_order[state->pile.size] = card;
    hf_add_card(&state->pile, card);
    state->asked = state->refused = 0;
    if ((!state->hands[seat].size && !pick_up_back_hand(state, seat)) || !state->stock_size) {
        end_round(state);
        return;
    }
    state->turn = seat = (seat + 1) & (state->rules.players - 1);
    state->phase = HF_PHASE_DRAW;
    bool has_pair = (hf_held(&state->hands[seat], 2) & HF_ALL_RANKS) >> card & 1;
    bool may_take = has_pair && hf_may_take_with_pair(state, card);
    state->legal = (hf_action_set){1U << HF_DRAW | (unsigned)may_take << HF_TAKE, 0};
}

static void finish_laying(hf_state *state) {
    int seat = state->turn;
    if (state->due.size && state->teams[seat & 1].opened) {
        hf_add_counts(&state->hands[seat], state->due.count);
        state->due = (hf_cards){0};
    }
    if (state->hands[seat].size || pick_up_back_hand(state, seat)) {
        state->legal = hf_legal_after_drawing(state);
    } else {
        end_round(state);
    }
}

static void take(hf_state *state) {
    int seat = state->turn;
    int rank = state->pile_order[state->pile.size - 1];
    play_card(state, seat, rank);
    play_card(state, seat, rank);
    hf_lay(&state->teams[seat & 1], rank, 3, 0, 0);
    state->due = hf_cards_to_take(state);
    int left = state->pile.size - state->due.size;
    state->pile = (hf_cards){0};
    hf_add_list(&state->pile, state->pile_order, left);
    hf_remove_card(&state->due, rank);
    for (int card = 0; card < 16; card++) {
        state->known[seat][card] += state->due.count[card];
    }
    hf_rotate_stock(state->stock, state->stock_size, HF_ROTATED_BY_TAKE);
    state->phase = HF_PHASE_PLAY;
    finish_laying(state);
}

static void meld_or_add(hf_state *state, int action) {
    int seat = state->turn;
    unsigned sort = (unsigned)(action - HF_MELD) / HF_RANKS;
    int rank = action - HF_MELD - (int)sort * HF_RANKS;
    hf_lay_cards cards = hf_cards_of_lay((int)sort);
    play_card(state, seat, rank + cards.twos * (HF_TWO - rank) + cards.jokers * (HF_JOKER - rank));
    if (action < HF_ADD) {
        play_card(state, seat, rank);
        play_card(state, seat, rank);
    }
    hf_lay(&state->teams[seat & 1], rank, cards.naturals, cards.twos, cards.jokers);
    finish_laying(state);
}

static void lay_red_three(hf_state *state) {
    hf_team *team = &state->teams[state->turn & 1];
    play_card(state, state->turn, HF_RED_THREE);
    team->red_threes++;
    team->melded[HF_RED_THREE]++;
    if (state->rules.red_threes == HF_RED_THREES_LAY) {
        hf_add_card(&state->hands[state->turn], state->stock[--state->stock_size]);
    }
    finish_laying(state);
}

static void ask_or_answer(hf_state *state, int action) {
    if (action < HF_YES) {
        state->question = action - HF_ASK;
        state->asked |= 1U << state->question;
        state->phase = HF_PHASE_ANSWER;
    } else {
        state->refused |= (unsigned)(action == HF_NO) << state->question;
        state->question = HF_NONE;
        state->phase = HF_PHASE_PLAY;
    }
    state->legal = hf_find_legal(state);
}

hf_status hf_apply(hf_state *state, int action) {
    if (action < 0 || action >= HF_ACTIONS || !hf_contains(state->legal, action)) {
        return HF_ILLEGAL_ACTION;
    }
    if (action == HF_DRAW) {
        draw(state);
    } else if (action >= HF_DISCARD) {
        discard(state, action - HF_DISCARD);
    } else if (action == HF_TAKE) {
        take(state);
    } else if (action < HF_RED) {
        meld_or_add(state, action);
    } else if (action == HF_RED) {
        lay_red_three(state);
    } else {
        ask_or_answer(state, action);
    }
    return HF_OK;
}

int32_t hf_table_score(const hf_state *state, int team) {
    const hf_team *side = &state->teams[team & 1];
    return side->points + hf_bonuses(&state->rules, side->clean, side->dirty, side->red_threes);
}

hf_score_parts hf_itemised_score(const hf_state *state, int team) {
    const hf_rules *rules = &state->rules;
    const hf_team *side = &state->teams[team & 1];
    hf_score_parts parts = {.melded_cards = side->points,
                            .clean_canastas = hf_bonuses(rules, side->clean, 0, 0),
                            .dirty_canastas = hf_bonuses(rules, 0, side->dirty, 0),
                            .red_threes = hf_bonuses(rules, 0, 0, side->red_threes)};
    for (int seat = team & 1; seat < rules->players; seat += 2) {
        parts.going_out += seat == state->went_out ? rules->out_bonus : 0;
        parts.cards_left -=
            hf_cost_of(state->hands[seat].count, rules) + hf_cost_of(state->backs[seat].count, rules);
    }
    return parts;
}

int32_t hf_score(const hf_state *state, int team) {
    hf_score_parts parts = hf_itemised_score(state, team);
    return hf_table_score(state, team) + parts.going_out + parts.cards_left;
}
