/* Self-play, which makes the examples for the player's network.
 *
 * A seat's actions fall into runs that end where it must wait for hidden cards: at a discard, at the pickup
 * of its back hand, or at the end of the round. The target of a run's last position is the TD(lambda) return
 * over the seat's later runs. An earlier position mostly learns the value of the run's last one. That target
 * has no noise, and teaches the network to compare laying a card with discarding.
 */
#include <stddef.h>

#include "evaluator_player.h"
#include "examples.h"
#include "random_rules.h"

enum { MAX_STEPS = 2 * HF_MAX_CARDS }; /* every action of a round draws, lays or discards a card */

static const float EARLIER_POSITIONS_KEPT = 0.35F;
static const float RETURN_IN_EARLIER_TARGETS = 0.2F;
static const float EXPLORED_UNITS = 0.42F;   /* about 200 points: worse actions are rarely tried */
static const float BLIND_EXPLORATION = 0.1F; /* the share of explorations that pick any action */

typedef struct {
    example *example; /* NULL if the position is not learned from */
    int seat;
    bool ends_run;
    hf_value value;  /* only for the last position of a run */
    hf_value regret; /* what the best action was worth more than the chosen one */
} step;

/* Return a legal action to try in place of the best: usually one that looks nearly as good. */
static int explore(hf_cache *cache, const hf_state *state, const hf_position *position, hf_rng *rng) {
    uint8_t legal[HF_ACTIONS];
    int count = hf_legal_actions(state, legal);
    float noise = uniform(rng) < BLIND_EXPLORATION ? 1000 : EXPLORED_UNITS;
    noise *= hf_utility_of_unit(position->context.unit);
    int chosen = HF_NONE;
    float highest = 0;
    for (int i = 0; i < count; i++) {
        if (!hf_is_talk(legal[i])) {
            float noisy = hf_utility(hf_value_after(cache, position, legal[i])) + noise * uniform(rng);
            if (chosen == HF_NONE || noisy > highest) {
                chosen = legal[i];
                highest = noisy;
            }
        }
    }
    return chosen;
}

static hf_value subtract(hf_value a, hf_value b) { return (hf_value){a.points - b.points, a.win - b.win}; }

static hf_value add(hf_value a, hf_value b) { return (hf_value){a.points + b.points, a.win + b.win}; }

static void set_targets(const step *steps, int count, int seat, hf_value result, float lambda) {
    hf_value next_value = result;
    hf_value next_return = result;
    for (int i = count - 1; i >= 0; i--) {
        const step *now = &steps[i];
        if (now->seat != seat) {
            continue;
        }
        hf_value target = blend(next_value, next_return, now->ends_run ? lambda : RETURN_IN_EARLIER_TARGETS);
        if (now->example) {
            now->example->target = target;
        }
        if (now->ends_run) {
            next_value = now->value;
            next_return = target;
        }
        /* Earlier positions are not to blame for an exploratory action. */
        next_value = add(next_value, now->regret);
        next_return = add(next_return, now->regret);
    }
}

/* Replace the plan, from its next action on, by one that explores. Return what that is expected to lose. */
static hf_value change_plan(hf_cache *cache, const hf_state *state, const hf_position *position, int next,
                            hf_rng *rng, hf_plan *plan) {
    int action = explore(cache, state, position, rng);
    if (state->phase == HF_PHASE_DRAW) {
        hf_value best = hf_value_after(cache, position, plan->actions[next]);
        hf_plan_turn(cache, state, action, plan);
        return subtract(best, hf_value_after(cache, position, action));
    }
    hf_value best = plan->value;
    hf_plan_turn(cache, state, action, plan);
    return subtract(best, plan->value);
}

static void play_round(const hf_network *network, hf_state *state, float lambda, float exploration,
                       hf_rng *rng, example_buffer *buffer) {
    step steps[MAX_STEPS];
    int count = 0;
    int32_t first_example = buffer->count;
    hf_cache cache;
    hf_cache_init(&cache, network);
    hf_plan plan = {0};
    int next = 0;
    while (state->phase != HF_PHASE_OVER) {
        hf_position position;
        hf_position_of(state, false, &position);
        if (next == plan.count) {
            hf_plan_next(&cache, state, &plan);
            next = 0;
        }
        step *now = &steps[count++];
        *now = (step){.seat = state->turn};
        bool may_take = hf_is_legal(state, HF_TAKE);
        if ((may_take || state->phase == HF_PHASE_PLAY) && uniform(rng) < exploration * (may_take ? 3 : 1)) {
            now->regret = change_plan(&cache, state, &position, next, rng, &plan);
            next = 0;
        }
        int action = plan.actions[next++];
        bool starts_turn = state->phase == HF_PHASE_DRAW;
        hf_position_apply(&position, action);
        hf_apply(state, action);
        now->ends_run = position.stage != HF_STAGE_LAYING && !(position.stage & HF_STAGE_DRAWING);
        if (now->ends_run) {
            now->value = starts_turn ? hf_evaluate(&cache, &position) : plan.value;
        }
        if (now->ends_run || may_take || uniform(rng) < EARLIER_POSITIONS_KEPT) {
            now->example = add_example(buffer, &position);
        }
    }
    for (int seat = 0; seat < state->rules.players; seat++) {
        set_targets(steps, count, seat, hf_final_value(network, state, seat & 1), lambda);
    }
    finish_round(buffer, first_example, state);
}

void fill_by_self_play(const hf_network *network, uint64_t seed, uint64_t stream, float lambda,
                       float exploration, example_buffer *buffer) {
    hf_rng rng = hf_rng_new(seed, stream);
    while (buffer->count < buffer->capacity) {
        hf_rules rules = choose_rules(&rng);
        int32_t totals[2] = {0, 0};
        for (int round = 0; round < rules.rounds && buffer->count < buffer->capacity; round++) {
            hf_state state;
            hf_deal_shuffled(&state, &rules, &rng, round, totals[0], totals[1]);
            play_round(network, &state, lambda, exploration, &rng, buffer);
            totals[0] += hf_score(&state, 0);
            totals[1] += hf_score(&state, 1);
        }
    }
}
