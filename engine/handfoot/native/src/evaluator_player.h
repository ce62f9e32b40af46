/* The evaluator's quick player, which plays in training and in rollouts. */
#ifndef HANDFOOT_EVALUATOR_PLAYER_H
#define HANDFOOT_EVALUATOR_PLAYER_H

#include "evaluator_network.h"

/* Actions that one seat plays in a row, without seeing a hidden card in between. */
typedef struct {
    int count;
    hf_value value; /* after the last action; only hf_plan_turn sets it */
    uint8_t actions[HF_MAX_CARDS + 1];
} hf_plan;

/* Return the number that the player maximises. It is the chance of winning, plus a little for points, so that
 * the player still plays well once the game is all but decided. */
static inline float hf_utility(hf_value value) { return value.win + value.points * (1.0F / 12000); }

/* Return roughly what one unit of points adds to hf_utility in a close game. */
static inline float hf_utility_of_unit(int32_t unit) { return hf_utility((hf_value){(float)unit, 0.1F}); }

/* Return whether an action is `ask`, `yes` or `no`. The network knows nothing of these. */
static inline bool hf_is_talk(int action) { return action >= HF_ASK && action < HF_DISCARD; }

/* Return the value of the position just after a legal action of the seat in turn. */
hf_value hf_value_after(hf_cache *cache, const hf_position *position, int action);

/* Plan the turn up to its last action, or up to one that shows hidden cards. The plan starts with the legal
 * action `first`. After the draw, `first` may also be HF_NONE, which leaves the choice to the player. */
void hf_plan_turn(hf_cache *cache, const hf_state *state, int first, hf_plan *plan);

/* Return roughly how many more points a clean canasta is worth to the team in turn than a dirty one. */
int hf_gain_of_clean(const hf_state *state);

/* Return the answer to the partner's question: `no` if this seat can close the meld clean in its own turn. */
int hf_answer(const hf_state *state);

/* Write the player's next actions, in any phase of a round that is not over. It never asks. */
void hf_plan_next(hf_cache *cache, const hf_state *state, hf_plan *plan);

/* Apply a plan's actions. */
void hf_follow_plan(hf_state *state, const hf_plan *plan);

/* Finish the turn, play `turns` more, and return the value at the end of the last one for a team. */
hf_value hf_play_turns(hf_cache *cache, hf_state *state, int32_t turns, int team);

/* Return the true value of a finished round for a team. */
hf_value hf_final_value(const hf_network *network, const hf_state *state, int team);

#endif
