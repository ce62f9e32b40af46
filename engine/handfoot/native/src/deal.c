/* The start of a round. */
#include <stddef.h>
#include <string.h>

#include "internal.h"

static int threshold_of(const hf_rules *rules, int32_t round, int32_t total) {
    if (rules->threshold_count) {
        return rules->thresholds[hf_min(round, rules->threshold_count - 1)];
    }
    return 60 + 30 * hf_min(hf_max(total, 0) / 2500, 3);
}

hf_status hf_start_round(hf_state *state, const hf_rules *rules, int32_t round, int32_t total0,
                         int32_t total1) {
    if (hf_check_rules(rules) != HF_OK) {
        return HF_BAD_RULES;
    }
    if (round < 0 || !hf_within(total0, -HF_MAX_TOTAL, HF_MAX_TOTAL) ||
        !hf_within(total1, -HF_MAX_TOTAL, HF_MAX_TOTAL)) {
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
        state->teams[team].threshold = threshold_of(&settings, round, state->teams[team].total);
        state->teams[team].cards_per_wild = hf_cards_per_wild(&settings);
    }
    return HF_OK;
}

/* Start the pile. Any stock that the settings allow is larger than the number of wilds and red threes. */
static void turn_upcard(hf_state *state) {
    while (!hf_may_be_upcard(state->stock[state->stock_size - 1 - state->skipped])) {
        state->skipped++;
    }
    hf_rotate_stock(state->stock, state->stock_size, state->skipped);
    state->pile_order[0] = state->stock[--state->stock_size];
    hf_add_card(&state->pile, state->pile_order[0]);
    state->legal = hf_find_legal(state);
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
    if (state->rules.upcard) {
        turn_upcard(state);
    }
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
