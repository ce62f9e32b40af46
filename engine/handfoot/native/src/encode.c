/* A seat's view as the numbers that handfoot_rl.encode gives. Both divide in single precision, so the two
 * agree to the last bit. */
#include <string.h>

#include "internal.h"

static float *put(float *out, int32_t value, float unit) {
    *out = (float)value / unit;
    return out + 1;
}

/* Write `size` counts. This writes 16 numbers, which is quicker; the next field overwrites the extra ones. */
static inline float *put_counts(float *restrict out, const uint8_t counts[restrict 16], int size,
                                float unit) {
    for (int i = 0; i < 16; i++) {
        out[i] = (float)counts[i] / unit;
    }
    return out + size;
}

/* Set the entries of a mask's bits. The entries are zero beforehand. */
static float *put_marks(float *out, unsigned mask, int size) {
    for (; mask; mask &= mask - 1) {
        out[hf_lowest(mask)] = 1;
    }
    return out + size;
}

static float *put_team(float *out, const hf_state *state, int side) {
    const hf_team *team = &state->teams[side];
    uint8_t naturals[16];
    for (int rank = 0; rank < 16; rank++) {
        naturals[rank] = team->size[rank] - team->wilds[rank];
    }
    out = put_counts(out, naturals, HF_RANKS, 7);
    out = put_counts(out, team->wilds, HF_RANKS, 3);
    out = put(out, team->clean, 5);
    out = put(out, team->dirty, 5);
    out = put(out, team->red_threes, 5);
    out = put(out, team->opened, 1);
    out = put(out, hf_max(team->threshold - team->points, 0), 150);
    out = put(out, hf_table_score(state, side), 5000);
    return put(out, team->total, 5000);
}

static float *put_cards(float *out, const hf_state *state, int seat) {
    static const uint8_t IN_A_DECK[16] = {4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 2, 2, 2, 0};
    const uint8_t *hand = state->hands[seat].count;
    uint8_t unseen[16];
    for (int card = 0; card < 16; card++) {
        unseen[card] = state->rules.decks * IN_A_DECK[card] - hand[card] - state->due.count[card] -
                       state->pile.count[card] - state->teams[0].melded[card] - state->teams[1].melded[card];
    }
    out = put_counts(out, hand, HF_KINDS, 4);
    out = put_counts(out, state->due.count, HF_KINDS, 4);
    out = put_counts(out, state->pile.count, HF_KINDS, 4);
    out = put_marks(out, state->pile.size ? 1U << state->pile_order[state->pile.size - 1] : 0, HF_KINDS);
    return put_counts(out, unseen, HF_KINDS, 16);
}

/* Write the sizes of the hands, the back hands and whose turn it is, starting from the seat itself. */
static float *put_seats(float *out, const hf_state *state, int seat) {
    for (int i = 0; i < state->rules.players; i++) {
        int other = (seat + i) & (state->rules.players - 1);
        put(out + i, state->hands[other].size, 13);
        put(out + HF_MAX_SEATS + i, state->backs[other].size > 0, 1);
        put(out + HF_MAX_SEATS + HF_MAX_SEATS + i, other == state->turn, 1);
    }
    return out + HF_MAX_SEATS + HF_MAX_SEATS + HF_MAX_SEATS;
}

/* Write a byte for each of the lowest `size` bits, four at a time. `size` is a multiple of four. */
static void put_bits(int8_t *out, uint64_t bits, int size) {
    static const int8_t BYTES[16][4] = {{0, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0},
                                        {0, 0, 1, 0}, {1, 0, 1, 0}, {0, 1, 1, 0}, {1, 1, 1, 0},
                                        {0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {1, 1, 0, 1},
                                        {0, 0, 1, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}, {1, 1, 1, 1}};
    for (int i = 0; i < size; i += 4) {
        memcpy(out + i, BYTES[bits >> i & 15], 4);
    }
}

hf_status hf_encode(const hf_state *state, int seat, float observation[HF_OBSERVATION_SIZE],
                    int8_t mask[HF_ACTIONS]) {
    const hf_rules *rules = &state->rules;
    if (seat < 0 || seat >= rules->players) {
        return HF_BAD_SEAT;
    }
    memset(observation, 0, HF_OBSERVATION_SIZE * sizeof *observation);
    float *out = put_cards(observation, state, seat);
    out = put_team(out, state, seat & 1);
    out = put_team(out, state, ~seat & 1);
    out = put_seats(out, state, seat);
    out = put_marks(out, 1U << state->phase & ~(1U << HF_PHASE_OVER), HF_PHASE_OVER);
    out = put_marks(out, state->question == HF_NONE ? 0 : 1U << state->question, HF_RANKS);
    out = put_marks(out, state->asked, HF_RANKS);
    out = put_marks(out, state->refused, HF_RANKS);
    out = put(out, state->stock_size, 100);
    out = put(out, rules->rounds - 1 - state->round, 2);
    out = put(out, rules->players, HF_MAX_SEATS);
    out = put(out, rules->out_bonus, 500);
    out = put(out, rules->out_clean, 5);
    put(out, rules->out_dirty, 5);

    hf_action_set legal = seat == hf_to_act(state) ? state->legal : (hf_action_set){0, 0};
    put_bits(mask, legal.low, 64);
    put_bits(mask + 64, legal.high, 32);
    mask[HF_ACTIONS - 1] = (int8_t)hf_contains(legal, HF_ACTIONS - 1);
    return HF_OK;
}
