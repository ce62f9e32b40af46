/* Tracking the cards that seats are known to hold, for a bot that sees actions but has no hf_state. */
#include "internal.h"

/* Cards that leave a hand may have been known ones. */
static void forget(uint8_t known[16], int card, int count) { known[card] -= hf_min(known[card], count); }

static hf_status track_take(uint8_t known[16], const uint8_t *taken, int32_t size) {
    if (size < 1) {
        return HF_BAD_ARGUMENT;
    }
    for (int32_t i = 0; i < size; i++) {
        if (taken[i] >= HF_KINDS) {
            return HF_BAD_ARGUMENT;
        }
    }
    forget(known, taken[size - 1], 2);
    for (int32_t i = 0; i < size - 1; i++) {
        known[taken[i]]++;
    }
    return HF_OK;
}

hf_status hf_track_known(uint8_t known[HF_MAX_SEATS][16], int seat, int action, const uint8_t *taken,
                         int32_t taken_size) {
    if (seat < 0 || seat >= HF_MAX_SEATS || action < 0 || action >= HF_ACTIONS) {
        return HF_BAD_ARGUMENT;
    }
    if (action == HF_TAKE) {
        return track_take(known[seat], taken, taken_size);
    }
    if (action >= HF_DISCARD) {
        forget(known[seat], action - HF_DISCARD, 1);
    } else if (action == HF_RED) {
        forget(known[seat], HF_RED_THREE, 1);
    } else if (action >= HF_MELD && action < HF_RED) {
        hf_lay_cards cards = hf_cards_of_lay((action - HF_MELD) / HF_RANKS);
        forget(known[seat], (action - HF_MELD) % HF_RANKS, cards.naturals);
        forget(known[seat], HF_TWO, cards.twos);
        forget(known[seat], HF_JOKER, cards.jokers);
    }
    return HF_OK;
}
