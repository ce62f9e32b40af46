/* The evaluator's player without search: it tries each legal action, and picks the one that looks best. */
#ifndef HANDFOOT_EVALUATOR_PLAYER_H
#define HANDFOOT_EVALUATOR_PLAYER_H

#include "evaluator_network.h"

/* Actions, each with the value of the position just after it. */
typedef struct {
    int count;
    int best; /* an index into the arrays */
    uint8_t actions[HF_ACTIONS];
    hf_value values[HF_ACTIONS];
} hf_choices;

/* Return the number that the player maximises. It is the chance of winning, plus a little for points, so that
 * the player still plays well once the game is all but decided. */
static inline float hf_utility(hf_value value) { return value.win + value.points * (1.0F / 12000); }

/* Evaluate the legal actions that can be best. `position` is that of `state`, whose seat in turn is to act.
 */
void hf_list_choices(hf_cache *cache, const hf_state *state, const hf_position *position,
                     hf_choices *choices);

/* Return the answer to the partner's question: `no` if this seat can close the meld clean in its own turn. */
int hf_answer(const hf_state *state);

/* Return the player's action, in a round that is not over. It never asks. */
int hf_player_action(hf_cache *cache, const hf_state *state);

/* Play `action` and the rest of the turn, up to the last action or to one that would show hidden cards. That
 * action is not applied. Return the value after it. HF_NONE stands for the player's own choice. */
hf_value hf_finish_turn(hf_cache *cache, hf_state *state, int action);

/* Finish the turn, play `turns` more, and return the value at the end of the last one for a team. */
hf_value hf_play_turns(hf_cache *cache, hf_state *state, int32_t turns, int team);

/* Return the true value of a finished round for a team. */
hf_value hf_final_value(const hf_network *network, const hf_state *state, int team);

#endif
