/* Sampling the cards that a draw could bring. */
#ifndef HANDFOOT_EVALUATOR_DRAWS_H
#define HANDFOOT_EVALUATOR_DRAWS_H

#include "internal.h"

/* Write the cards that an array of counts stands for, in order, and return how many there are. */
static inline int hf_list_cards(const uint8_t counts[16], uint8_t cards[HF_MAX_CARDS]) {
    int size = 0;
    for (int card = 0; card < HF_KINDS; card++) {
        for (int copy = 0; copy < counts[card]; copy++) {
            cards[size++] = card;
        }
    }
    return size;
}

/* Write `count` pairs of cards from a sorted pool, for a count below 256. With a pool of one card, only the
 * first of each pair is meaningful.
 *
 * This is a Latin hypercube sample: the first cards are evenly spaced over the pool from a random start, so
 * are the second cards, and the two are matched at random. The mean of any function over the pairs is an
 * unbiased estimate of its mean over all draws, and has far less noise than with independent pairs. */
static inline void hf_sample_draws(const uint8_t *pool, int size, int count, hf_rng *rng,
                                   uint8_t (*pairs)[2]) {
    uint8_t in_order[256];
    uint8_t shuffled[256];
    for (int i = 0; i < count; i++) {
        in_order[i] = i;
    }
    hf_shuffle(shuffled, in_order, count, rng);
    int first_start = (int)hf_rng_below(rng, size);
    int second_start = size > 1 ? (int)hf_rng_below(rng, size - 1) : 0;
    for (int i = 0; i < count; i++) {
        int first = (i * size + first_start) / count;
        int second = (shuffled[i] * (size - 1) + second_start) / count;
        pairs[i][0] = pool[first];
        pairs[i][1] = pool[second + (size > 1 && second >= first)];
    }
}

#endif
