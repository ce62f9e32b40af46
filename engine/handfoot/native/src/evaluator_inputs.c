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

/* Return what points are worth under `partners`, if they weigh as much as under rules with this unit. */
static inline int as_usual(int64_t points, int unit) {
    int64_t usual = unit == HF_USUAL_UNIT ? points : points * HF_USUAL_UNIT / unit;
    return usual < -99999 ? -99999 : usual > 99999 ? 99999 : (int)usual;
}

/* Write two inputs for a difference: one if it is above zero, and one if it is below. */
static inline uint8_t *write_signed(int difference, int one_above, int one_below, uint8_t *next) {
    *next++ = amount(difference, one_above);
    *next++ = amount(-difference, one_below);
    return next;
}

/* ---- The settings ---- */

static int mean_threshold(const hf_rules *rules) {
    int sum = 0;
    for (int round = 0; round < rules->rounds; round++) {
        sum += rules->threshold_count ? rules->thresholds[hf_min(round, rules->threshold_count - 1)] : 90;
    }
    return sum / rules->rounds;
}

/* `asking` has no input, because a rule decides about questions. Most inputs are zero under `partners`. */
void hf_setting_inputs(const hf_rules *rules, uint8_t inputs[HF_SETTING_INPUTS]) {
    int unit = hf_unit_of(rules);
    int stock_size = HF_DECK_SIZE * rules->decks - 2 * rules->players * rules->hand_size;
    uint8_t *next = inputs;
    *next++ = flag(rules->players == 2);
    next = write_signed(rules->decks - 4, 4, 2, next);
    next = write_signed(rules->hand_size - 13, 6, 6, next);
    *next++ = amount(112 - stock_size, 64);
    next = write_signed(mean_threshold(rules) - 90, 120, 60, next);
    *next++ = flag(rules->take_cards);
    *next++ = amount(rules->take_cards ? 12 - rules->take_cards : 0, 8);
    *next++ = amount(rules->take_cards ? 4 - rules->take_cards : 0, 3);
    *next++ = flag(rules->upcard);
    *next++ = flag(rules->final_discard);
    *next++ = flag(rules->red_threes == HF_RED_THREES_LAY);
    *next++ = flag(rules->red_threes == HF_RED_THREES_DEAD);
    *next++ = flag(rules->wilds == HF_WILDS_HALF);
    *next++ = flag(rules->out_clean);
    *next++ = flag(rules->out_dirty);
    *next++ = amount(rules->out_clean, 3);
    *next++ = amount(rules->out_dirty, 3);
    *next++ = flag(rules->dirty_bonus >= rules->clean_bonus);
    next = write_signed(as_usual(rules->clean_bonus, unit) - 500, 300, 300, next);
    next = write_signed(as_usual(rules->dirty_bonus, unit) - 300, 300, 300, next);
    next = write_signed(as_usual(rules->out_bonus, unit) - 100, 600, 200, next);
    next = write_signed(as_usual(rules->red_three_points, unit) - 100, 300, 150, next);
    *next++ = amount(as_usual(rules->black_three_points, unit) - 5, 200);
    write_signed(as_usual(100, unit) - 100, 150, 80, next); /* what the cards' own points weigh */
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

/* The threes among some cards, by what can be done with them. */
typedef struct {
    int to_place, to_replace, to_discard;
} threes;

static inline threes threes_in(const uint8_t counts[16], const hf_context *context) {
    int reds = counts[HF_RED_THREE];
    int to_place = context->rules.red_threes == HF_RED_THREES_PLACE ? reds : 0;
    int to_replace = hf_replaces_red_threes(&context->rules, context->stock_size) ? reds : 0;
    return (threes){to_place, to_replace, counts[HF_BLACK_THREE] + reds - to_place - to_replace};
}

/* Return what the threes that can only be discarded cost at the end of the round. */
static inline int cost_to_discard(const uint8_t counts[16], const hf_context *context) {
    int blacks = counts[HF_BLACK_THREE];
    return blacks * context->rules.black_three_points +
           (threes_in(counts, context).to_discard - blacks) * context->rules.red_three_points;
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

/* Return roughly how many points some cards could lay for an opening. */
static int opening_points(const uint8_t counts[16]) {
    by_card held = load(counts);
    int wilds = wilds_in(counts);
    int pairs = hf_min(count_ranks(held == 2), wilds);
    int usable = hf_min(wilds, 2 * count_ranks(held >= 3) + pairs);
    int points = 20 * pairs + 20 * usable + 30 * hf_min(counts[HF_JOKER], usable);
    for (int rank = 0; rank < HF_RANKS; rank++) {
        points += counts[rank] >= 3 ? counts[rank] * HF_POINTS[rank] : 0;
    }
    return points;
}

/* Describe how near the other seats are to opening, to canastas and to going out. */
static void write_progress(const hf_context *context, uint8_t *next) {
    by_card total =
        load(context->theirs.size) + load(context->known[HF_NEXT]) + load(context->known[HF_PREVIOUS]);
    int wilds = wilds_in(context->known[HF_NEXT]) + wilds_in(context->known[HF_PREVIOUS]);
    *next++ = amount(context->their_missing_clean, 2);
    *next++ = amount(context->their_missing_dirty, 2);
    *next++ = flag(context->their_missing_clean);
    *next++ = flag(context->their_missing_clean + context->their_missing_dirty > 1);
    *next++ = amount(count_ranks(total >= HF_CANASTA_SIZE), 2);
    *next++ = amount(hf_min(count_ranks(total == 6), wilds), 2);
    *next++ = amount(count_ranks(load(context->theirs.size) > 0), 8);
    *next++ = amount(context->they_opened ? 0 : 60 - context->their_threshold, 45);
    *next++ = amount(context->we_opened ? 0 : context->our_threshold, 120);
    for (int other = 0; other < HF_OTHERS; other++) {
        bool opened = other == HF_PARTNER ? context->we_opened : context->they_opened;
        int threshold = other == HF_PARTNER ? context->our_threshold : context->their_threshold;
        *next++ = opened ? 0
                         : amount(hf_min(2 * opening_points(context->known[other]) - threshold, threshold),
                                  threshold);
        *next++ = amount(hf_min(context->hand_sizes[other] - context->known_sizes[other], 6), 6);
    } /* 15 inputs */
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
    *next++ = flag(context->their_missing_clean + context->their_missing_dirty);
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
    *next++ = amount(hf_min(own_draws, 16), 16);
    write_progress(context, next);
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
    *next++ = flag(HF_POINTS[rank] == 20);

    /* What the others' play has shown: a seat rarely holds a pair of a rank that it discarded or left. */
    *next++ = flag(position->discarded[rank] >> HF_BY_THIS_SEAT & 1);
    for (int seat = 0; seat <= HF_BY_THIS_SEAT; seat++) {
        *next++ = flag(position->discarded[rank] >> (HF_LAST_TURN + seat) & 1);
    }
    /* What each team could make of the rank with its known cards, and with the pile. */
    int their_total = their_size + context->known[HF_NEXT][rank] + context->known[HF_PREVIOUS][rank];
    int on_offer = position->pile[rank];
    *next++ = flag(context->known[HF_PARTNER][rank] >= 2);
    *next++ = flag(context->known[HF_PREVIOUS][rank] >= 2);
    *next++ = flag(missing == 1 && context->known[HF_PARTNER][rank]);
    *next++ = flag(on_offer && on_offer >= missing);
    *next++ = flag(their_total > their_size && their_total >= 5);
    *next++ = flag(their_total > their_size && their_total >= 6);
    *next++ = flag(their_total >= HF_CANASTA_SIZE);
    *next++ = flag(on_offer && their_total + on_offer >= HF_CANASTA_SIZE);
    *next++ = flag(their_size && their_total + unseen < HF_CANASTA_SIZE);
    *next++ = amount(missing > 0 && missing <= 2 ? hf_min(unseen, 8) : 0, 4 * hf_max(missing, 1));
    *next = amount(their_total >= 5 ? hf_min(unseen, 8) : 0, 6);
}

/* ---- The whole position ---- */

/* Return the cost of the hand without its threes. */
static int meldable_points(const hf_position *position) {
    const hf_rules *rules = &position->context.rules;
    return position->hand_points - position->hand[HF_RED_THREE] * rules->red_three_points -
           position->hand[HF_BLACK_THREE] * rules->black_three_points;
}

/* Return the cost of the hand if threes had the points of `partners`. */
static int usual_hand_points(const hf_position *position) {
    threes held = threes_in(position->hand, &position->context);
    return meldable_points(position) + USUAL_RED_THREE_POINTS * held.to_place +
           USUAL_BLACK_THREE_POINTS * held.to_discard;
}

/* What several groups of inputs need to know of the hand. */
typedef struct {
    int stuck;     /* the cards that cannot be laid at present */
    int with_wild; /* the canastas that its wilds could close */
} hand_summary;

static uint8_t *write_hand(const hf_position *position, hand_summary *summary, uint8_t *next) {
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
    summary->stuck = stuck;
    return next; /* 25 inputs */
}

/* Describe the canastas that the wilds in hand could close, nearest first. */
static uint8_t *write_closing(const hf_position *position, hand_summary *summary, uint8_t *next) {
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
    summary->with_wild = sixes + fives;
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

/* Return the chance, in 256ths, that a seat holds a pair of a rank, if it is known to hold `known` of them
 * and its `hidden` other cards come from `pool` cards, of which `copies` have that rank. */
static inline int chance_of_pair(int known, int hidden, int copies, int pool) {
    int mean = 256 * copies * hidden / hf_max(pool, 1);
    int chance = known >= 2 ? 256 : 256 * mean / (mean + 200);
    if (!known) {
        chance = copies >= 2 && hidden >= 2 ? chance * chance / 256 : 0;
    }
    return chance;
}

/* Describe the chance that the top card is taken: by the next seat after our discard, or else by us. */
static uint8_t *write_top_card(const hf_position *position, uint8_t *next) {
    const hf_context *context = &position->context;
    int top = position->top;
    bool by_next = position->stage & HF_STAGE_DISCARDED;
    const hf_open_melds *melds = by_next ? &context->theirs : &position->ours;
    memset(next, 0, 14);
    if (top == HF_NONE || top >= HF_RANKS || melds->size[top] > 4) {
        return next + 14;
    }
    const uint8_t *held = by_next ? context->known[HF_NEXT] : position->hand;
    int hidden = by_next ? context->hand_sizes[HF_NEXT] - context->known_sizes[HF_NEXT] : 0;
    int chance = chance_of_pair(held[top], hidden, position->unseen[top], position->unseen_size);
    *next++ = HF_INPUT_ONE;
    *next++ = flag(held[top] >= 2);
    *next++ = amount(chance, 128);
    *next++ = amount(chance * position->pile_size, 4 * 256);
    *next++ = amount(melds->size[top] ? chance : 0, 128);
    *next++ = amount(melds->size[top] == 4 && !melds->wilds[top] ? chance : 0, 128);
    *next++ = amount(position->discarded[top] >> HF_NEXT & 1 ? chance : 0, 128);

    bool was_left = position->discarded[top] >> HF_BY_THIS_SEAT & 1;
    *next++ = amount(was_left ? chance : 0, 128);
    *next++ = amount(was_left || position->discarded[top] >> HF_NEXT & 1 ? chance * position->pile_size : 0,
                     4 * 256);
    /* A seat has laid most cards that fit its team's melds, so it holds more of the other ranks. */
    by_card fits = load(melds->size) > 0;
    int pool = position->unseen_size - sum_ranks(load(position->unseen) & fits);
    int if_laid = melds->size[top] ? 0 : chance_of_pair(held[top], hidden, position->unseen[top], pool);
    *next++ = amount(if_laid, 128);
    *next++ = amount(if_laid * position->pile_size, 4 * 256);
    by_card total = load(melds->size) + load(held);
    by_card closes = (total < HF_CANASTA_SIZE) & (total + load(position->pile) >= HF_CANASTA_SIZE);
    *next++ = amount(chance * sum_ranks(load(position->pile) & fits), 2 * 256);
    *next++ = amount(chance * count_ranks(closes), 128);
    *next++ = amount(hf_min(hidden, 8) * hf_min(position->pile_size, 16), 64);
    return next; /* 14 inputs */
}

/* Describe what stands between our team and going out, and what going out would earn. */
static uint8_t *write_going_out(const hf_position *position, hand_summary hand, uint8_t *next) {
    const hf_context *context = &position->context;
    by_card closes = load(position->hand) + load(position->ours.size) >= HF_CANASTA_SIZE;
    by_card is_clean = load(position->ours.wilds) == 0;
    int clean = context->rules.out_clean - position->clean;
    int dirty = context->rules.out_dirty - position->dirty;
    bool is_barred = clean > 0 || dirty > 0;
    /* The canastas that would still be missing after the hand had closed all that it can. */
    clean = hf_max(clean - count_ranks(closes & is_clean), 0);
    dirty = hf_max(dirty - count_ranks(closes & ~is_clean) - hand.with_wild, 0);
    int nearness = context->has_back_hand || clean + dirty ? 0 : hf_max(5 - hand.stuck, 0);
    *next++ = flag(is_barred);
    *next++ = amount(clean, 2);
    *next++ = amount(dirty, 2);
    *next++ = flag(clean + dirty);
    *next++ = flag(clean + dirty > 1);
    *next++ = amount(is_barred && !context->has_back_hand ? 6 - position->hand_size : 0, 4);
    *next++ = flag(nearness >= 4);
    *next++ = amount(nearness * as_usual(context->rules.out_bonus, context->unit), 2000);
    *next++ = amount(hand.with_wild * as_usual(context->rules.dirty_bonus, context->unit), 600);
    return next; /* 9 inputs */
}

/* Describe the threes whose points or use depend on the settings. */
static uint8_t *write_threes(const hf_position *position, uint8_t *next) {
    const hf_context *context = &position->context;
    const hf_rules *rules = &context->rules;
    threes held = threes_in(position->hand, context);
    int unseen = position->unseen[HF_RED_THREE] * rules->red_three_points +
                 position->unseen[HF_BLACK_THREE] * rules->black_three_points;
    *next++ = flag(position->stage & HF_STAGE_REPLACING);
    *next++ = amount(held.to_replace, 1);
    *next++ = amount(as_usual(cost_to_discard(position->hand, context), context->unit), 200);
    *next++ = amount(as_usual((int64_t)held.to_place * rules->red_three_points, context->unit), 400);
    *next++ = amount(as_usual(cost_to_discard(position->pile, context), context->unit), 600);
    *next++ =
        amount(as_usual(unseen * rules->hand_size / hf_max(position->unseen_size, 1), context->unit), 200);
    return next; /* 6 inputs */
}

/* Describe how well the pile, the unseen cards and the partner's known cards fit the open melds. */
static uint8_t *write_fits(const hf_position *position, uint8_t *next) {
    const hf_context *context = &position->context;
    by_card ours = load(position->ours.size);
    by_card theirs = load(context->theirs.size);
    by_card partner = load(context->known[HF_PARTNER]);
    by_card unseen = load(position->unseen);
    int unseen_size = hf_max(position->unseen_size, 1);
    *next++ = flag(position->pile_size && position->pile_size == context->rules.take_cards);
    *next++ = amount(hf_min(position->buried_size, 14), 14);
    *next++ = amount(count_ranks(ours > 0), 8);
    *next++ = amount(sum_ranks(unseen & (ours > 0)), unseen_size);
    *next++ = amount(sum_ranks(unseen & (theirs > 0)), unseen_size);
    *next++ = amount(4 * sum_ranks(unseen & (ours + load(position->hand) == 6)), unseen_size);
    *next++ = amount(sum_ranks(partner & (ours > 0)), 4);
    *next++ = amount(sum_ranks(partner & (ours == 0) & (partner < 3)), 4);
    return next; /* 8 inputs */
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
    /* Threes that wait to be discarded count only with what they cost beyond a usual black three. */
    int usual_cost = USUAL_BLACK_THREE_POINTS * held.to_discard;
    int cost = cost_to_discard(position->hand, context);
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
    int lead = context->rounds_left ? 0 : as_usual((int64_t)context->lead + table + hands, context->unit);
    int early_lead = context->rounds_left ? as_usual((int64_t)context->lead + table, context->unit) : 0;

    hand_summary summary;
    uint8_t *next = write_hand(position, &summary, inputs);
    next = write_closing(position, &summary, next);
    next = write_opening(position, next);
    next = write_top_card(position, next);
    /* The luck network never meets the last four stages, so it gets the teams' styles in their place. */
    for (int bit = 0; bit < 6; bit++) {
        *next++ = flag(position->stage >> bit & 1) + (bit >= 2 ? position->styles[bit - 2] : 0);
    }
    *next++ = amount(context->rules.out_clean - position->clean, 2);
    *next++ = amount(context->rules.out_dirty - position->dirty, 2);
    *next++ = amount(as_usual(context->rules.out_bonus, context->unit), 500);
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
    next = write_signed(as_usual(hands, context->unit), 300, 300, next);
    *next++ = amount(as_usual(promise - position->hand_points, context->unit), 400);
    next = write_going_out(position, summary, next);
    next = write_threes(position, next);
    next = write_fits(position, next);
    write_signed(early_lead / (context->rounds_left + 1), 4000, 4000, next);

    if (position->stage & HF_STAGE_ROUND_OVER) {
        int bonus = position->stage & HF_STAGE_WENT_OUT ? context->rules.out_bonus : 0;
        return (hf_baseline){(float)(table + hands + bonus), (float)context->unit / 5};
    }
    return (hf_baseline){(float)(table + promise), (float)context->unit};
}
