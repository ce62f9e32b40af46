/* Checking a view, and dealing its hidden cards at random. A view comes from outside, so nothing in it is
 * trusted: every number is checked before it is used. */
#include <string.h>

#include "internal.h"

enum { MAX_DEALS = 20000 }; /* a sample on the seat's own turn always takes one */

static bool is_size(int32_t size) { return size >= 0 && size <= HF_MAX_CARDS; }

static hf_status check_sizes(const hf_view *view) {
    bool over = view->phase == HF_PHASE_OVER;
    int own = 0;
    for (int card = 0; card < HF_KINDS; card++) {
        own += view->hand[card];
    }
    for (int seat = 0; seat < view->rules.players; seat++) {
        if (!is_size(view->hand_sizes[seat]) || (!view->hand_sizes[seat] && !over)) {
            return HF_BAD_SIZES;
        }
    }
    bool possible = own == view->hand_sizes[view->seat] && is_size(view->pile_size) &&
                    is_size(view->stock_size) && (view->stock_size || view->phase != HF_PHASE_DRAW);
    return possible ? HF_OK : HF_BAD_SIZES;
}

static bool is_meld(hf_meld meld, const hf_rules *rules) {
    int wilds = meld.twos + meld.jokers;
    int size = meld.naturals + wilds;
    return meld.rank < HF_RANKS && hf_within(size, 3, HF_CANASTA_SIZE) &&
           wilds <= hf_most_wilds(size, hf_cards_per_wild(rules));
}

/* Subtract a team's cards from `unseen`. */
static hf_status count_team(const hf_team_view *team, const hf_rules *rules, int unseen[HF_KINDS]) {
    if (team->meld_count < 0 || team->meld_count > HF_MAX_MELDS || !is_size(team->red_threes)) {
        return HF_BAD_MELDS;
    }
    for (int i = 0; i < team->meld_count; i++) {
        hf_meld meld = team->melds[i];
        if (!is_meld(meld, rules)) {
            return HF_BAD_MELDS;
        }
        unseen[meld.rank] -= meld.naturals;
        unseen[HF_TWO] -= meld.twos;
        unseen[HF_JOKER] -= meld.jokers;
    }
    unseen[HF_RED_THREE] -= team->red_threes;
    return HF_OK;
}

/* Count the cards that the seat cannot see. Once this has passed, no count can overflow a state. */
static hf_status count_unseen(const hf_view *view, int unseen[HF_KINDS]) {
    for (int card = 0; card < HF_KINDS; card++) {
        unseen[card] = view->rules.decks * hf_copies_in_a_deck(card) - view->hand[card] - view->due[card];
    }
    for (int i = 0; i < view->pile_size; i++) {
        if (view->pile[i] >= HF_KINDS) {
            return HF_BAD_ARGUMENT;
        }
        unseen[view->pile[i]]--;
    }
    if (count_team(&view->teams[0], &view->rules, unseen) != HF_OK ||
        count_team(&view->teams[1], &view->rules, unseen) != HF_OK) {
        return HF_BAD_MELDS;
    }
    for (int card = 0; card < HF_KINDS; card++) {
        if (unseen[card] < 0) {
            return HF_TOO_MANY_CARDS;
        }
    }
    return HF_OK;
}

static hf_status lay_team(hf_team *team, const hf_team_view *view, const hf_rules *rules, bool is_laying) {
    for (int open = 0; open < 2; open++) { /* canastas first, so that none lands on an open meld */
        for (int i = 0; i < view->meld_count; i++) {
            hf_meld meld = view->melds[i];
            if ((meld.naturals + meld.twos + meld.jokers < HF_CANASTA_SIZE) != open) {
                continue;
            }
            if (team->size[meld.rank]) {
                return HF_BAD_MELDS;
            }
            hf_lay(team, meld.rank, meld.naturals, meld.twos, meld.jokers);
        }
    }
    team->red_threes = team->melded[HF_RED_THREE] = view->red_threes;
    int places = rules->red_threes == HF_RED_THREES_PLACE ? team->clean : 0;
    bool reds_fit = rules->red_threes == HF_RED_THREES_LAY || team->red_threes <= places;
    bool possible = reds_fit && (team->opened || !team->points || is_laying);
    return possible ? HF_OK : HF_BAD_MELDS;
}

static hf_status set_turn(hf_state *state, const hf_view *view) {
    const hf_team *team = &state->teams[view->turn & 1];
    bool has_drawn = view->phase == HF_PHASE_PLAY || view->phase == HF_PHASE_ANSWER;
    bool question_fits = view->phase == HF_PHASE_ANSWER
                             ? view->rules.players == 4 && view->rules.asking && view->question >= 0 &&
                                   view->question < HF_RANKS && team->opened &&
                                   team->sixes >> view->question & 1 && view->hand_sizes[view->turn] >= 2
                             : view->question == HF_NONE;
    bool asks_fit = !(view->refused & ~(team->sixes & view->asked)) && view->asked <= HF_ALL_RANKS &&
                    (!view->asked || view->phase != HF_PHASE_DRAW);
    bool due_fits = !state->due.size || (has_drawn && team->points && !team->opened);
    if (view->phase < HF_PHASE_DRAW || view->phase > HF_PHASE_OVER || !question_fits || !asks_fit ||
        !due_fits) {
        return HF_BAD_TURN;
    }
    state->turn = view->turn;
    state->phase = view->phase;
    state->question = view->question;
    state->asked = view->asked;
    state->refused = view->refused;
    return HF_OK;
}

/* Put the known cards into their hands, and the other unseen cards into the pool. */
static hf_status fill_pool(hf_sampler *sampler, const hf_view *view, int unseen[HF_KINDS]) {
    hf_state *state = &sampler->seen;
    int needed = view->stock_size;
    for (int seat = 0; seat < view->rules.players; seat++) {
        for (int card = 0; card < HF_KINDS; card++) {
            int known = view->known[seat][card];
            if (seat == view->seat ? known > view->hand[card] : (unseen[card] -= known) < 0) {
                return HF_BAD_KNOWN;
            }
            state->known[seat][card] = known + (seat == view->turn ? view->due[card] : 0);
        }
        hf_add_counts(&state->hands[seat], seat == view->seat ? view->hand : view->known[seat]);
        sampler->hidden[seat] = view->hand_sizes[seat] - state->hands[seat].size;
        if (sampler->hidden[seat] < 0) {
            return HF_BAD_KNOWN;
        }
        sampler->has_back_hand[seat] = view->has_back_hand[seat] != 0;
        needed += sampler->hidden[seat] + sampler->has_back_hand[seat] * view->rules.hand_size;
        if (!view->hand_sizes[seat]) {
            state->went_out = seat;
        }
    }
    sampler->pool_size = 0;
    for (int card = 0; card < HF_KINDS; card++) {
        memset(sampler->pool + sampler->pool_size, card, unseen[card]);
        sampler->pool_size += unseen[card];
    }
    return needed <= sampler->pool_size ? HF_OK : HF_TOO_MANY_CARDS;
}

static hf_status set_table(hf_state *state, const hf_view *view) {
    for (int team = 0; team < 2; team++) {
        bool is_laying = view->phase == HF_PHASE_PLAY && team == (view->turn & 1);
        if (lay_team(&state->teams[team], &view->teams[team], &view->rules, is_laying) != HF_OK) {
            return HF_BAD_MELDS;
        }
    }
    /* Nobody reaches a back hand before the team has opened. Where going out takes canastas or a discard,
     * play from such a view could come to a dead end. */
    for (int seat = 0; seat < view->rules.players; seat++) {
        const hf_team *team = &state->teams[seat & 1];
        if (!view->has_back_hand[seat] && !team->opened &&
            (view->rules.final_discard || !hf_may_go_out(team, &view->rules))) {
            return HF_BAD_BACK_HAND;
        }
    }
    hf_add_counts(&state->due, view->due);
    hf_add_list(&state->pile, view->pile, view->pile_size);
    memcpy(state->pile_order, view->pile, view->pile_size);
    state->stock_size = view->stock_size;
    return set_turn(state, view);
}

/* Return whether the seat to act cannot end its turn. It cannot count on the replacement for a red three. */
static bool is_dead_end(const hf_state *state) {
    hf_action_set legal = state->legal;
    if (hf_forced_action(state) == HF_RED) {
        hf_state without_replacements = *state;
        without_replacements.stock_size = 0;
        legal = hf_find_legal(&without_replacements);
    }
    return !(legal.low | legal.high) && state->phase != HF_PHASE_OVER;
}

/* Return whether a seat may hold a red three under HF_RED_THREES_LAY: it is laying, or has not played from
 * its hand yet. A view has no history, so the first turns of a round are told from the size of the stock. */
static bool may_hold_red_three(const hf_view *view, int seat) {
    const hf_rules *rules = &view->rules;
    if (seat == view->turn && view->phase != HF_PHASE_DRAW) {
        return view->phase != HF_PHASE_ANSWER || !view->stock_size;
    }
    int first = view->round % rules->players;
    int turn_place = (view->turn - first) & (rules->players - 1);
    int seat_place = (seat - first) & (rules->players - 1);
    int dealt = 2 * rules->players * rules->hand_size + rules->upcard;
    int replaced = view->teams[0].red_threes + view->teams[1].red_threes;
    int drawn = HF_DECK_SIZE * rules->decks - dealt - replaced - view->stock_size;
    bool waits_for_first_turn = seat_place >= turn_place && drawn <= 2 * (turn_place + 1);
    return view->hand_sizes[seat] == rules->hand_size && (waits_for_first_turn || !view->has_back_hand[seat]);
}

/* Return the mask of the seats to which no red three is dealt. `reds` is their number in the pool. */
static int seats_without_red_threes(const hf_sampler *sampler, const hf_view *view, int reds) {
    int seats = 0;
    int cards = 0;
    for (int seat = 0; view->rules.red_threes == HF_RED_THREES_LAY && seat < view->rules.players; seat++) {
        if (!may_hold_red_three(view, seat)) {
            seats |= 1 << seat;
            cards += sampler->hidden[seat];
        }
    }
    return cards <= sampler->pool_size - reds ? seats : 0;
}

hf_status hf_sampler_init(hf_sampler *sampler, const hf_view *view) {
    hf_state *state = &sampler->seen;
    int unseen[HF_KINDS];
    hf_status status =
        hf_start_round(state, &view->rules, view->round, view->teams[0].total, view->teams[1].total);
    if (status != HF_OK) {
        return status;
    }
    if (view->seat < 0 || view->seat >= view->rules.players || view->turn < 0 ||
        view->turn >= view->rules.players) {
        return HF_BAD_SEAT;
    }
    sampler->seat = view->seat;
    status = check_sizes(view);
    status = status == HF_OK ? count_unseen(view, unseen) : status;
    status = status == HF_OK ? set_table(state, view) : status;
    status = status == HF_OK ? fill_pool(sampler, view, unseen) : status;
    if (status != HF_OK) {
        return status;
    }
    sampler->laid_red_threes = seats_without_red_threes(sampler, view, unseen[HF_RED_THREE]);
    state->legal = (hf_action_set){0, 0};
    if (hf_to_act(state) == view->seat) {
        /* The legal actions depend on whether there is a back hand, but not on its cards. */
        state->backs[view->seat].size = sampler->has_back_hand[view->seat];
        state->legal = hf_find_legal(state);
        status = is_dead_end(state) ? HF_BAD_TURN : HF_OK;
        state->backs[view->seat].size = 0;
    }
    return status;
}

/* Fill the hands that hold no red three, and shuffle the rest of the pool into the stock's array. */
static void deal_hands_without_red_threes(const hf_sampler *sampler, hf_rng *rng, hf_state *state) {
    uint8_t pool[HF_MAX_CARDS];
    int size = sampler->pool_size;
    memcpy(pool, sampler->pool, size);
    for (unsigned seats = sampler->laid_red_threes; seats; seats &= seats - 1) {
        int seat = hf_lowest(seats);
        for (int dealt = 0; dealt < sampler->hidden[seat];) {
            uint32_t place = hf_rng_below(rng, size);
            if (pool[place] != HF_RED_THREE) {
                hf_add_card(&state->hands[seat], pool[place]);
                pool[place] = pool[--size];
                dealt++;
            }
        }
    }
    hf_shuffle(state->stock, pool, size, rng);
}

static void deal_hidden_cards(const hf_sampler *sampler, hf_rng *rng, hf_state *state) {
    *state = sampler->seen;
    if (sampler->laid_red_threes) {
        deal_hands_without_red_threes(sampler, rng, state);
    } else {
        hf_shuffle(state->stock, sampler->pool, sampler->pool_size, rng);
    }
    const uint8_t *cards = state->stock + state->stock_size;
    for (int seat = 0; seat < state->rules.players; seat++) {
        int back = sampler->has_back_hand[seat] * state->rules.hand_size;
        int front = sampler->laid_red_threes >> seat & 1 ? 0 : sampler->hidden[seat];
        hf_add_list(&state->hands[seat], cards, front);
        cards += front;
        hf_add_list(&state->backs[seat], cards, back);
        cards += back;
    }
}

/* A seat that has asked holds a seventh card, and a seat that is laying can end its turn. */
static bool explains_the_turn(const hf_state *state) {
    if (state->phase == HF_PHASE_ANSWER) {
        const hf_cards *hand = &state->hands[state->turn];
        bool takes_wild = state->teams[state->turn & 1].takes_wild >> state->question & 1;
        return hf_held(hand, 1) & (1U << state->question | (takes_wild ? HF_WILD_CARDS : 0));
    }
    return !is_dead_end(state);
}

hf_status hf_sample(const hf_sampler *sampler, hf_rng *rng, hf_state *state) {
    for (int deal = 0; deal < MAX_DEALS; deal++) {
        deal_hidden_cards(sampler, rng, state);
        if (hf_to_act(state) != sampler->seat) {
            state->legal = hf_find_legal(state);
        }
        if (explains_the_turn(state)) {
            return HF_OK;
        }
    }
    return HF_NO_SAMPLE;
}
