/* The evaluator's network, which maps a position to the round's margin and the chance of winning the game.
 *
 * The eleven natural ranks share one layer, and their units are added up. That sum and the other inputs feed
 * two more layers. A small separate layer tells from the settings how much later rounds can change the lead.
 * training/network.py is the same network in JAX.
 */
#ifndef HANDFOOT_EVALUATOR_NETWORK_H
#define HANDFOOT_EVALUATOR_NETWORK_H

#include "evaluator_inputs.h"

enum { HF_RANK_UNITS = 64, HF_FIRST_UNITS = 128, HF_SECOND_UNITS = 32, HF_ROUND_UNITS = 32, HF_OUTPUTS = 2 };

/* A weights file holds these numbers in this order, as little-endian 32-bit floats. */
typedef struct {
    float rank_from_settings[HF_SETTING_INPUTS][HF_RANK_UNITS];
    float rank_from_context[HF_CONTEXT_INPUTS][HF_RANK_UNITS];
    float rank_from_rank[HF_RANK_INPUTS][HF_RANK_UNITS];
    float rank_bias[HF_RANK_UNITS];
    float first_from_settings[HF_SETTING_INPUTS][HF_FIRST_UNITS];
    float first_from_context[HF_CONTEXT_INPUTS][HF_FIRST_UNITS];
    float first_from_general[HF_GENERAL_INPUTS][HF_FIRST_UNITS];
    float first_from_ranks[HF_RANK_UNITS][HF_FIRST_UNITS];
    float first_bias[HF_FIRST_UNITS];
    float second_from_first[HF_FIRST_UNITS][HF_SECOND_UNITS];
    float second_bias[HF_SECOND_UNITS];
    float output_weights[HF_OUTPUTS][HF_FIRST_UNITS + HF_SECOND_UNITS];
    float round_from_settings[HF_SETTING_INPUTS][HF_ROUND_UNITS];
    float round_bias[HF_ROUND_UNITS];
    float deviation_weights[HF_ROUND_UNITS]; /* for the standard deviation of a whole round's margin */
    float deviation_bias;
    float output_bias[HF_OUTPUTS];
} hf_weights;

typedef struct {
    hf_weights weights;
    int32_t use_avx2; /* set it to hf_has_avx2(), or to 0; the results are the same to the last bit */
} hf_network;

/* Both figures are for the team of the position's seat. */
typedef struct {
    float points; /* the expected margin of this round */
    float win;    /* the chance of winning the game, with a draw as half */
} hf_value;

/* The network's sums for one position. Positions that differ from it by an action or two are then evaluated
 * from the differences alone, which is several times faster. */
typedef struct {
    const hf_network *network;
    bool is_filled;
    int share;
    hf_position position;
    uint8_t general[HF_GENERAL_INPUTS];
    float round_variance;
    float rank_of_settings[HF_RANK_UNITS], first_of_settings[HF_FIRST_UNITS];
    float rank_start[HF_RANK_UNITS];
    float rank_units[HF_RANKS][HF_RANK_UNITS];
    float first[HF_FIRST_UNITS];
} hf_cache;

/* Return whether this processor and its operating system support AVX2. */
bool hf_has_avx2(void);

/* Return the size of hf_network in bytes, so that a binding can check its own idea of it. */
int32_t hf_network_size(void);

/* Start an empty cache. */
void hf_cache_init(hf_cache *cache, const hf_network *network);

/* Evaluate a position, and keep its sums in the cache. */
hf_value hf_evaluate_and_keep(hf_cache *cache, const hf_position *position);

/* Evaluate a position. The cache changes only if it is empty or holds another context. */
hf_value hf_evaluate(hf_cache *cache, const hf_position *position);

/* Return the variance of a whole round's margin under some rules. */
float hf_round_variance(const hf_network *network, const hf_rules *rules);

/* Return the chance of winning with this lead in the game, when a round has ended and `rounds_left` remain.
 */
float hf_win_between_rounds(const hf_network *network, const hf_rules *rules, int rounds_left, double lead);

#endif
