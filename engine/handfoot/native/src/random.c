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

int hf_random_action(const hf_state *state, hf_rng *rng) {
    uint8_t actions[HF_ACTIONS];
    int count = hf_legal_actions(state, actions);
    return count ? actions[hf_rng_below(rng, count)] : HF_NONE;
}
