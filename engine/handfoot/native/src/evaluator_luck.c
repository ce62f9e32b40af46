/* The luck of a recorded round.
 *
 * At each chance event, luck is the value with the cards that came, minus the mean value over cards that
 * could have come. Those are taken from the pool: the cards that no seat had seen, the ones that came
 * included. To the players every order of the pool is equally likely, so luck has a mean of zero for any bots
 * and any network. That only holds while a value depends on nothing in the pool but its counts and the cards
 * of the event.
 */
#include <string.h>

#include "evaluator.h"
#include "evaluator_draws.h"

enum { SAMPLED_DEALS = 64, SAMPLED_DRAWS = 28, SAMPLED_BACK_HANDS = 32 };

typedef struct {
    int size;
    uint8_t cards[HF_MAX_CARDS]; /* sorted, so that their places do not affect the samples */
} card_pool;

static void list_pool(const hf_state *state, card_pool *pool) {
    hf_position position;
    hf_position_of(state, true, &position);
    pool->size = hf_list_cards(position.unseen, pool->cards);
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

/* Return the luck of the hands that the seats from `first` to `last` have just received from a pool. */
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

/* Return the luck of the draw that the seat in turn is about to make. */
static double luck_of_draw(hf_cache *cache, const hf_styles *styles, const hf_state *state, hf_rng *rng) {
    hf_position position;
    card_pool pool;
    uint8_t pairs[SAMPLED_DRAWS][2];
    int count = hf_min(state->stock_size, 2);
    hf_open_position_of(state, styles, &position);
    hf_position_apply(&position, HF_DRAW);
    hf_evaluate_and_keep(cache, &position);
    pool.size = hf_list_cards(position.unseen, pool.cards);
    hf_sample_draws(pool.cards, pool.size, SAMPLED_DRAWS, rng, pairs);
    double sum = 0;
    for (int i = 0; i < SAMPLED_DRAWS; i++) {
        sum += value_with(cache, position, pairs[i], count);
    }
    double actual = value_with(cache, position, &state->stock[state->stock_size - count], count);
    return for_team_0(state, actual - sum / SAMPLED_DRAWS);
}

/* Return the luck of the back hands that were never picked up, whose points count against their teams. */
static double luck_of_unplayed_back_hands(const hf_state *state) {
    hf_position position;
    hf_position_of(state, true, &position);
    double mean = (double)position.unseen_points / hf_max(position.unseen_size, 1);
    double luck = 0;
    for (int seat = 0; seat < state->rules.players; seat++) {
        double saved = mean * state->backs[seat].size - hf_points_of(&state->backs[seat]);
        luck += seat & 1 ? -saved : saved;
    }
    return luck;
}

hf_status hf_round_luck(const hf_network *network, hf_styles *styles, hf_state *state, const uint8_t *actions,
                        int32_t count, uint64_t seed, double *luck) {
    hf_cache cache;
    hf_cache_init(&cache, network);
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
        if (actions[i] == HF_DRAW) {
            rng = hf_rng_new(seed, HF_MAX_SEATS + before.stock_size);
            *luck += luck_of_draw(&cache, styles, &before, &rng);
        } else if (state->phase == HF_PHASE_OVER) {
            *luck += luck_of_unplayed_back_hands(&before);
        } else if (before.backs[seat].size && !state->backs[seat].size) {
            card_pool pool;
            list_pool(&before, &pool);
            rng = hf_rng_new(seed, 1 + seat);
            *luck += luck_of_hands(&cache, styles, state, &pool, seat, seat, SAMPLED_BACK_HANDS, &rng);
        }
    }
    return HF_OK;
}
