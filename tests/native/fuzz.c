/* A seeded fuzz run of the C API, for the sanitizers. Usage: fuzz ROUNDS
 *
 * It plays rounds under random settings. Along the way it damages decks and views, and plays on from each
 * one that the core accepts. Every accepted position must lead to the end of a round. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handfoot.h"

#define REQUIRE(condition) require(condition, #condition, __LINE__)

enum { GAMES = 3 };

static hf_rng rng;
static long views_accepted, views_refused;

static void require(bool holds, const char *condition, int line) {
    if (!holds) {
        (void)fprintf(stderr, "fuzz.c:%d: this does not hold: %s\n", line, condition);
        abort();
    }
}

static int between(int least, int most) { return least + (int)hf_rng_below(&rng, most - least + 1); }

/* Usually return a number in a range, and now and then one just outside it. */
static int about(int least, int most) {
    return between(0, 19) ? between(least, most) : between(0, 1) ? least - 1 : most + 1;
}

static hf_rules any_rules(void) {
    hf_rules rules;
    do {
        rules = (hf_rules){.players = about(2, 4),
                           .decks = about(2, 10),
                           .hand_size = about(5, 20),
                           .rounds = about(1, 3),
                           .out_bonus = about(0, 10000),
                           .out_clean = between(0, 1) * about(0, 5),
                           .out_dirty = between(0, 1) * about(0, 5),
                           .take_cards = between(0, 1) * about(0, HF_MAX_TAKE_CARDS),
                           .upcard = about(0, 1),
                           .final_discard = about(0, 1),
                           .asking = about(0, 1),
                           .red_threes = about(HF_RED_THREES_PLACE, HF_RED_THREES_DEAD),
                           .wilds = about(HF_WILDS_FEWER, HF_WILDS_HALF),
                           .red_three_points = about(0, 1000),
                           .black_three_points = about(0, 1000),
                           .clean_bonus = about(0, 10000),
                           .dirty_bonus = about(0, 10000),
                           .threshold_count = between(0, 1) * about(0, HF_MAX_THRESHOLDS)};
        for (int round = 0; round < HF_MAX_THRESHOLDS; round++) {
            rules.thresholds[round] = between(14, 301);
        }
    } while (hf_check_rules(&rules) != HF_OK);
    return rules;
}

/* Change one byte by a little or a lot. */
static void damage(void *data, size_t size) {
    uint8_t *byte = (uint8_t *)data + hf_rng_below(&rng, size);
    *byte = between(0, 2) ? *byte + between(-2, 2) : between(0, 255);
}

static void use_state(hf_state *state) {
    float observation[HF_OBSERVATION_SIZE];
    int8_t mask[HF_ACTIONS];
    hf_view view;
    hf_encode(state, between(-1, 4), observation, mask);
    hf_view_of(state, between(-1, 4), &view);
    hf_apply(state, between(-200, 200));
    hf_play_out(state, between(0, HF_POLICIES - 1), &rng);
    REQUIRE(state->phase == HF_PHASE_OVER);
    REQUIRE(abs(hf_score(state, 0)) < 1000000);
}

static hf_status use_view(const hf_view *view) {
    hf_sampler sampler;
    hf_state state;
    hf_status status = hf_sampler_init(&sampler, view);
    status = status == HF_OK ? hf_sample(&sampler, &rng, &state) : status;
    if (status == HF_OK) {
        uint8_t actions[2] = {hf_random_action(&state, &rng), between(0, 255)};
        int32_t margins[2 * 2];
        hf_rollouts(&sampler, actions, between(-1, 2), between(-1, HF_POLICIES), 1, 0, between(-1, 2),
                    margins);
        use_state(&state);
    }
    REQUIRE(strlen(hf_status_text(status)) > 0);
    return status;
}

static void use_damaged_view(hf_view view) {
    for (int i = between(1, 3); i > 0; i--) {
        hf_team_view *team = &view.teams[between(0, 1)];
        switch (between(0, 5)) { /* most of a view is unused room, so aim at the rest */
        case 0:
            damage(team->melds, 6 * sizeof(hf_meld));
            break;
        case 1:
            damage(&team->meld_count, 3 * sizeof(int32_t));
            break;
        case 2:
            damage(view.pile, 8);
            break;
        default:
            damage(&view, (size_t)((char *)view.teams - (char *)&view));
        }
    }
    if (use_view(&view) == HF_OK) {
        views_accepted++;
    } else {
        views_refused++;
    }
}

static int count_cards(const hf_state *state) {
    int cards = state->stock_size + state->pile.size + state->due.size;
    for (int seat = 0; seat < state->rules.players; seat++) {
        cards += state->hands[seat].size + state->backs[seat].size;
    }
    for (int card = 0; card < HF_KINDS; card++) {
        cards += state->teams[0].melded[card] + state->teams[1].melded[card];
    }
    return cards;
}

/* A seat from which samples withhold red threes must really hold none. */
static void check_laid_red_threes(const hf_state *state, const hf_view *view) {
    hf_sampler sampler;
    REQUIRE(hf_sampler_init(&sampler, view) == HF_OK);
    for (int seat = 0; seat < state->rules.players; seat++) {
        REQUIRE(!(sampler.laid_red_threes >> seat & 1) || !state->hands[seat].count[HF_RED_THREE]);
    }
}

static void play_round(const hf_rules *rules) {
    hf_state state;
    hf_view view;
    uint8_t known[HF_MAX_SEATS][16] = {{0}};
    int policy = between(0, HF_POLICIES - 1);
    REQUIRE(hf_deal_shuffled(&state, rules, &rng, between(0, 5), between(-999, 9999), between(0, 9999)) ==
            HF_OK);
    while (state.phase != HF_PHASE_OVER) {
        if (between(0, 9) == 0) {
            REQUIRE(hf_view_of(&state, between(0, 1) ? hf_to_act(&state) : between(0, rules->players - 1),
                               &view) == HF_OK);
            check_laid_red_threes(&state, &view);
            hf_status status = use_view(&view);
            REQUIRE(status == HF_OK || (status == HF_NO_SAMPLE && view.seat != view.turn));
            for (int i = 0; i < 4; i++) {
                use_damaged_view(view);
            }
        }
        int action = hf_policy_action(&state, between(0, 4) ? policy : HF_POLICY_RANDOM, &rng);
        REQUIRE(hf_action_from_text(hf_action_text(action)) == action);
        REQUIRE(hf_forced_action(&state) == HF_NONE || hf_forced_action(&state) == action);
        hf_state before = state;
        REQUIRE(hf_apply(&state, action) == HF_OK);
        int left = action == HF_TAKE ? state.pile.size : 0;
        REQUIRE(hf_track_known(known, hf_to_act(&before), action, before.pile_order + left,
                               before.pile.size - left) == HF_OK);
        REQUIRE(count_cards(&state) == 54 * rules->decks);
        REQUIRE(memcmp(known, state.known, sizeof known) == 0);
    }
}

static void deal_damaged_deck(hf_rules rules) {
    uint8_t deck[HF_MAX_CARDS];
    for (int i = 0; i < HF_MAX_CARDS; i++) {
        deck[i] = i % 54 < 48 ? i % 54 / 4 : HF_JOKER + (i % 54 - 48) / 2;
    }
    int size = 54 * rules.decks;
    hf_state state;
    REQUIRE(hf_deal(&state, &rules, deck, size, 0, 0, 0) == HF_OK);
    use_state(&state);
    damage(between(0, 1) ? (void *)deck : (void *)&rules, sizeof rules);
    if (hf_deal(&state, &rules, deck, size - between(0, 1), between(-1, 3), 0, 0) == HF_OK) {
        use_state(&state);
    }
}

static void step_games(const hf_rules *rules) {
    hf_game games[GAMES];
    float observations[GAMES * HF_OBSERVATION_SIZE];
    float finals[GAMES * HF_OBSERVATION_SIZE];
    int8_t masks[GAMES * HF_ACTIONS];
    int32_t seats[GAMES];
    int32_t margins[GAMES];
    int32_t totals[2 * GAMES];
    int32_t actions[GAMES];
    uint8_t ended[GAMES];
    hf_games_output output = {observations, masks, seats, margins, ended, totals, finals};
    REQUIRE(hf_games_reset(games, GAMES, rules, between(-1, HF_POLICIES - 1), NULL, hf_rng_next(&rng),
                           &output) == HF_OK);
    for (int step = 0; step < 200; step++) {
        for (int row = 0; row < GAMES; row++) {
            actions[row] = between(0, 50) ? hf_quick_action(&games[row].state) : between(-200, 200);
        }
        int32_t refused = hf_games_step(games, GAMES, actions, NULL, &output);
        REQUIRE(refused == HF_NONE || !hf_is_legal(&games[refused].state, actions[refused]));
    }
}

int main(int argc, char **argv) {
    long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    for (long round = 0; round < rounds; round++) {
        rng = hf_rng_new(1, round);
        hf_rules rules = any_rules();
        play_round(&rules);
        deal_damaged_deck(rules);
        step_games(&rules);
    }
    REQUIRE(views_accepted > 0 && views_refused > 0);
    printf("%ld rounds; of the damaged views, %ld were played out and %ld refused\n", rounds, views_accepted,
           views_refused);
    return 0;
}
