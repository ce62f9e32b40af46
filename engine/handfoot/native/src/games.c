/* Whole games, many at once, for training. */
#include <stddef.h>

#include "internal.h"

/* Play forced actions and the opponent's actions, until the caller has a choice or the round is over. */
static void play_until_choice(hf_game *game, const hf_evaluator *evaluator) {
    hf_state *state = &game->state;
    while (state->phase != HF_PHASE_OVER) {
        int forced = hf_forced_action(state);
        if (forced != HF_NONE) {
            hf_apply(state, forced);
        } else if (game->opponent == HF_OPPONENT_EXPERT && state->turn & 1) {
            hf_apply(state, hf_expert_action(evaluator, state));
        } else if (game->opponent != HF_NONE && state->turn & 1) {
            hf_apply(state, hf_policy_action(state, game->opponent, &game->choices));
        } else {
            return;
        }
    }
}

static void show(const hf_game *game, size_t row, const hf_games_output *output) {
    int seat = hf_to_act(&game->state);
    output->seats[row] = seat;
    hf_encode(&game->state, seat, output->observations + row * HF_OBSERVATION_SIZE,
              output->masks + row * HF_ACTIONS);
}

hf_status hf_games_reset(hf_game *games, int32_t count, const hf_rules *rules, int opponent,
                         const hf_evaluator *evaluator, uint64_t seed, const hf_games_output *output) {
    if (opponent < HF_NONE || opponent > HF_OPPONENT_EXPERT ||
        (opponent == HF_OPPONENT_EXPERT && !evaluator)) {
        return HF_BAD_ARGUMENT;
    }
    for (int32_t row = 0; row < count; row++) {
        hf_game *game = &games[row];
        game->deals = hf_rng_new(seed, 2 * (uint64_t)row);
        game->choices = hf_rng_new(seed, 2 * (uint64_t)row + 1);
        game->opponent = opponent;
        hf_status status = hf_deal_shuffled(&game->state, rules, &game->deals, 0, 0, 0);
        if (status != HF_OK) {
            return status;
        }
        play_until_choice(game, evaluator);
        show(game, row, output);
    }
    return HF_OK;
}

/* Score a round that is over, and deal the next round or the next game. `seat` is the one that acted. */
static void finish_round(hf_game *game, int seat, size_t row, const hf_games_output *output) {
    hf_state *state = &game->state;
    int32_t scores[2] = {hf_score(state, 0), hf_score(state, 1)};
    int32_t totals[2] = {state->teams[0].total + scores[0], state->teams[1].total + scores[1]};
    output->margins[row] += scores[seat & 1] - scores[~seat & 1];
    if (state->round + 1 < state->rules.rounds) {
        hf_deal_shuffled(state, &state->rules, &game->deals, state->round + 1, totals[0], totals[1]);
        return;
    }
    int8_t no_actions[HF_ACTIONS];
    hf_encode(state, seat, output->final_observations + row * HF_OBSERVATION_SIZE, no_actions);
    output->ended[row] = 1;
    output->totals[2 * row] = totals[0];
    output->totals[2 * row + 1] = totals[1];
    hf_deal_shuffled(state, &state->rules, &game->deals, 0, 0, 0);
}

/* Ask for a game's memory before it is needed. A thousand games do not fit in the processor's nearer caches.
 */
static void prefetch(const hf_game *game, size_t row, const hf_games_output *output) {
    enum { CACHE_LINE = 64 };
    const hf_state *state = &game->state;
    for (size_t offset = 0; offset <= offsetof(hf_state, pile_order); offset += CACHE_LINE) {
        __builtin_prefetch((const char *)state + offset, 1);
    }
    __builtin_prefetch(state->stock + state->stock_size, 0);
    __builtin_prefetch(&game->opponent, 0);
    const float *observation = output->observations + row * HF_OBSERVATION_SIZE;
    for (size_t i = 0; i < HF_OBSERVATION_SIZE; i += CACHE_LINE / sizeof *observation) {
        __builtin_prefetch(observation + i, 1);
    }
}

int32_t hf_games_step(hf_game *games, int32_t count, const int32_t *actions, const hf_evaluator *evaluator,
                      const hf_games_output *output) {
    for (int32_t row = 0; row < count; row++) {
        if (!hf_is_legal(&games[row].state, actions[row])) {
            return row;
        }
    }
    for (int32_t row = 0; row < count; row++) {
        hf_game *game = &games[row];
        if (row + 2 < count) {
            prefetch(game + 2, row + 2, output);
        }
        int seat = hf_to_act(&game->state);
        output->margins[row] = 0;
        output->ended[row] = 0;
        hf_apply(&game->state, actions[row]);
        play_until_choice(game, evaluator);
        while (game->state.phase == HF_PHASE_OVER) { /* an opponent can finish a round in its first turn */
            finish_round(game, seat, row, output);
            play_until_choice(game, evaluator);
        }
        show(game, row, output);
    }
    return HF_NONE;
}
