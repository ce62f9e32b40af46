/* Players with rules of thumb. sample_bots/steady/main.py explains each rule, under the same name. */
#include "habits.h"

#include <float.h>
#include <limits.h>

#include "internal.h"

enum { HIDDEN_CARD_POINTS = 14 };

habits steady_habits(void) { return (habits){4, 1000, true, HF_MAX_CARDS}; }

habits choose_habits(hf_rng *rng) {
    habits player = steady_habits();
    if (hf_rng_below(rng, 2)) {
        player.pile_in_front = (int)hf_rng_below(rng, 9);
        player.lead_to_go_out = (int)hf_rng_below(rng, 3000) - 1000;
        player.keeps_pairs = hf_rng_below(rng, 2);
        player.hoards_above = hf_rng_below(rng, 10) ? HF_MAX_CARDS : 30 + (int)hf_rng_below(rng, 50);
    }
    return player;
}

static bool is_in_front(const hf_state *state) { return state->backs[state->turn].size; }

static int wilds_in(const hf_cards *cards) { return cards->count[HF_TWO] + cards->count[HF_JOKER]; }

static int smallest_back_hand(const hf_state *state) {
    int fewest = HF_MAX_CARDS;
    if (hf_may_go_out(&state->teams[~state->turn & 1], &state->rules)) {
        for (int seat = ~state->turn & 1; seat < state->rules.players; seat += 2) {
            fewest = state->backs[seat].size ? fewest : hf_min(fewest, state->hands[seat].size);
        }
    }
    return fewest;
}

static bool wants_to_go_out(const hf_state *state, const habits *player) {
    int team = state->turn & 1;
    int lead = hf_table_score(state, team) + state->rules.out_bonus - hf_table_score(state, 1 - team);
    for (int seat = 0; seat < state->rules.players; seat++) {
        int cost = HIDDEN_CARD_POINTS * (state->hands[seat].size + state->backs[seat].size);
        lead += seat == state->turn ? 0 : (seat & 1) == team ? -cost : cost;
    }
    if (state->round == state->rules.rounds - 1) {
        lead += state->teams[team].total - state->teams[1 - team].total + player->lead_to_go_out / 2;
    }
    return lead > player->lead_to_go_out || !state->stock_size;
}

static bool can_empty_hand(const hf_state *state) {
    const hf_cards *hand = &state->hands[state->turn];
    const hf_team *us = &state->teams[state->turn & 1];
    int places = state->rules.red_threes == HF_RED_THREES_PLACE ? us->clean - us->red_threes : 0;
    int stuck = hand->count[HF_BLACK_THREE] + hf_max(hand->count[HF_RED_THREE] - places, 0);
    int pairs = 0;
    for (int rank = 0; rank < HF_RANKS; rank++) {
        stuck += !us->size[rank] && hand->count[rank] == 1;
        pairs += !us->size[rank] && hand->count[rank] == 2;
    }
    return stuck + 2 * hf_max(pairs - wilds_in(hand), 0) <= 1;
}

static bool spoils_needed_canasta(const hf_state *state, int rank) {
    const hf_team *us = &state->teams[state->turn & 1];
    int missing = state->rules.out_clean - us->clean;
    if (missing <= 0 || !us->size[rank] || us->wilds[rank]) {
        return false;
    }
    for (int other = 0; other < HF_RANKS; other++) {
        missing -= !us->wilds[other] && us->size[other] + (other < rank) > us->size[rank];
    }
    return missing > 0;
}

static bool wants_pile(const hf_state *state, const habits *player) {
    const hf_team *us = &state->teams[state->turn & 1];
    hf_cards taken = hf_cards_to_take(state);
    int top = state->pile_order[state->pile.size - 1];
    int threes = taken.count[HF_RED_THREE] + taken.count[HF_BLACK_THREE];
    bool is_needed = us->wilds[top] ? us->dirty < state->rules.out_dirty : us->clean < state->rules.out_clean;
    return 2 * taken.size - 3 * threes >= 2 * (is_in_front(state) ? player->pile_in_front : 1) ||
           (is_needed && us->size[top] + 3 == HF_CANASTA_SIZE);
}

static bool wilds_can_close(const hf_state *state, int rank) {
    const hf_team *us = &state->teams[state->turn & 1];
    int room = hf_most_wilds(HF_CANASTA_SIZE, us->cards_per_wild) - us->wilds[rank];
    return us->size[rank] + hf_min(wilds_in(&state->hands[state->turn]), room) >= HF_CANASTA_SIZE;
}

static bool builds_needed_canasta(const hf_state *state, int rank) {
    const hf_team *us = &state->teams[state->turn & 1];
    return us->dirty < state->rules.out_dirty && !is_in_front(state) && us->size[rank] &&
           wilds_can_close(state, rank);
}

/* What every choice of a lay in one position depends on. */
typedef struct {
    bool is_last_turn, may_empty_hand, wants_to_empty_hand, keeps_pairs;
} situation;

static situation situation_of(const hf_state *state, const habits *player) {
    situation now;
    bool may_finish = is_in_front(state) || hf_may_go_out(&state->teams[state->turn & 1], &state->rules);
    now.is_last_turn = state->stock_size < 2 * state->rules.players || smallest_back_hand(state) <= 1;
    now.may_empty_hand = is_in_front(state) || wants_to_go_out(state, player);
    now.wants_to_empty_hand = now.may_empty_hand && may_finish && can_empty_hand(state);
    now.keeps_pairs = player->keeps_pairs && !is_in_front(state) && hf_take_size(state) >= 5 &&
                      smallest_back_hand(state) > 2;
    return now;
}

static int rank_of(int lay) { return (lay - HF_MELD) % HF_RANKS; }

static hf_lay_cards cards_of(int lay) { return hf_cards_of_lay((lay - HF_MELD) / HF_RANKS); }

static bool has_wild(int lay) { return lay != HF_RED && cards_of(lay).twos + cards_of(lay).jokers; }

/* Return a lay's place in the order of preference, lowest first. */
static int lay_order(const hf_state *state, situation now, int lay) {
    const hf_team *us = &state->teams[state->turn & 1];
    int rank = rank_of(lay);
    if (!has_wild(lay)) {
        return lay == HF_RED ? 0 : -state->hands[state->turn].count[rank] * HF_POINTS[rank];
    }
    int size = us->size[rank];
    int is_two = cards_of(lay).twos;
    bool is_clean = size && !us->wilds[rank];
    if (spoils_needed_canasta(state, rank)) {
        return 5000 + size;
    }
    if (!us->opened) {
        return 1000 + 100 * is_two + 50 * is_clean - HF_POINTS[rank];
    }
    if (!size) {
        return (now.is_last_turn ? 3000 : 1000) + is_two;
    }
    if (builds_needed_canasta(state, rank)) {
        return 100 + 20 * is_clean - 2 * size + is_two;
    }
    if (wilds_can_close(state, rank) && (now.is_last_turn || !is_in_front(state))) {
        return 2100 - 10 * size + 2 * is_clean + is_two;
    }
    return 4100 + 10 * (is_clean ? size : -size) + is_two;
}

static bool wants_to_lay(const hf_state *state, situation now, int lay) {
    const hf_cards *hand = &state->hands[state->turn];
    const hf_team *us = &state->teams[state->turn & 1];
    if (hand->size - (lay < HF_ADD ? 3 : 1) < 2 && !now.may_empty_hand) {
        return false;
    }
    if (lay == HF_RED || now.is_last_turn) {
        return true;
    }
    int rank = rank_of(lay);
    int size = us->size[rank];
    if (!has_wild(lay)) {
        bool is_kept = now.keeps_pairs && size <= 4 && size + hand->count[rank] < HF_CANASTA_SIZE;
        return now.wants_to_empty_hand || !is_kept;
    }
    bool loses_no_bonus = us->wilds[rank] || state->rules.dirty_bonus >= state->rules.clean_bonus;
    bool closes_well = size == HF_CANASTA_SIZE - 1 && loses_no_bonus;
    return !spoils_needed_canasta(state, rank) &&
           (now.wants_to_empty_hand || closes_well || builds_needed_canasta(state, rank));
}

static bool should_ask(const hf_state *state, situation now, int lay) {
    return has_wild(lay) && hf_contains(state->legal, HF_ASK + rank_of(lay)) &&
           !state->teams[state->turn & 1].wilds[rank_of(lay)] && !now.wants_to_empty_hand;
}

static bool lets_partner_close(const hf_state *state) {
    bool can_close_clean = state->hands[hf_to_act(state)].count[state->question] &&
                           !state->teams[state->turn & 1].wilds[state->question];
    return !can_close_clean || state->stock_size <= 2;
}

static double cost_of_discard(const hf_state *state, int card) {
    if (card >= HF_RANKS) {
        return card <= HF_JOKER ? 1000 + HF_POINTS[card] : -hf_cost_of_card(card, &state->rules);
    }
    const hf_team *us = &state->teams[state->turn & 1];
    const hf_team *them = &state->teams[~state->turn & 1];
    int held = state->hands[state->turn].count[card];
    int unseen =
        4 * state->rules.decks - held - us->melded[card] - them->melded[card] - state->pile.count[card];
    int risk = !them->size[card] ? unseen + 7 : them->size[card] > 4 ? 0 : unseen;
    return 10 * held + 4 * !!us->size[card] + 0.4 * risk;
}

static int cheapest_discard(const hf_state *state) {
    int best = HF_NONE;
    double lowest = DBL_MAX;
    for (int card = 0; card < HF_KINDS; card++) {
        if (hf_contains(state->legal, HF_DISCARD + card) && cost_of_discard(state, card) < lowest) {
            best = HF_DISCARD + card;
            lowest = cost_of_discard(state, card);
        }
    }
    return best;
}

int habitual_action(const hf_state *state, const habits *player) {
    bool hoards = state->stock_size > player->hoards_above;
    if (state->phase == HF_PHASE_ANSWER) {
        return lets_partner_close(state) ? HF_YES : HF_NO;
    }
    if (state->phase == HF_PHASE_DRAW) {
        return hf_contains(state->legal, HF_TAKE) && (hoards || wants_pile(state, player)) ? HF_TAKE
                                                                                           : HF_DRAW;
    }
    situation now = situation_of(state, player);
    bool must_lay = !hf_discards_of(state->legal);
    uint8_t legal[HF_ACTIONS];
    int count = hf_legal_actions(state, legal);
    int best = HF_NONE;
    int lowest = INT_MAX;
    for (int i = 0; i < count && legal[i] <= HF_RED; i++) {
        bool is_wanted = must_lay || (!hoards && wants_to_lay(state, now, legal[i]));
        if (is_wanted && lay_order(state, now, legal[i]) < lowest) {
            best = legal[i];
            lowest = lay_order(state, now, best);
        }
    }
    if (best == HF_NONE) {
        return cheapest_discard(state);
    }
    return should_ask(state, now, best) ? HF_ASK + rank_of(best) : best;
}
