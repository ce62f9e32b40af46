/* The evaluator: a small network that values positions, and what is built on it. docs/evaluator.md describes
 * the method. These functions serve the Python package, and are not part of the public C API. */
#ifndef HANDFOOT_EVALUATOR_H
#define HANDFOOT_EVALUATOR_H

#include "evaluator_network.h"
#include "evaluator_styles.h"

enum { HF_END_OF_PLAN = 255 };

/* Write the value of the seat's position, for its team. The view may be from any moment of a round. */
hf_status hf_view_value(const hf_network *network, const hf_sampler *sampler, hf_value *value);

/* Write the legal actions of the view's seat, best first, with their values, and write how many there are. */
hf_status hf_rank_actions(const hf_network *network, const hf_sampler *sampler, uint8_t actions[HF_ACTIONS],
                          hf_value values[HF_ACTIONS], int32_t *count);

/* Play each plan in the same sampled rounds, and write its value in sample i to values[i * plan_count +
 * plan].
 *
 * A plan is a list of actions by the view's seat, followed by HF_END_OF_PLAN. After a plan, the evaluator's
 * player finishes the turn, and plays `turns` more turns of any seat. The value is the network's at the end
 * of the last of those, or the true one if the round ends. A sample depends only on the seed and its number.
 */
hf_status hf_price_plans(const hf_network *network, const hf_sampler *sampler, const uint8_t *plans,
                         int32_t plan_count, int32_t turns, uint64_t seed, uint64_t first_sample,
                         int32_t samples, hf_value *values);

/* Play a round's actions from its deal in `state`, and write how lucky team 0 was with the cards, in points.
 * The network is the one that sees every hand. Pass the same `styles` for each round of a game. */
hf_status hf_round_luck(const hf_network *network, hf_styles *styles, hf_state *state, const uint8_t *actions,
                        int32_t count, uint64_t seed, double *luck);

#endif
