/* Random numbers, shuffling and random play. */
#include "internal.h"

hf_rng hf_rng_new(uint64_t seed, uint64_t stream) {
    hf_rng rng = {seed};
    rng.state = hf_mix(hf_random_bits(&rng) ^ stream);
    return rng;
}

uint64_t hf_rng_next(hf_rng *rng) { return hf_random_bits(rng); }

uint32_t hf_rng_below(hf_rng *rng, uint32_t limit) { return hf_scale(hf_random_bits(rng) >> 32, limit); }

/* This is the inside-out form of the Fisher-Yates shuffle. Each 64 random bits place two cards. */
void hf_shuffle(uint8_t *to, const uint8_t *from, int size, hf_rng *rng) {
    hf_rng local = *rng;
    uint64_t bits = 0;
    for (int i = 0; i < size; i++) {
        bits = i % 2 ? bits >> 32 : hf_random_bits(&local);
        uint32_t place = hf_scale((uint32_t)bits, i + 1);
        to[i] = from[i];
        to[i] = to[place];
        to[place] = from[i];
    }
    *rng = local;
}

static const uint64_t EACH_BYTE = 0x0101010101010101U;

/* Return, in each byte, how many bits are set in that byte and the bytes below it. */
static uint64_t running_counts(uint64_t bits) {
    bits -= bits >> 1 & 0x55 * EACH_BYTE;
    bits = (bits & 0x33 * EACH_BYTE) + (bits >> 2 & 0x33 * EACH_BYTE);
    return ((bits + (bits >> 4)) & 0x0F * EACH_BYTE) * EACH_BYTE;
}

/* Return how many bytes of `counts` are at most `limit`. All these numbers are below 128. */
static int bytes_at_most(uint64_t counts, uint64_t limit) {
    return (int)(((((limit | 0x80) * EACH_BYTE - counts) >> 7) & EACH_BYTE) * EACH_BYTE >> 56);
}

/* Return the position of the set bit that has `n` set bits below it. A loop over the bits would be simpler,
 * but the processor could not predict its length, and random play would be much slower. */
static int nth_bit(uint64_t bits, uint64_t counts, uint64_t n) {
    int shift = 8 * bytes_at_most(counts, n);
    uint64_t one_bit_per_byte = (bits >> shift & 0xFF) * EACH_BYTE & 0x8040201008040201U;
    uint64_t flags = (one_bit_per_byte + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE;
    return shift + bytes_at_most(flags * EACH_BYTE, n - (counts << 8 >> shift & 0xFF));
}

int hf_random_action(const hf_state *state, hf_rng *rng) {
    hf_action_set legal = state->legal;
    if (legal.low <= 1U << HF_DRAW && !legal.high) {
        return legal.low ? HF_DRAW : HF_NONE;
    }
    uint64_t low_counts = running_counts(legal.low);
    uint64_t high_counts = running_counts(legal.high);
    uint64_t in_low = low_counts >> 56;
    uint64_t n = hf_rng_below(rng, in_low + (high_counts >> 56));
    return n < in_low ? nth_bit(legal.low, low_counts, n) : 64 + nth_bit(legal.high, high_counts, n - in_low);
}
