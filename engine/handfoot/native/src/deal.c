/* The settings, and the start of a round. */
#include <stddef.h>
#include <string.h>

#include "internal.h"

enum { SMALLEST_STOCK = 20 };

static bool within(int32_t value, int32_t least, int32_t most) { return value >= least && value <= most; }

hf_rules hf_partners(void) {
    return (hf_rules){.players = 4, .decks = 4, .hand_size = 13, .rounds = 3, .out_bonus = 100};
}

hf_status hf_check_rules(const hf_rules *rules) {
    bool allowed = (rules->players == 2 || rules->players == 4) && within(rules->decks, 2, 10) &&
                   within(rules->hand_size, 5, 20) && within(rules->rounds, 1, 20) &&
                   within(rules->out_bonus, 0, 10000) && within(rules->out_clean, 0, 5) &&
                   within(rules->out_dirty, 0, 5) &&
                   HF_DECK_SIZE * rules->decks - 2 * rules->players * rules->hand_size >= SMALLEST_STOCK;
    return allowed ? HF_OK : HF_BAD_RULES;
}

hf_status hf_start_round(hf_state *state, const hf_rules *rules, int32_t round, int32_t total0,
                         int32_t total1) {
    if (hf_check_rules(rules) != HF_OK) {
        return HF_BAD_RULES;
    }
    if (round < 0 || !within(total0, -HF_MAX_TOTAL, HF_MAX_TOTAL) ||
        !within(total1, -HF_MAX_TOTAL, HF_MAX_TOTAL)) {
        return HF_BAD_ROUND;
    }
    hf_rules settings = *rules; /* `rules` may point into `state` */
    memset(state, 0, sizeof *state);
    state->rules = settings;
    state->round = round;
    state->turn = round % settings.players;
    state->phase = HF_PHASE_DRAW;
    state->question = state->went_out = HF_NONE;
    state->legal.low = 1U << HF_DRAW;
    state->teams[0].total = total0;
    state->teams[1].total = total1;
    for (int team = 0; team < 2; team++) {
        state->teams[team].threshold = 60 + 30 * hf_min(hf_max(state->teams[team].total, 0) / 2500, 3);
    }
    return HF_OK;
}

static void deal_cards(hf_state *state, const uint8_t *deck) {
    int hand_size = state->rules.hand_size;
    for (int seat = 0; seat < state->rules.players; seat++) {
        hf_add_list(&state->hands[seat], deck, hand_size);
        deck += hand_size;
        hf_add_list(&state->backs[seat], deck, hand_size);
        deck += hand_size;
    }
    int size = HF_DECK_SIZE * state->rules.decks - 2 * state->rules.players * hand_size;
    for (int i = 0; i < size; i++) {
        state->stock[size - 1 - i] = deck[i];
    }
    state->stock_size = size;
}

static bool is_whole(const uint8_t *deck, int32_t size, int decks) {
    int counts[HF_KINDS] = {0};
    if (size != HF_DECK_SIZE * decks) {
        return false;
    }
    for (int i = 0; i < size; i++) {
        if (deck[i] >= HF_KINDS || ++counts[deck[i]] > decks * hf_copies_in_a_deck(deck[i])) {
            return false;
        }
    }
    return true;
}

hf_status hf_deal(hf_state *state, const hf_rules *rules, const uint8_t *deck, int32_t size, int32_t round,
                  int32_t total0, int32_t total1) {
    if (hf_check_rules(rules) == HF_OK && !is_whole(deck, size, rules->decks)) {
        return HF_BAD_DECK;
    }
    hf_status status = hf_start_round(state, rules, round, total0, total1);
    if (status == HF_OK) {
        deal_cards(state, deck);
    }
    return status;
}

hf_status hf_deal_shuffled(hf_state *state, const hf_rules *rules, hf_rng *rng, int32_t round, int32_t total0,
                           int32_t total1) {
    hf_status status = hf_start_round(state, rules, round, total0, total1);
    if (status != HF_OK) {
        return status;
    }
    uint8_t sorted[HF_MAX_CARDS];
    uint8_t deck[HF_MAX_CARDS];
    int size = 0;
    for (int card = 0; card < HF_KINDS; card++) {
        int copies = state->rules.decks * hf_copies_in_a_deck(card);
        memset(sorted + size, card, copies);
        size += copies;
    }
    hf_shuffle(deck, sorted, size, rng);
    deal_cards(state, deck);
    return HF_OK;
}
