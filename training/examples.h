/* The training examples that the C programs here write, and that examples.py reads. */
#ifndef HANDFOOT_EXAMPLES_H
#define HANDFOOT_EXAMPLES_H

#include "evaluator_network.h"

typedef struct {
    uint8_t ranks[HF_RANKS][HF_RANK_INPUTS];
    uint8_t settings[HF_SETTING_INPUTS];
    uint8_t context[HF_CONTEXT_INPUTS];
    uint8_t general[HF_GENERAL_INPUTS];
    hf_baseline baseline;
    float unit;
    float lead;         /* in the game, before this round */
    float rounds_left;  /* after this one */
    float round_margin; /* how the round ended; only its size matters */
    hf_value target;
} example;

/* Space for examples, and what happened in the games that filled it. */
typedef struct {
    example *examples;
    int32_t capacity, count;
    int32_t rounds;
} example_buffer;

/* Python calls these two. Each plays whole games until the buffer is full. */
void fill_by_self_play(const hf_network *network, uint64_t seed, uint64_t stream, float lambda,
                       float exploration, example_buffer *buffer);
void fill_by_mixed_play(const hf_network *network, const hf_network *player, uint64_t seed, uint64_t stream,
                        example_buffer *buffer);

/* Add an example without its target, and return it. Return NULL if the buffer is full. */
example *add_example(example_buffer *buffer, const hf_position *position);

/* Count a finished round, whose examples start at `first`. */
void finish_round(example_buffer *buffer, int32_t first, const hf_state *state);

/* Return a number from 0 up to 1. */
static inline float uniform(hf_rng *rng) { return (float)hf_rng_below(rng, 1 << 24) / (1 << 24); }

/* Return the value that lies the given share of the way from `a` to `b`. */
static inline hf_value blend(hf_value a, hf_value b, float share) {
    return (hf_value){a.points + share * (b.points - a.points), a.win + share * (b.win - a.win)};
}

#endif
