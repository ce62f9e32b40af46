/* Games between players of several styles, which make the examples for the luck network.
 *
 * That network sees every hand, and values a round just after each chance event. It must suit whatever bots a
 * user has, so each team gets one of several players, some of them careless.
 */
#include <stddef.h>

#include "evaluator_player.h"
#include "evaluator_styles.h"
#include "examples.h"
#include "habits.h"
#include "random_rules.h"

enum { MAX_EVENTS = HF_MAX_CARDS };

static const float LAMBDA = 0.75F;
static const float EXPERT_SHARE = 0.35F; /* of the teams */

typedef struct {
    example *example; /* NULL once the buffer is full */
    int team;
    hf_value value; /* for team 0 */
} event;

static hf_value for_team(hf_value value, int team) {
    return team ? (hf_value){-value.points, 1 - value.win} : value;
}

typedef struct {
    enum { EVALUATOR, HABITS, GREEDY, QUICK } kind;
    habits habits;
    float random_share; /* of its actions */
    bool sorts_plans;
} team_player;

static team_player choose_player(hf_rng *rng) {
    if (uniform(rng) < EXPERT_SHARE) {
        return (team_player){.kind = EVALUATOR, .sorts_plans = true};
    }
    float kind = uniform(rng);
    float care = uniform(rng);
    team_player player = {0};
    player.kind = kind < 0.08F ? EVALUATOR : kind < 0.63F ? HABITS : kind < 0.88F ? GREEDY : QUICK;
    player.habits = choose_habits(rng);
    player.random_share = care < 0.03F ? 1 : care < 0.07F ? uniform(rng) / 2 : 0;
    return player;
}

/* Put a plan's actions in the order of their numbers, if that is legal. `expert` plays equal lays in that
 * order, and the order changes how often a player seems to agree with the simple policies. */
static void sort_plan(const hf_state *state, hf_plan *plan) {
    hf_plan sorted = *plan;
    for (int i = 1; i < sorted.count; i++) {
        for (int j = i; j > 0 && sorted.actions[j] < sorted.actions[j - 1]; j--) {
            uint8_t lower = sorted.actions[j];
            sorted.actions[j] = sorted.actions[j - 1];
            sorted.actions[j - 1] = lower;
        }
    }
    hf_state after = *state;
    for (int i = 0; i < sorted.count; i++) {
        if (hf_apply(&after, sorted.actions[i]) != HF_OK) {
            return;
        }
    }
    *plan = sorted;
}

static void plan_next(hf_cache *cache, const hf_state *state, const team_player *player, hf_rng *rng,
                      hf_plan *plan) {
    plan->count = 1;
    if (uniform(rng) < player->random_share) {
        plan->actions[0] = hf_random_action(state, rng);
    } else if (player->kind == EVALUATOR) {
        hf_plan_next(cache, state, plan);
        if (player->sorts_plans) {
            sort_plan(state, plan);
        }
    } else if (player->kind == HABITS) {
        plan->actions[0] = habitual_action(state, &player->habits);
    } else {
        plan->actions[0] = player->kind == GREEDY ? hf_greedy_action(state) : hf_quick_action(state);
    }
}

/* What lasts through the rounds of a game. */
typedef struct {
    hf_cache luck_cache, player_cache;
    team_player players[2];
    hf_styles styles;
} mixed_game;

static event observe(mixed_game *game, const hf_state *state, example_buffer *buffer) {
    hf_position position;
    hf_open_position_of(state, &game->styles, &position);
    int team = state->turn & 1;
    example *added = add_example(buffer, &position);
    return (event){added, team, for_team(hf_evaluate(&game->luck_cache, &position), team)};
}

static void play_round(mixed_game *game, hf_state *state, hf_rng *rng, example_buffer *buffer) {
    event events[MAX_EVENTS];
    int count = 0;
    int32_t first_example = buffer->count;
    events[count++] = observe(game, state, buffer);
    while (state->phase != HF_PHASE_OVER) {
        int seat = state->turn;
        int back_hand = state->backs[seat].size;
        int stock_size = state->stock_size;
        hf_plan plan;
        plan_next(&game->player_cache, state, &game->players[seat & 1], rng, &plan);
        for (int i = 0; i < plan.count; i++) {
            hf_count_style(&game->styles, state, plan.actions[i]);
            hf_apply(state, plan.actions[i]);
        }
        bool saw_cards = state->stock_size != stock_size || state->backs[seat].size != back_hand;
        if (saw_cards && state->phase != HF_PHASE_OVER) {
            events[count++] = observe(game, state, buffer);
        }
    }
    hf_value target = hf_final_value(game->luck_cache.network, state, 0);
    for (int i = count - 1; i >= 0; i--) {
        if (events[i].example) {
            events[i].example->target = for_team(target, events[i].team);
        }
        target = blend(events[i].value, target, LAMBDA);
    }
    finish_round(buffer, first_example, state);
}

void fill_by_mixed_play(const hf_network *network, const hf_network *player, uint64_t seed, uint64_t stream,
                        example_buffer *buffer) {
    hf_rng rng = hf_rng_new(seed, stream);
    while (buffer->count < buffer->capacity) {
        hf_rules rules = choose_rules(&rng);
        mixed_game game = {0};
        hf_cache_init(&game.luck_cache, network);
        hf_cache_init(&game.player_cache, player);
        game.players[0] = choose_player(&rng);
        game.players[1] = choose_player(&rng);
        int32_t totals[2] = {0, 0};
        for (int round = 0; round < rules.rounds && buffer->count < buffer->capacity; round++) {
            hf_state state;
            hf_deal_shuffled(&state, &rules, &rng, round, totals[0], totals[1]);
            play_round(&game, &state, &rng, buffer);
            totals[0] += hf_score(&state, 0);
            totals[1] += hf_score(&state, 1);
        }
    }
}
