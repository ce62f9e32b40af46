/* Playing the games of a trial. */
#include "trials.h"

#include <stddef.h>

#include "evaluator.h"
#include "evaluator_player.h"
#include "habits.h"
#include "internal.h"

enum { MAX_ACTIONS = 4 * HF_MAX_CARDS }; /* in a round, with questions and answers */

static void claim(trial *game, int team, hf_value value) {
    double chance = team ? 1 - value.win : value.win;
    int tenth = hf_min((int)(chance * TENTHS), TENTHS - 1);
    game->turns[tenth]++;
    game->claimed[tenth] += chance;
}

/* Play a round, write its actions, and return their number. */
static int play_round(hf_cache teams[2], bool is_quick, hf_state *state, trial *game, uint8_t *actions) {
    habits steady = steady_habits();
    int count = 0;
    while (state->phase != HF_PHASE_OVER) {
        int team = state->turn & 1;
        const hf_network *network = teams[team].network;
        hf_plan plan = {.count = 1};
        if (!network) {
            plan.actions[0] = habitual_action(state, &steady);
        } else if (!is_quick) {
            plan.actions[0] = hf_expert_action((const hf_evaluator *)network, state);
        } else {
            hf_plan_next(&teams[team], state, &plan);
        }
        hf_follow_plan(state, &plan);
        if (network && is_quick && state->phase == HF_PHASE_DRAW) {
            claim(game, team, plan.value);
        }
        for (int i = 0; i < plan.count; i++) {
            actions[count++] = plan.actions[i];
        }
    }
    return count;
}

void play_trials(const hf_network *const teams[2], bool is_quick, const hf_network *luck,
                 const hf_rules *rules, uint64_t seed, int32_t first, int32_t count, trial *trials) {
    hf_cache caches[2];
    hf_cache_init(&caches[0], teams[0]);
    hf_cache_init(&caches[1], teams[1]);
    for (int32_t deal = first; deal < first + count; deal++) {
        hf_rng rng = hf_rng_new(seed, deal);
        trial game = {0};
        hf_styles styles = {0};
        int32_t totals[2] = {0, 0};
        for (int round = 0; round < rules->rounds; round++) {
            hf_state dealt;
            uint8_t actions[MAX_ACTIONS];
            hf_deal_shuffled(&dealt, rules, &rng, round, totals[0], totals[1]);
            hf_state state = dealt;
            int played = play_round(caches, is_quick, &state, &game, actions);
            double of_round = 0;
            if (luck) {
                hf_round_luck(luck, &styles, &dealt, actions, played,
                              seed + (uint64_t)deal * rules->rounds + round, &of_round);
            }
            game.luck += of_round;
            totals[0] += hf_score(&state, 0);
            totals[1] += hf_score(&state, 1);
        }
        game.margin = totals[0] - totals[1];
        trials[deal - first] = game;
    }
}
