/* Choosing the rules of training games.
 *
 * Random settings start from a preset, and change some or all of its settings. Most changes stay in the range
 * that families use, and the others cover all that is allowed.
 */
#include "random_rules.h"

#include "examples.h"

static const float PRESET_SHARE = 0.72F; /* of the games; those under random settings are longer */

/* The network only sees whether a round is the last, so longer games would teach it nothing more. */
enum { MOST_ROUNDS = 4 };

typedef struct {
    hf_rng *rng;
    float changed; /* the chance that a setting changes */
    float unusual; /* the chance that a change comes from the whole allowed range */
} variation;

static int32_t between(hf_rng *rng, int least, int most) {
    return least + (int32_t)hf_rng_below(rng, most - least + 1);
}

static void vary(variation by, int32_t *setting, int least, int usual_least, int usual_most, int most) {
    if (uniform(by.rng) < by.changed) {
        bool is_unusual = uniform(by.rng) < by.unusual;
        *setting = is_unusual ? between(by.rng, least, most) : between(by.rng, usual_least, usual_most);
    }
}

static void vary_choice(variation by, int32_t *setting, int choices) {
    vary(by, setting, 0, 0, choices - 1, choices - 1);
}

static hf_rules preset(bool is_family, bool is_duel) {
    hf_rules rules = is_family ? hf_family() : hf_partners();
    if (is_duel) {
        rules.players = 2;
        rules.decks = 3;
    }
    return rules;
}

static hf_rules vary_rules(variation by, hf_rules rules) {
    rules.rounds = between(by.rng, 1, MOST_ROUNDS);
    vary(by, &rules.decks, 2, rules.players / 2 + 1, rules.players + 2, 10);
    vary(by, &rules.hand_size, 5, 9, 15, 20);
    vary(by, &rules.out_bonus, 0, 0, 500, 10000);
    vary(by, &rules.out_clean, 0, 0, 3, 5);
    vary(by, &rules.out_dirty, 0, 0, 3, 5);
    vary(by, &rules.red_three_points, 0, 0, 500, 1000);
    vary(by, &rules.black_three_points, 0, 0, 100, 1000);
    vary(by, &rules.clean_bonus, 0, 200, 1000, 10000);
    vary(by, &rules.dirty_bonus, 0, 0, 500, 10000);
    vary(by, &rules.take_cards, 0, 0, 8, HF_MAX_TAKE_CARDS);
    vary_choice(by, &rules.upcard, 2);
    vary_choice(by, &rules.final_discard, 2);
    vary_choice(by, &rules.red_threes, 3);
    vary_choice(by, &rules.wilds, 2);
    if (uniform(by.rng) < by.changed) {
        by.changed = 1;
        rules.threshold_count = between(by.rng, 0, MOST_ROUNDS);
        for (int round = 0; round < rules.threshold_count; round++) {
            vary(by, &rules.thresholds[round], 15, 30, 180, 300);
        }
    }
    return rules;
}

hf_rules choose_rules(hf_rng *rng) {
    if (uniform(rng) < PRESET_SHARE) {
        bool is_family = uniform(rng) < 0.3F;
        return preset(is_family, uniform(rng) < 0.25F);
    }
    for (;;) {
        bool is_family = hf_rng_below(rng, 2);
        hf_rules start = preset(is_family, uniform(rng) < 0.4F);
        variation by = {rng, 1, 1};
        if (uniform(rng) < 0.8F) {
            by.changed = 0.1F + 0.9F * uniform(rng);
            by.unusual = 0.5F * uniform(rng);
        }
        hf_rules rules = vary_rules(by, start);
        if (hf_check_rules(&rules) == HF_OK) {
            return rules;
        }
    }
}
