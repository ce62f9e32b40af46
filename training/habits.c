/* Players with rules of thumb. sample_bots/steady/main.py explains each rule. */
#include "habits.h"

#include <limits.h>

#include "internal.h"

enum { HIDDEN_CARD_POINTS = 14, UNWANTED = INT_MAX };

habits choose_habits(hf_rng *rng) {
    habits player = {4, 1000, true, HF_MAX_CARDS};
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

/* Return the fewest cards that an opponent has left, with the back hand. */
static int fewest_opposing_cards(const hf_state *state) {
    int fewest = HF_MAX_CARDS;
    for (int seat = ~state->turn & 1; seat < state->rules.players; seat += 2) {
        fewest = hf_min(fewest, state->hands[seat].size + state->backs[seat].size);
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

static bool can_empty_hand(const hf_cards *hand, const hf_team *us) {
    int stuck =
        hand->count[HF_BLACK_THREE] + hf_max(hand->count[HF_RED_THREE] - us->clean + us->red_threes, 0);
    int pairs = 0;
    for (int rank = 0; rank < HF_RANKS; rank++) {
        stuck += !us->size[rank] && hand->count[rank] == 1;
        pairs += !us->size[rank] && hand->count[rank] == 2;
    }
    return stuck + 2 * hf_max(pairs - wilds_in(hand), 0) <= 1;
}

/* What every choice of a lay in one position depends on. */
typedef struct {
    bool must_lay, is_last_turn, may_empty_hand, lays_all, keeps_pairs;
} situation;

/* Return a lay's place in the order of preference, lowest first, or UNWANTED. */
static int lay_order(const hf_state *state, situation now, int action) {
    const hf_cards *hand = &state->hands[state->turn];
    const hf_team *us = &state->teams[state->turn & 1];
    if (!now.must_lay && hand->size - (action < HF_ADD ? 3 : 1) < 2 && !now.may_empty_hand) {
        return UNWANTED;
    }
    if (action == HF_RED) {
        return 0;
    }
    int rank = (action - HF_MELD) % HF_RANKS;
    hf_lay_cards cards = hf_cards_of_lay((action - HF_MELD) / HF_RANKS);
    int size = us->size[rank];
    bool is_clean = size && !us->wilds[rank];
    if (!cards.twos && !cards.jokers) {
        bool is_kept = now.keeps_pairs && size <= 4 && size + hand->count[rank] < HF_CANASTA_SIZE;
        return is_kept && !now.lays_all ? UNWANTED : -hand->count[rank] * HF_POINTS[rank];
    }
    if (!now.lays_all && (is_clean || size != HF_CANASTA_SIZE - 1)) {
        return UNWANTED;
    }
    if (!us->opened) {
        return 1000 + 100 * cards.twos + 50 * is_clean - HF_POINTS[rank];
    }
    if (!size) {
        return (now.is_last_turn ? 3000 : 1000) + cards.twos;
    }
    bool closes =
        size + hf_min(wilds_in(hand), hf_most_wilds(HF_CANASTA_SIZE, us->cards_per_wild) - us->wilds[rank]) >=
        HF_CANASTA_SIZE;
    if (closes && (now.is_last_turn || !is_in_front(state))) {
        return 2100 - 10 * size + 2 * is_clean + cards.twos;
    }
    return 4100 + 10 * (is_clean ? size : -size) + cards.twos;
}

static int cost_of_discard(const hf_state *state, int card) {
    if (card >= HF_RANKS) {
        return card <= HF_JOKER ? 10000 + HF_POINTS[card] : -1000 - HF_POINTS[card];
    }
    const hf_team *us = &state->teams[state->turn & 1];
    const hf_team *them = &state->teams[~state->turn & 1];
    int held = state->hands[state->turn].count[card];
    int unseen =
        4 * state->rules.decks - held - us->melded[card] - them->melded[card] - state->pile.count[card];
    int risk = !them->size[card] ? unseen + 7 : them->size[card] > 4 ? 0 : unseen;
    return 25 * held + 10 * !!us->size[card] + risk;
}

int habitual_action(const hf_state *state, const habits *player) {
    bool hoards = state->stock_size > player->hoards_above;
    if (state->phase == HF_PHASE_DRAW) {
        int threes = state->pile.count[HF_RED_THREE] + state->pile.count[HF_BLACK_THREE];
        bool wants_pile =
            2 * state->pile.size - 3 * threes >= 2 * (is_in_front(state) ? player->pile_in_front : 1);
        return hf_contains(state->legal, HF_TAKE) && (wants_pile || hoards) ? HF_TAKE : HF_DRAW;
    }
    situation now;
    now.must_lay = !hf_discards_of(state->legal);
    now.is_last_turn = state->stock_size < 2 * state->rules.players || fewest_opposing_cards(state) <= 1;
    now.may_empty_hand = is_in_front(state) || wants_to_go_out(state, player);
    now.lays_all =
        now.must_lay || now.is_last_turn ||
        (now.may_empty_hand && can_empty_hand(&state->hands[state->turn], &state->teams[state->turn & 1]));
    now.keeps_pairs = player->keeps_pairs && !is_in_front(state) && state->pile.size >= 5 &&
                      fewest_opposing_cards(state) > 2;

    uint8_t legal[HF_ACTIONS];
    int count = hf_legal_actions(state, legal);
    int best = legal[0];
    int lowest = UNWANTED;
    for (int i = 0; i < count; i++) {
        int order = UNWANTED;
        if (legal[i] >= HF_DISCARD) {
            order = 10000 + cost_of_discard(state, legal[i] - HF_DISCARD);
        } else if (legal[i] <= HF_RED && (now.must_lay || !hoards)) {
            order = lay_order(state, now, legal[i]);
        }
        if (order < lowest) {
            best = legal[i];
            lowest = order;
        }
    }
    return best;
}
