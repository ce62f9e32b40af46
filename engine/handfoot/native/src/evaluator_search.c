/* Ranking a view's legal actions, with a search to the end of the turn.
 *
 * Every action is judged by the position in which the quick player would then end the turn. A draw is judged
 * by the mean of that over the cards that it could bring, and so is the replacement of a red three.
 */
#include <string.h>

#include "evaluator.h"
#include "evaluator_draws.h"
#include "evaluator_player.h"

enum { SAMPLED_DRAWS = 32, SAMPLES_OUT_OF_TURN = 64 };

/* The share of a clean canasta's gain to give up for a chance of it. */
static const float WORTH_ASKING = 0.6F;
static const float TIE = 1e-6F; /* in utility; it covers the rounding of the network's sums */

static hf_value value_of_turn(hf_cache *cache, const hf_state *state, int first) {
    hf_plan plan;
    hf_plan_turn(cache, state, first, &plan);
    return plan.value;
}

/* The unseen cards that one sample takes from the stock: a chosen pair, and then others at random. */
typedef struct {
    const uint8_t *pair;
    uint8_t left[16];
    int size, taken;
} sampled_cards;

static uint8_t next_card(sampled_cards *cards, hf_rng *rng) {
    int card = 0;
    if (cards->taken < 2) {
        card = cards->pair[cards->taken];
    } else {
        for (int place = (int)hf_rng_below(rng, cards->size - cards->taken); place >= cards->left[card];) {
            place -= cards->left[card++];
        }
    }
    cards->taken++;
    cards->left[card]--;
    return card;
}

/* Play an action and the red threes that it forces, with sampled cards in place of those of the stock. The
 * hidden cards then no longer add up to whole decks, but the player does not look at them. */
static void play_with_cards(hf_state *state, int action, sampled_cards *cards, hf_rng *rng) {
    do {
        int drawn = action == HF_DRAW ? hf_min(state->stock_size, 2) : action == HF_RED;
        for (int i = 1; i <= drawn; i++) {
            state->stock[state->stock_size - i] = next_card(cards, rng);
        }
        hf_apply(state, action);
        action = hf_forced_action(state);
    } while (action == HF_RED);
}

/* Return whether an action brings cards from the stock before the seat has another choice. */
static bool brings_cards(const hf_state *state, int action) {
    bool must_replace = hf_replaces_red_threes(&state->rules, state->stock_size) &&
                        state->hands[state->turn].count[HF_RED_THREE];
    return action == HF_DRAW || must_replace;
}

static hf_value value_of_action(hf_cache *cache, const hf_state *state, int action) {
    if (!brings_cards(state, action)) {
        return value_of_turn(cache, state, action);
    }
    hf_position position;
    uint8_t pool[HF_MAX_CARDS];
    uint8_t pairs[SAMPLED_DRAWS][2];
    hf_rng rng = hf_rng_new(0, 0);
    hf_position_of(state, false, &position);
    hf_sample_draws(pool, hf_list_cards(position.unseen, pool), SAMPLED_DRAWS, &rng, pairs);
    hf_value sum = {0, 0};
    for (int i = 0; i < SAMPLED_DRAWS; i++) {
        hf_state after = *state;
        sampled_cards cards = {.pair = pairs[i], .size = position.unseen_size};
        memcpy(cards.left, position.unseen, sizeof cards.left);
        play_with_cards(&after, action, &cards, &rng);
        hf_value value = value_of_turn(cache, &after, HF_NONE);
        sum.points += value.points;
        sum.win += value.win;
    }
    return (hf_value){sum.points / SAMPLED_DRAWS, sum.win / SAMPLED_DRAWS};
}

/* The network only knows a seat's own turns, so play on to the end of its next one. */
static hf_status value_out_of_turn(hf_cache *cache, const hf_sampler *sampler, hf_value *value) {
    int turns = (sampler->seat - sampler->seen.turn) & (sampler->seen.rules.players - 1);
    hf_value sum = {0, 0};
    for (int i = 0; i < SAMPLES_OUT_OF_TURN; i++) {
        hf_rng rng = hf_rng_new(0, i);
        hf_state state;
        hf_status status = hf_sample(sampler, &rng, &state);
        if (status != HF_OK) {
            return status;
        }
        hf_value one = hf_play_turns(cache, &state, turns, sampler->seat & 1);
        sum.points += one.points;
        sum.win += one.win;
    }
    *value = (hf_value){sum.points / SAMPLES_OUT_OF_TURN, sum.win / SAMPLES_OUT_OF_TURN};
    return HF_OK;
}

hf_status hf_view_value(const hf_network *network, const hf_sampler *sampler, hf_value *value) {
    hf_cache cache;
    hf_cache_init(&cache, network);
    int phase = sampler->seen.phase;
    if (sampler->seat != sampler->seen.turn || phase == HF_PHASE_ANSWER || phase == HF_PHASE_OVER) {
        return value_out_of_turn(&cache, sampler, value);
    }
    hf_rng rng = hf_rng_new(0, 0);
    hf_state state;
    hf_status status = hf_sample(sampler, &rng, &state);
    if (status == HF_OK) {
        hf_plan plan;
        hf_plan_next(&cache, &state, &plan);
        *value = phase == HF_PHASE_PLAY ? plan.value : value_of_turn(&cache, &state, plan.actions[0]);
    }
    return status;
}

/* Insert an action into the lists of `*count` actions and values, at an index. */
static void insert(uint8_t *actions, hf_value *values, int32_t *count, int index, int action,
                   hf_value value) {
    for (int i = (*count)++; i > index; i--) {
        actions[i] = actions[i - 1];
        values[i] = values[i - 1];
    }
    actions[index] = action;
    values[index] = value;
}

static bool adds_wild(int action, int rank) {
    return action == HF_ADD_TWO + rank || action == HF_ADD_JOKER + rank;
}

/* Return whether to ask: when about to spoil a clean meld, and little is lost by leaving it to the partner.
 */
static bool wants_to_ask(const hf_state *state, int rank, const uint8_t *actions, const hf_value *values,
                         int count) {
    if (!adds_wild(actions[0], rank) || state->teams[state->turn & 1].wilds[rank] || state->stock_size <= 2) {
        return false;
    }
    for (int i = 1; i < count; i++) {
        if (actions[i] >= HF_DISCARD) {
            return values[0].points - values[i].points < WORTH_ASKING * (float)hf_gain_of_clean(state);
        }
    }
    return false;
}

/* A question plays no card, so it has the best action's value. It goes just before or after that action. */
static void insert_questions(const hf_state *state, uint8_t *actions, hf_value *values, int32_t *count) {
    int best = 0;
    for (int rank = 0; rank < HF_RANKS; rank++) {
        if (hf_contains(state->legal, HF_ASK + rank)) {
            bool asks = !best && wants_to_ask(state, rank, actions, values, *count);
            insert(actions, values, count, asks ? 0 : best + 1, HF_ASK + rank, values[0]);
            best += asks;
        }
    }
}

hf_status hf_rank_actions(const hf_network *network, const hf_sampler *sampler, uint8_t actions[HF_ACTIONS],
                          hf_value values[HF_ACTIONS], int32_t *count) {
    *count = 0;
    if (sampler->seat != hf_to_act(&sampler->seen) || sampler->seen.phase == HF_PHASE_OVER) {
        return HF_OK;
    }
    hf_cache cache;
    hf_cache_init(&cache, network);
    hf_rng rng = hf_rng_new(0, 0);
    hf_state state;
    hf_status status = hf_sample(sampler, &rng, &state);
    if (status != HF_OK) {
        return status;
    }
    if (state.phase == HF_PHASE_ANSWER) {
        /* The answer follows a convention between partners, which the values cannot show. */
        hf_value value = {0, 0};
        status = value_out_of_turn(&cache, sampler, &value);
        insert(actions, values, count, 0, hf_answer(&state), value);
        insert(actions, values, count, 1, HF_YES + HF_NO - actions[0], value);
        return status;
    }
    for (int action = 0; action < HF_ACTIONS; action++) {
        if (hf_contains(state.legal, action) && !hf_is_talk(action)) {
            hf_value value = value_of_action(&cache, &state, action);
            int index = 0;
            /* Lays that differ only in their order tie, apart from rounding. The earlier action then wins. */
            while (index < *count && hf_utility(values[index]) + TIE >= hf_utility(value)) {
                index++;
            }
            insert(actions, values, count, index, action, value);
        }
    }
    insert_questions(&state, actions, values, count);
    return HF_OK;
}
