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

enum { MAX_STEPS = 2 * HF_MAX_CARDS }; /* every action of a round draws, lays or discards a card */

static const float EARLIER_POSITIONS_KEPT = 0.35F;
static const float RETURN_IN_EARLIER_TARGETS = 0.2F;
static const float EXPLORED_UTILITY = 0.06F; /* about 200 points: worse actions are rarely tried */

typedef struct {
    example *example; /* NULL if the position is not learned from */
    int seat;
    bool ends_run;
    hf_value value;
    hf_value regret; /* what the best action was worth more than the chosen one */
} step;

/* Return the index of the choice to play. */
static int explore(const hf_choices *choices, float exploration, hf_rng *rng) {
    float chance = uniform(rng);
    if (chance >= exploration) {
        return choices->best;
    }
    if (chance < exploration / 10) {
        return (int)hf_rng_below(rng, choices->count);
    }
    int chosen = 0;
    float highest = 0;
    for (int i = 0; i < choices->count; i++) {
        float noisy = hf_utility(choices->values[i]) + EXPLORED_UTILITY * uniform(rng);
        if (!i || noisy > highest) {
            chosen = i;
            highest = noisy;
        }
    }
    return chosen;
}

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

static void play_round(const hf_network *network, hf_state *state, float lambda, float exploration,
                       hf_rng *rng, example_buffer *buffer) {
    step steps[MAX_STEPS];
    int count = 0;
    hf_cache cache;
    hf_position position = {0};
    hf_cache_init(&cache, network);
    while (state->phase != HF_PHASE_OVER) {
        if (position.stage != HF_STAGE_LAYING) {
            hf_position_of(state, false, &position);
        }
        step *now = &steps[count++];
        *now = (step){.seat = state->turn};
        int action = HF_DRAW;
        if (state->phase == HF_PHASE_PLAY || hf_is_legal(state, HF_TAKE)) {
            hf_choices choices;
            hf_list_choices(&cache, state, &position, &choices);
            int chosen = explore(&choices, exploration, rng);
            hf_value best = choices.values[choices.best];
            action = choices.actions[chosen];
            now->value = choices.values[chosen];
            now->regret = (hf_value){best.points - now->value.points, best.win - now->value.win};
        }
        bool had_a_choice_of_pile = hf_is_legal(state, HF_TAKE);
        hf_position_apply(&position, action);
        hf_apply(state, action);
        now->ends_run = position.stage != HF_STAGE_LAYING && position.stage != HF_STAGE_DRAWING;
        if (now->ends_run || had_a_choice_of_pile || uniform(rng) < EARLIER_POSITIONS_KEPT) {
            now->example = add_example(buffer, network, &position);
        }
    }
    for (int seat = 0; seat < state->rules.players; seat++) {
        set_targets(steps, count, seat, hf_final_value(network, state, seat & 1), lambda);
    }
    count_round(buffer, state);
}

/* Play whole games until the buffer is full. */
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
