/* Games between players of several styles, which make the examples for the luck network.
 *
 * That network sees every hand, and values a round just after each chance event. It must suit whatever bots a
 * user has, so each team gets the evaluator's player, the quick policy or the greedy one.
 */
#include <stddef.h>

#include "evaluator_player.h"
#include "examples.h"

enum { EVALUATOR = HF_POLICIES, MAX_EVENTS = HF_MAX_CARDS };

static const float LAMBDA = 0.8F;

typedef struct {
    example *example; /* NULL once the buffer is full */
    int team;
    hf_value value; /* for team 0 */
} event;

static hf_value for_team(hf_value value, int team) {
    return team ? (hf_value){-value.points, 1 - value.win} : value;
}

static int choose_style(hf_rng *rng) {
    float chance = uniform(rng);
    return chance < 0.25F ? EVALUATOR : chance < 0.5F ? HF_POLICY_GREEDY : HF_POLICY_QUICK;
}

static event observe(hf_cache *cache, const hf_state *state, example_buffer *buffer) {
    hf_position position;
    hf_position_of(state, true, &position);
    int team = state->turn & 1;
    example *added = add_example(buffer, cache->network, &position);
    return (event){added, team, for_team(hf_evaluate(cache, &position), team)};
}

static void play_round(const hf_network *network, const hf_network *player, hf_state *state,
                       const int styles[2], hf_rng *rng, example_buffer *buffer) {
    hf_cache cache;
    hf_cache player_cache;
    hf_cache_init(&cache, network);
    hf_cache_init(&player_cache, player);
    event events[MAX_EVENTS];
    int count = 0;
    events[count++] = observe(&cache, state, buffer);
    while (state->phase != HF_PHASE_OVER) {
        int seat = state->turn;
        int style = styles[seat & 1];
        int back_hand = state->backs[seat].size;
        int action =
            style == EVALUATOR ? hf_player_action(&player_cache, state) : hf_policy_action(state, style, rng);
        hf_apply(state, action);
        if (state->phase != HF_PHASE_OVER && (action == HF_DRAW || state->backs[seat].size != back_hand)) {
            events[count++] = observe(&cache, state, buffer);
        }
    }
    hf_value target = hf_final_value(network, state, 0);
    for (int i = count - 1; i >= 0; i--) {
        if (events[i].example) {
            events[i].example->target = for_team(target, events[i].team);
        }
        target = blend(events[i].value, target, LAMBDA);
    }
    count_round(buffer, state);
}

/* Play whole games until the buffer is full. */
void fill_by_mixed_play(const hf_network *network, const hf_network *player, uint64_t seed, uint64_t stream,
                        example_buffer *buffer) {
    hf_rng rng = hf_rng_new(seed, stream);
    while (buffer->count < buffer->capacity) {
        hf_rules rules = choose_rules(&rng);
        int styles[2];
        styles[0] = choose_style(&rng);
        styles[1] = choose_style(&rng);
        int32_t totals[2] = {0, 0};
        for (int round = 0; round < rules.rounds && buffer->count < buffer->capacity; round++) {
            hf_state state;
            hf_deal_shuffled(&state, &rules, &rng, round, totals[0], totals[1]);
            play_round(network, player, &state, styles, &rng, buffer);
            totals[0] += hf_score(&state, 0);
            totals[1] += hf_score(&state, 1);
        }
    }
}
