/* The presets, and the settings that are allowed. */
#include "internal.h"

enum { SMALLEST_STOCK = 20 };

hf_rules hf_partners(void) {
    return (hf_rules){.players = 4,
                      .decks = 4,
                      .hand_size = 13,
                      .rounds = 3,
                      .out_bonus = 100,
                      .asking = 1,
                      .red_three_points = 100,
                      .black_three_points = 5,
                      .clean_bonus = 500,
                      .dirty_bonus = 300};
}

hf_rules hf_family(void) {
    return (hf_rules){.players = 4,
                      .decks = 5,
                      .hand_size = 11,
                      .rounds = 4,
                      .out_bonus = 100,
                      .out_clean = 1,
                      .out_dirty = 1,
                      .take_cards = 7,
                      .upcard = 1,
                      .final_discard = 1,
                      .red_threes = HF_RED_THREES_LAY,
                      .red_three_points = 100,
                      .black_three_points = 5,
                      .clean_bonus = 500,
                      .dirty_bonus = 300,
                      .threshold_count = 4,
                      .thresholds = {50, 90, 120, 150}};
}

static bool deal_is_allowed(const hf_rules *rules) {
    return (rules->players == 2 || rules->players == 4) && hf_within(rules->decks, 2, 10) &&
           hf_within(rules->hand_size, 5, 20) && hf_within(rules->rounds, 1, 20) &&
           hf_within(rules->upcard, 0, 1) &&
           HF_DECK_SIZE * rules->decks - 2 * rules->players * rules->hand_size >= SMALLEST_STOCK;
}

static bool play_is_allowed(const hf_rules *rules) {
    return hf_within(rules->out_clean, 0, 5) && hf_within(rules->out_dirty, 0, 5) &&
           hf_within(rules->take_cards, 0, HF_MAX_TAKE_CARDS) && hf_within(rules->final_discard, 0, 1) &&
           hf_within(rules->asking, 0, 1) &&
           hf_within(rules->red_threes, HF_RED_THREES_PLACE, HF_RED_THREES_DEAD) &&
           hf_within(rules->wilds, HF_WILDS_FEWER, HF_WILDS_HALF);
}

static bool points_are_allowed(const hf_rules *rules) {
    return hf_within(rules->out_bonus, 0, 10000) && hf_within(rules->clean_bonus, 0, 10000) &&
           hf_within(rules->dirty_bonus, 0, 10000) && hf_within(rules->red_three_points, 0, 1000) &&
           hf_within(rules->black_three_points, 0, 1000);
}

static bool thresholds_are_allowed(const hf_rules *rules) {
    bool allowed = hf_within(rules->threshold_count, 0, HF_MAX_THRESHOLDS);
    for (int round = 0; allowed && round < rules->threshold_count; round++) {
        allowed = hf_within(rules->thresholds[round], 15, HF_HIGHEST_THRESHOLD);
    }
    return allowed;
}

hf_status hf_check_rules(const hf_rules *rules) {
    bool allowed = deal_is_allowed(rules) && play_is_allowed(rules) && points_are_allowed(rules) &&
                   thresholds_are_allowed(rules);
    return allowed ? HF_OK : HF_BAD_RULES;
}
