/* What the library's own files share. The small functions here are inline because every step uses them. */
#ifndef HANDFOOT_INTERNAL_H
#define HANDFOOT_INTERNAL_H

#include "handfoot.h"

/* Fused multiplications would change the evaluator's figures. GCC leaves them out under -std=c11. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

enum {
    HF_ALL_RANKS = (1 << HF_RANKS) - 1,
    HF_WILD_CARDS = 1 << HF_TWO | 1 << HF_JOKER,
    HF_HIGHEST_THRESHOLD = 300,
    HF_ROTATED_BY_TAKE = 2, /* cards that move from the top of the stock to its bottom */
    HF_DECK_SIZE = 54
};

/* What cards earn in a meld. What threes cost is a setting, so they have no points here. */
static const uint8_t HF_POINTS[16] = {5, 5, 5, 5, 10, 10, 10, 10, 10, 10, 20, 20, 50};

static inline int hf_min(int a, int b) { return a < b ? a : b; }

static inline int hf_max(int a, int b) { return a > b ? a : b; }

static inline bool hf_within(int32_t value, int32_t least, int32_t most) {
    return value >= least && value <= most;
}

/* Return the position of the lowest bit that is set. There must be one. */
static inline int hf_lowest(uint64_t bits) { return __builtin_ctzll(bits); }

/* Return the position of the highest bit that is set. There must be one. */
static inline int hf_highest(uint64_t bits) { return 63 - __builtin_clzll(bits); }

/* Count the bits that are set in a mask of cards. Not every processor has an instruction for this. */
static inline int hf_count_bits(unsigned bits) {
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0F0F;
    return (int)((bits + (bits >> 8)) & 0x1F);
}

static inline int hf_copies_in_a_deck(int card) { return card < HF_JOKER ? 4 : 2; }

/* ---- Random numbers ---- */

static inline uint64_t hf_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static inline uint64_t hf_random_bits(hf_rng *rng) { return hf_mix(rng->state += 0x9E3779B97F4A7C15U); }

/* Scale 32 random bits to a number below `limit`. For a deck, the bias is under one part in a million. */
static inline uint32_t hf_scale(uint32_t bits, uint32_t limit) {
    return (uint32_t)((uint64_t)bits * limit >> 32);
}

/* Write the cards of `from` to `to` in random order. The two must not overlap. */
void hf_shuffle(uint8_t *to, const uint8_t *from, int size, hf_rng *rng);

/* ---- Collections of cards ---- */

/* Return the mask of the cards of which there are at least `n`, for `n` from 1 to 4. */
static inline unsigned hf_held(const hf_cards *cards, int n) {
    return (uint16_t)(cards->at_least >> 16 * (n - 1));
}

/* Return the bit of `at_least` that changes between `count` copies of a card and one more. */
static inline uint64_t hf_count_bit(int card, int count) {
    static const uint64_t LANE[64] = {1, 1ULL << 16, 1ULL << 32, 1ULL << 48};
    return LANE[count] << card;
}

static inline void hf_add_card(hf_cards *cards, int card) {
    cards->at_least |= hf_count_bit(card, cards->count[card]++);
    cards->size++;
}

static inline void hf_remove_card(hf_cards *cards, int card) {
    cards->at_least ^= hf_count_bit(card, --cards->count[card]);
    cards->size--;
}

/* Add `counts[card]` copies of each card. */
void hf_add_counts(hf_cards *cards, const uint8_t counts[16]);

/* Add the first `size` cards of a list. */
void hf_add_list(hf_cards *cards, const uint8_t *list, int size);

/* Return what cards cost in a hand at the end of the round. */
static inline int32_t hf_cost_of(const uint8_t counts[16], const hf_rules *rules) {
    uint16_t points = 0; /* narrow, so that the loop needs few vector instructions */
    for (int card = 0; card < 16; card++) {
        points += counts[card] * HF_POINTS[card];
    }
    return points + counts[HF_RED_THREE] * rules->red_three_points +
           counts[HF_BLACK_THREE] * rules->black_three_points;
}

static inline int32_t hf_cost_of_card(int card, const hf_rules *rules) {
    if (card < HF_RED_THREE) {
        return HF_POINTS[card];
    }
    return card == HF_RED_THREE ? rules->red_three_points : rules->black_three_points;
}

/* ---- Sets of actions ---- */

/* The six sorts of meld and add, in the order of their action numbers, with a mask of ranks for each. */
enum {
    HF_LAY_MELD,
    HF_LAY_MELD_TWO,
    HF_LAY_MELD_JOKER,
    HF_LAY_ADD,
    HF_LAY_ADD_TWO,
    HF_LAY_ADD_JOKER,
    HF_LAYS
};

typedef struct {
    unsigned ranks[HF_LAYS];
} hf_lays;

typedef struct {
    uint8_t naturals, twos, jokers;
} hf_lay_cards;

/* Return the cards that a sort of lay moves from the hand to the table. */
static inline hf_lay_cards hf_cards_of_lay(int sort) {
    static const hf_lay_cards CARDS[HF_LAYS] = {{3, 0, 0}, {2, 1, 0}, {2, 0, 1},
                                                {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return CARDS[sort];
}

static inline bool hf_contains(hf_action_set set, int action) {
    return (action < 64 ? set.low : set.high) >> (action & 63) & 1;
}

/* Return the action with the lowest number, or HF_NONE. */
static inline int hf_first_action(hf_action_set set) {
    if (set.low) {
        return hf_lowest(set.low);
    }
    return set.high ? 64 + hf_lowest(set.high) : HF_NONE;
}

/* Return the ranks that go with `first`, which is HF_MELD or another action to which a rank is added. */
static inline unsigned hf_ranks_of(hf_action_set set, int first) {
    uint64_t bits = first >= 64 ? set.high >> (first - 64) : set.low >> first | set.high << (64 - first);
    return bits & HF_ALL_RANKS;
}

/* Return the mask of the cards that may be discarded. */
static inline unsigned hf_discards_of(hf_action_set set) { return (unsigned)(set.high >> (HF_DISCARD - 64)); }

/* ---- Teams ---- */

static inline bool hf_may_go_out(const hf_team *team, const hf_rules *rules) {
    return team->clean >= rules->out_clean && team->dirty >= rules->out_dirty;
}

/* Return what canastas and red threes on the table earn, without the points of the cards. */
static inline int32_t hf_bonuses(const hf_rules *rules, int clean, int dirty, int red_threes) {
    return rules->clean_bonus * clean + rules->dirty_bonus * dirty + rules->red_three_points * red_threes;
}

static inline int hf_cards_per_wild(const hf_rules *rules) { return rules->wilds == HF_WILDS_HALF ? 3 : 2; }

/* Return the most wilds that a meld of `size` cards may hold, for a size of three or more. */
static inline int hf_most_wilds(int size, int cards_per_wild) {
    return cards_per_wild == 2 ? (size - 1) / 2 : size / 3;
}

/* Put cards on the team's open meld of a rank, or start one. The seventh card closes it. */
static inline void hf_lay(hf_team *team, int rank, int naturals, int twos, int jokers) {
    int before = team->size[rank];
    int size = before + naturals + twos + jokers;
    int wilds = team->wilds[rank] + twos + jokers;
    int all_jokers = team->jokers[rank] + jokers;
    unsigned bit = 1U << rank;
    team->melded[rank] += naturals;
    team->melded[HF_TWO] += twos;
    team->melded[HF_JOKER] += jokers;
    team->points += naturals * HF_POINTS[rank] + twos * HF_POINTS[HF_TWO] + jokers * HF_POINTS[HF_JOKER];
    team->opened = team->points >= team->threshold;
    team->started[rank] = before ? team->started[rank] : team->melds_started;
    team->melds_started += !before;
    team->open |= bit;
    if (size == HF_CANASTA_SIZE) {
        team->canastas[team->clean + team->dirty] = 16 * rank + 4 * (wilds - all_jokers) + all_jokers;
        team->clean += !wilds;
        team->dirty += !!wilds;
        team->open ^= bit;
        size = wilds = all_jokers = 0;
    }
    team->size[rank] = size;
    team->wilds[rank] = wilds;
    team->jokers[rank] = all_jokers;
    team->takes_wild = (team->takes_wild & ~bit) | (unsigned)(size > team->cards_per_wild * wilds + 1)
                                                       << rank;
    team->sixes = (team->sixes & ~bit) | (unsigned)(size == HF_CANASTA_SIZE - 1) << rank;
}

/* ---- Rounds and legal actions ---- */

/* Check the arguments, and write the start of a round in which no card has been dealt yet. */
hf_status hf_start_round(hf_state *state, const hf_rules *rules, int32_t round, int32_t total0,
                         int32_t total1);

static inline bool hf_may_be_upcard(int card) { return card < HF_RANKS || card == HF_BLACK_THREE; }

/* Return whether a red three in a hand must be laid now, and replaced from the stock. */
static inline bool hf_replaces_red_threes(const hf_rules *rules, int stock_size) {
    return rules->red_threes == HF_RED_THREES_LAY && stock_size;
}

/* Return how many cards a take would take, the top one included. */
static inline int hf_take_size(const hf_state *state) {
    return state->rules.take_cards ? hf_min(state->rules.take_cards, state->pile.size) : state->pile.size;
}

/* Return the cards that a take would take, the top one included. */
static inline hf_cards hf_cards_to_take(const hf_state *state) {
    int size = hf_take_size(state);
    if (size == state->pile.size) {
        return state->pile;
    }
    hf_cards cards = {0};
    hf_add_list(&cards, state->pile_order + state->pile.size - size, size);
    return cards;
}

/* Move the top `count` cards of a stock to its bottom, in order. */
void hf_rotate_stock(uint8_t *stock, int size, int count);

/* Return the legal actions in any phase. */
hf_action_set hf_find_legal(const hf_state *state);

/* Return the legal actions of a seat that has drawn or taken the pile. */
hf_action_set hf_legal_after_drawing(const hf_state *state);

/* Return whether the seat in turn may take the pile. It must hold a pair of the top card's rank. */
bool hf_may_take_with_pair(const hf_state *state, int rank);

/* Keep only the lays after which a team that has not opened can still reach its threshold. */
void hf_keep_lays_that_open(hf_lays *lays, const hf_cards *hand, const hf_team *team);

#endif
