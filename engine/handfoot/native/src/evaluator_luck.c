/* The luck of a recorded round.
 *
 * At each chance event, luck is the value with the cards that came, minus the mean value over cards that
 * could have come. Those are taken from the pool: the cards that no seat had seen, the ones that came
 * included. To the players every order of the pool is equally likely, so luck has a mean of zero for any bots
 * and any network. That only holds while a value depends on nothing in the pool but its counts and the cards
 * of the event.
 *
 * The cards that were skipped to find an upcard are all wilds or red threes, so their places in the stock are
 * not like the others. They are therefore left out of every pool, and drawing one is not a chance event.
 */
#include <string.h>

#include "evaluator.h"
#include "evaluator_draws.h"

enum { SAMPLED_DEALS = 64, SAMPLED_DRAWS = 28, SAMPLED_BACK_HANDS = 32 };

typedef struct {
    int size;
    uint8_t cards[HF_MAX_CARDS]; /* sorted, so that their places do not affect the samples */
} card_pool;

/* A flag for each place in the stock, which is set where a skipped card lies. */
typedef struct {
    uint8_t at[HF_MAX_CARDS];
} skipped_places;

/* Count the pool, given a position's unseen cards. */
static void count_pool(const hf_state *state, const skipped_places *skipped, const hf_position *position,
                       uint8_t counts[16]) {
    memcpy(counts, position->unseen, 16);
    for (int place = 0; state->skipped && place < state->stock_size; place++) {
        counts[state->stock[place]] -= skipped->at[place];
    }
}

static void list_pool(const hf_state *state, const skipped_places *skipped, const hf_position *position,
                      card_pool *pool) {
    uint8_t counts[16];
    count_pool(state, skipped, position, counts);
    pool->size = hf_list_cards(counts, pool->cards);
}

static double for_team_0(const hf_state *state, double points) { return state->turn & 1 ? -points : points; }

static double value_of(hf_cache *cache, const hf_styles *styles, const hf_state *state) {
    hf_position position;
    hf_open_position_of(state, styles, &position);
    return for_team_0(state, hf_evaluate(cache, &position).points);
}

static void set_hand(hf_state *state, int seat, const uint8_t *cards) {
    memset(&state->hands[seat], 0, sizeof(hf_cards));
    hf_add_list(&state->hands[seat], cards, state->rules.hand_size);
}

/* Replace the upcard by the first card that may be one, from a place in a shuffled pool onward. */
static void set_upcard(hf_state *state, const uint8_t *cards, int size, int place) {
    while (!hf_may_be_upcard(cards[place % size])) {
        place++;
    }
    hf_remove_card(&state->pile, state->pile_order[0]);
    state->pile_order[0] = cards[place % size];
    hf_add_card(&state->pile, state->pile_order[0]);
}

/* Return the luck of the hands that the seats from `first` to `last` have just received from a pool. The
 * hands of several seats are the deal, which includes the upcard. */
static double luck_of_hands(hf_cache *cache, const hf_styles *styles, const hf_state *state,
                            const card_pool *pool, int first, int last, int samples, hf_rng *rng) {
    hf_state other = *state;
    uint8_t shuffled[HF_MAX_CARDS];
    int size = state->rules.hand_size;
    int used = pool->size;
    double sum = 0;
    for (int i = 0; i < samples; i++) {
        /* Samples take turns through one shuffle, which covers the pool more evenly. */
        if (used + size * (last - first + 1) > pool->size) {
            hf_shuffle(shuffled, pool->cards, pool->size, rng);
            used = 0;
        }
        for (int seat = first; seat <= last; seat++, used += size) {
            set_hand(&other, seat, shuffled + used);
        }
        if (last > first && state->rules.upcard) {
            set_upcard(&other, shuffled, pool->size, used);
        }
        sum += value_of(cache, styles, &other);
    }
    return value_of(cache, styles, state) - sum / samples;
}

static double luck_of_deal(hf_cache *cache, const hf_styles *styles, const hf_state *state, hf_rng *rng) {
    uint8_t counts[16];
    for (int card = 0; card < HF_KINDS; card++) {
        counts[card] = state->rules.decks * hf_copies_in_a_deck(card);
    }
    card_pool pool;
    pool.size = hf_list_cards(counts, pool.cards);
    return luck_of_hands(cache, styles, state, &pool, 0, state->rules.players - 1, SAMPLED_DEALS, rng);
}

static double value_with(hf_cache *cache, hf_position position, const uint8_t *cards, int count) {
    hf_position_receive(&position, cards, count);
    return hf_evaluate(cache, &position).points;
}

/* Return the luck of the `count` cards that an action of the seat in turn is about to bring from the stock.
 */
static double luck_of_draw(hf_cache *cache, const hf_styles *styles, const hf_state *state,
                           const skipped_places *skipped, int action, int count, hf_rng *rng) {
    hf_position position;
    card_pool pool;
    uint8_t pairs[SAMPLED_DRAWS][2];
    uint8_t drawn[2];
    int by_chance = 0;
    hf_open_position_of(state, styles, &position);
    list_pool(state, skipped, &position, &pool);
    hf_position_apply(&position, action);
    for (int place = state->stock_size - count; place < state->stock_size; place++) {
        if (skipped->at[place]) {
            hf_position_receive(&position, &state->stock[place], 1);
        } else {
            drawn[by_chance++] = state->stock[place];
        }
    }
    if (!by_chance) {
        return 0;
    }
    hf_evaluate_and_keep(cache, &position);
    hf_sample_draws(pool.cards, pool.size, SAMPLED_DRAWS, rng, pairs);
    double sum = 0;
    for (int i = 0; i < SAMPLED_DRAWS; i++) {
        sum += value_with(cache, position, pairs[i], by_chance);
    }
    return for_team_0(state, value_with(cache, position, drawn, by_chance) - sum / SAMPLED_DRAWS);
}

/* Return the luck of the back hand that the seat in turn picked up between two states. */
static double luck_of_back_hand(hf_cache *cache, const hf_styles *styles, const hf_state *before,
                                const skipped_places *skipped, const hf_state *after, hf_rng *rng) {
    hf_position position;
    card_pool pool;
    hf_position_of(before, true, &position);
    list_pool(before, skipped, &position, &pool);
    return luck_of_hands(cache, styles, after, &pool, before->turn, before->turn, SAMPLED_BACK_HANDS, rng);
}

/* Return the luck of the back hands that were never picked up, whose points count against their teams. */
static double luck_of_unplayed_back_hands(const hf_state *state, const skipped_places *skipped) {
    hf_position position;
    uint8_t counts[16];
    hf_position_of(state, true, &position);
    count_pool(state, skipped, &position, counts);
    hf_cards pool = {0};
    hf_add_counts(&pool, counts);
    double mean = (double)hf_cost_of(counts, &state->rules) / hf_max(pool.size, 1);
    double luck = 0;
    for (int seat = 0; seat < state->rules.players; seat++) {
        double saved = mean * state->backs[seat].size - hf_cost_of(state->backs[seat].count, &state->rules);
        luck += seat & 1 ? -saved : saved;
    }
    return luck;
}

hf_status hf_round_luck(const hf_network *network, hf_styles *styles, hf_state *state, const uint8_t *actions,
                        int32_t count, uint64_t seed, double *luck) {
    hf_cache cache;
    hf_cache_init(&cache, network);
    skipped_places skipped = {{0}};
    memset(skipped.at, 1, state->skipped);
    /* Each event has its own stream, so that two games which differ in one move stay alike afterwards. */
    hf_rng rng = hf_rng_new(seed, 0);
    *luck = luck_of_deal(&cache, styles, state, &rng);
    for (int32_t i = 0; i < count; i++) {
        hf_state before = *state;
        if (hf_apply(state, actions[i]) != HF_OK) {
            return HF_ILLEGAL_ACTION;
        }
        hf_count_style(styles, &before, actions[i]);
        int seat = before.turn;
        int drawn = before.stock_size - state->stock_size;
        if (drawn) {
            rng = hf_rng_new(seed, HF_MAX_SEATS + before.stock_size);
            *luck += luck_of_draw(&cache, styles, &before, &skipped, actions[i], drawn, &rng);
        } else if (state->phase == HF_PHASE_OVER) {
            *luck += luck_of_unplayed_back_hands(&before, &skipped);
        } else if (before.backs[seat].size && !state->backs[seat].size) {
            rng = hf_rng_new(seed, 1 + seat);
            *luck += luck_of_back_hand(&cache, styles, &before, &skipped, state, &rng);
        }
        if (actions[i] == HF_TAKE) {
            hf_rotate_stock(skipped.at, state->stock_size, HF_ROTATED_BY_TAKE);
        }
    }
    return HF_OK;
}
