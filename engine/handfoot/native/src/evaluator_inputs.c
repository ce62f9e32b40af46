/* Turning a position into the network's inputs. Only integers are used, so every machine agrees. */
#include "evaluator_inputs.h"

#include <string.h>

#include "internal.h"

enum {
    USUAL_RED_THREE_POINTS = 100,
    USUAL_BLACK_THREE_POINTS = 5,
    THREES_PER_LOSS = 4 /* about one held three in this many is still there when the round ends */
};

static inline uint8_t flag(bool is_set) { return is_set * HF_INPUT_ONE; }

/* Return the input for an amount, of which `one` gives 1.0. A negative amount gives 0. */
static inline uint8_t amount(int value, int one) {
    return hf_min(hf_max(value, 0) * HF_INPUT_ONE / one, UINT8_MAX);
}

/* ---- Sums over the natural ranks ---- */

/* One number for each card. A comparison of two such vectors gives -1 where it holds, and 0 elsewhere. */
typedef int8_t by_card __attribute__((vector_size(16)));

static inline by_card load(const uint8_t counts[16]) {
    by_card vector;
    memcpy(&vector, counts, sizeof vector);
    return vector;
}

/* Return the sum of the natural ranks' entries, which must be below 256. */
static inline int sum_ranks(by_card values) {
    static const by_card NATURALS = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    uint64_t halves[2];
    values &= NATURALS;
    memcpy(halves, &values, sizeof halves);
    return (int)((halves[0] + halves[1]) * 0x0101010101010101U >> 56);
}

static inline int count_ranks(by_card holds) { return sum_ranks(holds & 1); }

static inline int wilds_in(const uint8_t counts[16]) { return counts[HF_TWO] + counts[HF_JOKER]; }

/* ---- Threes ---- */

/* The threes among some cards, by what can be done with them. The weights know only red threes that go on
 * canastas, so one that can only be discarded counts as a black three, and one that is replaced as none. */
typedef struct {
    int to_place, to_replace, to_discard;
} threes;

static inline threes threes_in(const uint8_t counts[16], const hf_context *context) {
    int reds = counts[HF_RED_THREE];
    int to_place = context->rules.red_threes == HF_RED_THREES_PLACE ? reds : 0;
    int to_replace = hf_replaces_red_threes(&context->rules, context->stock_size) ? reds : 0;
    return (threes){to_place, to_replace, counts[HF_BLACK_THREE] + reds - to_place - to_replace};
}

/* Return how many of our clean canastas have room for a red three. */
static inline int free_clean_canastas(const hf_position *position) {
    return position->context.rules.red_threes == HF_RED_THREES_PLACE ? position->clean - position->red_threes
                                                                     : 0;
}

/* ---- The context ---- */

/* Return how many of another seat's known cards it cannot lay at present. */
static int known_stuck_cards(const hf_context *context, int other) {
    const uint8_t *known = context->known[other];
    threes held = threes_in(known, context);
    by_card is_single = load(known) == 1;
    return held.to_place + held.to_discard +
           count_ranks(other == HF_PARTNER ? is_single : is_single & (load(context->theirs.size) == 0));
}

static int share_of_unseen_cards(const hf_context *context) {
    int back_hand = context->rules.hand_size;
    int ours = context->has_back_hand * back_hand + context->stock_size / 4 * 2;
    int all = context->has_back_hand * back_hand + context->stock_size;
    for (int other = 0; other < HF_OTHERS; other++) {
        int hidden =
            context->hand_sizes[other] - context->known_sizes[other] + context->back_hands[other] * back_hand;
        ours += other == HF_PARTNER ? hidden : 0;
        all += hidden;
    }
    return 256 * ours / hf_max(all, 1);
}

int hf_context_inputs(const hf_context *context, uint8_t inputs[HF_CONTEXT_INPUTS]) {
    int draws = (context->stock_size + 1) / 2;
    int own_draws = draws / context->rules.players;
    int share = share_of_unseen_cards(context);
    uint8_t *next = inputs;
    *next++ = flag(context->rules.players == 2);
    *next++ = amount(context->stock_size, 64);
    *next++ = flag(own_draws < 1);
    *next++ = flag(own_draws < 2);
    *next++ = amount(5 - own_draws, 4);
    *next++ = amount(20 - draws, 16);
    *next++ = flag(draws < 1);
    *next++ = flag(draws < 2);
    *next++ = flag(draws < 3);
    *next++ = flag(draws & 1);
    *next++ = flag(context->has_back_hand);
    *next++ = flag(!context->we_opened);
    *next++ = flag(!context->they_opened);
    *next++ = amount(context->they_opened ? 0 : context->their_threshold - 60, 60);
    *next++ = flag(!context->they_may_go_out);
    *next++ = flag(!context->rounds_left);
    *next++ = amount(share, 128);
    for (int other = 0; other < HF_OTHERS; other++) {
        int size = context->hand_sizes[other];
        *next++ = flag(context->back_hands[other]);
        *next++ = amount(size, 8);
        *next++ = amount(size && !context->back_hands[other] ? 6 - size : 0, 4);
        *next++ = amount(wilds_in(context->known[other]), 2);
        *next++ = amount(known_stuck_cards(context, other), 3);
    }
    return share;
}

/* ---- A rank ---- */

void hf_rank_inputs(const hf_position *position, int rank, int share, uint8_t inputs[HF_RANK_INPUTS]) {
    const hf_context *context = &position->context;
    int held = position->hand[rank];
    int size = position->ours.size[rank];
    int wilds = position->ours.wilds[rank];
    int their_size = context->theirs.size[rank];
    bool theirs_is_dirty = context->theirs.wilds[rank];
    int unseen = position->unseen[rank];
    /* What our meld would be if the hand laid every card of this rank. */
    int canastas = (size + held) / HF_CANASTA_SIZE;
    int rest = (size + held) % HF_CANASTA_SIZE;
    bool rest_is_dirty = wilds && !canastas;
    uint8_t *next = inputs;

    *next++ = flag(held == 1);
    *next++ = flag(held == 2);
    *next++ = flag(held >= 3);
    *next++ = amount(held - 3, 2);
    *next++ = flag(held >= 2 && size <= 4);
    *next++ = flag(held && !size);

    *next++ = flag(size);
    *next++ = flag(size >= 4);
    *next++ = flag(size >= 5);
    *next++ = flag(size >= 6);
    *next++ = flag(wilds >= 2);
    *next++ = flag(wilds && size <= hf_cards_per_wild(&context->rules) * wilds + 1);

    *next++ = amount(canastas - (canastas && wilds), 1);
    *next++ = flag(canastas && wilds);
    for (int at_least = 1; at_least <= 6; at_least++) {
        *next++ = flag(!rest_is_dirty & (rest >= at_least));
    }
    for (int at_least = 3; at_least <= 6; at_least++) {
        *next++ = flag(rest_is_dirty & (rest >= at_least));
        *next++ = flag(!theirs_is_dirty & (their_size >= at_least));
    }
    *next++ = flag(theirs_is_dirty);
    *next++ = amount(theirs_is_dirty ? their_size - 3 : 0, 2);

    *next++ = amount(position->pile[rank], 2);
    *next++ = flag(position->top == rank);
    *next++ = amount(unseen, 6);
    *next++ = amount(unseen * share, 3 * 256);
    *next++ = flag(unseen == 0);
    *next++ = amount(4 - unseen, 3);
    /* How far the cards that we can expect fall short of the next canasta. */
    int missing = HF_CANASTA_SIZE - rest - context->known[HF_PARTNER][rank];
    *next++ = amount(256 * missing - unseen * share, 4 * 256);
    *next++ = flag(missing > unseen);
    for (int other = 0; other < HF_OTHERS; other++) {
        *next++ = amount(context->known[other][rank], 2);
        *next++ = flag(position->discarded[rank] >> other & 1);
    }
    *next++ = flag(context->known[HF_NEXT][rank] >= 2);
    *next++ = flag(missing <= 0);
    *next++ = flag(HF_POINTS[rank] == 5);
    *next = flag(HF_POINTS[rank] == 20);
}

/* ---- The whole position ---- */

/* Return the cost of the hand without its threes. */
static int meldable_points(const hf_position *position) {
    const hf_rules *rules = &position->context.rules;
    return position->hand_points - position->hand[HF_RED_THREE] * rules->red_three_points -
           position->hand[HF_BLACK_THREE] * rules->black_three_points;
}

/* Return the cost of the hand if threes had the points that the weights were trained with. */
static int usual_hand_points(const hf_position *position) {
    threes held = threes_in(position->hand, &position->context);
    return meldable_points(position) + USUAL_RED_THREE_POINTS * held.to_place +
           USUAL_BLACK_THREE_POINTS * held.to_discard;
}

static uint8_t *write_hand(const hf_position *position, uint8_t *next) {
    const uint8_t *hand = position->hand;
    by_card held = load(hand);
    by_card size = load(position->ours.size);
    int wilds = wilds_in(hand);
    threes in_hand = threes_in(hand, &position->context);
    int free_clean = free_clean_canastas(position);
    int stuck_reds = hf_max(in_hand.to_place - free_clean, 0);
    /* The cards of a rank that are left over after those that fit its open meld. */
    by_card spare = held - ((size > 0) & (HF_CANASTA_SIZE - size));
    int singles = count_ranks(spare == 1);
    int pairs = count_ranks(spare == 2);
    int stuck = in_hand.to_discard + stuck_reds + singles + 2 * hf_max(pairs - wilds, 0);
    for (int n = 1; n <= 3; n++) {
        *next++ = flag(wilds >= n);
        *next++ = flag(position->hand_size <= n);
        *next++ = flag(stuck < n);
    }
    *next++ = amount(wilds, 3);
    *next++ = amount(hand[HF_JOKER], 2);
    *next++ = amount(in_hand.to_discard, 2);
    *next++ = flag(in_hand.to_discard + stuck_reds);
    *next++ = amount(in_hand.to_place, 2);
    *next++ = amount(stuck_reds, 2);
    *next++ = amount(position->hand_size, 8);
    *next++ = amount(usual_hand_points(position), 160);
    *next++ = amount(singles, 3);
    *next++ = amount(pairs, 3);
    *next++ = amount(stuck, 4);
    *next++ = amount(6 - stuck, 4);
    *next++ = amount(count_ranks((held >= 2) & (size <= 4)), 3);
    *next++ = flag(free_clean > in_hand.to_place);
    *next++ = amount(free_clean - in_hand.to_place, 2);
    *next++ = amount(position->context.their_free_clean, 2);
    return next; /* 25 inputs */
}

/* Describe the canastas that the wilds in hand could close, nearest first. */
static uint8_t *write_closing(const hf_position *position, uint8_t *next) {
    by_card total = load(position->hand) + load(position->ours.size);
    by_card laid_wilds = load(position->ours.wilds);
    int wilds = wilds_in(position->hand);
    by_card room =
        (int8_t)hf_most_wilds(HF_CANASTA_SIZE, hf_cards_per_wild(&position->context.rules)) - laid_wilds;
    by_card needs_one = (total == 6) & (room >= 1);
    by_card needs_two = (total == 5) & (room >= 2);
    int dirty_sixes = count_ranks(needs_one & (laid_wilds > 0));
    int dirty_fives = count_ranks(needs_two & (laid_wilds > 0));
    int sixes = hf_min(count_ranks(needs_one), wilds);
    int fives = hf_min(count_ranks(needs_two), (wilds - sixes) / 2);
    int dirty_closed = hf_min(dirty_sixes, wilds);
    *next++ = amount(sixes + fives, 1);
    *next++ = amount(dirty_closed + hf_min(dirty_fives, (wilds - dirty_closed) / 2), 1);
    *next++ = amount(wilds - sixes - 2 * fives, 2);
    return next; /* 3 inputs */
}

static uint8_t *write_opening(const hf_position *position, uint8_t *next) {
    memset(next, 0, 4);
    if (position->context.we_opened) {
        return next + 4;
    }
    int missing = position->context.our_threshold - position->melded_points;
    int jokers = position->hand[HF_JOKER] - position->due[HF_JOKER];
    int wilds = wilds_in(position->hand) - wilds_in(position->due);
    int naturals = 0; /* the points that need no wild */
    int paired = 0;   /* the points of the pairs that get a wild */
    int pairs = 0;
    int room = 0;
    for (int rank = HF_RANKS - 1; rank >= 0; rank--) {
        int held = position->hand[rank] - position->due[rank];
        if (held >= 3 || position->ours.size[rank]) {
            naturals += held * HF_POINTS[rank];
            room += position->context.rules.wilds == HF_WILDS_HALF ? 1 : 2;
        } else if (held == 2 && pairs < wilds) {
            paired += 2 * HF_POINTS[rank];
            pairs++;
        }
    }
    int usable = hf_min(wilds, room + pairs);
    int with_wilds = naturals + paired + 20 * usable + 30 * hf_min(jokers, usable);
    *next++ = amount(missing - naturals, 50);
    *next++ = flag(naturals >= missing);
    *next++ = amount(missing - with_wilds, 50);
    *next++ = flag(with_wilds >= missing);
    return next; /* 4 inputs */
}

/* Describe the chance that the top card is taken: by the next seat after our discard, or else by us. */
static uint8_t *write_top_card(const hf_position *position, uint8_t *next) {
    const hf_context *context = &position->context;
    int top = position->top;
    bool by_next = position->stage & HF_STAGE_DISCARDED;
    const hf_open_melds *melds = by_next ? &context->theirs : &position->ours;
    memset(next, 0, 7);
    if (top == HF_NONE || top >= HF_RANKS || melds->size[top] > 4) {
        return next + 7;
    }
    /* The chance of a pair, in 256ths, from the number of copies that the hidden cards hold on average. */
    int known = by_next ? context->known[HF_NEXT][top] : position->hand[top];
    int hidden = by_next ? context->hand_sizes[HF_NEXT] - context->known_sizes[HF_NEXT] : 0;
    int mean = 256 * position->unseen[top] * hidden / hf_max(position->unseen_size, 1);
    int chance = known >= 2 ? 256 : 256 * mean / (mean + 200);
    if (!known) {
        chance = position->unseen[top] >= 2 && hidden >= 2 ? chance * chance / 256 : 0;
    }
    *next++ = HF_INPUT_ONE;
    *next++ = flag(known >= 2);
    *next++ = amount(chance, 128);
    *next++ = amount(chance * position->pile_size, 4 * 256);
    *next++ = amount(melds->size[top] ? chance : 0, 128);
    *next++ = amount(melds->size[top] == 4 && !melds->wilds[top] ? chance : 0, 128);
    *next++ = amount(position->discarded[top] >> HF_NEXT & 1 ? chance : 0, 128);
    return next; /* 7 inputs */
}

/* Return what the cards that are not laid would add to our margin if the round ended now. */
static int margin_of_hands(const hf_position *position) {
    const hf_context *context = &position->context;
    int back_hand = context->rules.hand_size;
    int hidden = -context->has_back_hand * back_hand;
    for (int other = 0; other < HF_OTHERS; other++) {
        int cards =
            context->hand_sizes[other] - context->known_sizes[other] + context->back_hands[other] * back_hand;
        hidden += other == HF_PARTNER ? -cards : cards;
    }
    return hidden * position->unseen_points / hf_max(position->unseen_size, 1) + context->known_points -
           position->hand_points;
}

/* Return what the hand is likely to add to the table. Counting it in the baseline means that laying a card
 * barely changes the baseline, so the network need not cancel a jump of 500 points with great precision. */
static int promise_of_hand(const hf_position *position) {
    const hf_context *context = &position->context;
    if (position->stage & HF_STAGE_DISCARDED && context->stock_size <= 2 * (context->rules.players - 1)) {
        return -position->hand_points;
    }
    by_card closes = load(position->hand) + load(position->ours.size) >= HF_CANASTA_SIZE;
    by_card is_clean = load(position->ours.wilds) == 0;
    int clean = count_ranks(closes & is_clean);
    threes held = threes_in(position->hand, context);
    int laid_reds = held.to_replace + hf_min(held.to_place, free_clean_canastas(position) + clean);
    /* The weights allow for the usual cost of threes that wait to be discarded, but not for a higher one. */
    int usual_cost = USUAL_BLACK_THREE_POINTS * held.to_discard;
    int cost = position->hand_points - meldable_points(position) -
               (held.to_place + held.to_replace) * context->rules.red_three_points;
    return meldable_points(position) + usual_cost - (cost - usual_cost) / THREES_PER_LOSS +
           hf_bonuses(&context->rules, clean, count_ranks(closes & ~is_clean), laid_reds);
}

hf_baseline hf_general_inputs(const hf_position *position, uint8_t inputs[HF_GENERAL_INPUTS]) {
    const hf_context *context = &position->context;
    int table = position->melded_points +
                hf_bonuses(&context->rules, position->clean, position->dirty, position->red_threes) -
                context->their_table_score;
    int hands = margin_of_hands(position);
    int promise = promise_of_hand(position);
    threes in_pile = threes_in(position->pile, context);
    /* In the last round, the lead decides who wants the round to end. */
    int lead = context->rounds_left ? 0 : hf_min(hf_max(context->lead, -99999), 99999) + table + hands;

    uint8_t *next = write_hand(position, inputs);
    next = write_closing(position, next);
    next = write_opening(position, next);
    next = write_top_card(position, next);
    /* The luck network never meets the last four stages, so it gets the teams' styles in their place. */
    for (int bit = 0; bit < 6; bit++) {
        *next++ = flag(position->stage >> bit & 1) + (bit >= 2 ? position->styles[bit - 2] : 0);
    }
    *next++ = amount(context->rules.out_clean - position->clean, 2);
    *next++ = amount(context->rules.out_dirty - position->dirty, 2);
    *next++ = amount(hf_min(context->rules.out_bonus, 1000), 500);
    *next++ = amount(position->pile_size, 12);
    *next++ = amount(4 - position->pile_size, 4);
    *next++ = amount(wilds_in(position->pile), 1);
    *next++ = amount(in_pile.to_discard, 3);
    *next++ = amount(in_pile.to_place, 2);
    *next++ = amount(sum_ranks(load(position->pile) & (load(position->ours.size) > 0)), 6);
    *next++ = amount(sum_ranks(load(position->pile) & (load(context->theirs.size) > 0)), 6);
    *next++ = amount(wilds_in(position->unseen), 10);
    *next++ = amount(position->unseen[HF_RED_THREE], 4);
    *next++ = amount(hf_min(lead, 400), 400);
    *next++ = amount(hf_min(-lead, 400), 400);
    *next++ = amount(hf_min(lead - 400, 3000), 1600);
    *next++ = amount(hf_min(-lead - 400, 3000), 1600);
    *next++ = amount(hands, 300);
    *next++ = amount(-hands, 300);
    *next = amount(promise - position->hand_points, 400);

    if (position->stage & HF_STAGE_ROUND_OVER) {
        int bonus = position->stage & HF_STAGE_WENT_OUT ? context->rules.out_bonus : 0;
        return (hf_baseline){(float)(table + hands + bonus), 100};
    }
    /* Two thirds of what the network adds is taken to be for future canastas, and grows with their bonuses.
     */
    int scale = 500 * (context->rules.clean_bonus + context->rules.dirty_bonus + 400) / 1200;
    return (hf_baseline){(float)(table + promise), (float)scale};
}
