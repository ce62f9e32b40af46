/* The evaluator's quick player.
 *
 * It lays cards one at a time, each time the lay that looks best, and at each step it values the ways to end
 * the turn there. It then plays up to the best of those endings. Comparing a lay directly with a discard is
 * much weaker, since the network's errors in the middle of a turn differ from those at its end.
 */
#include "evaluator_player.h"

#include <float.h>

#include "internal.h"

/* A lay is followed up if it looks at most this many units worse than the best ending: about 70 points. */
static const float WORTH_FOLLOWING = 0.14F;

typedef struct {
    int action;
    float utility;
    hf_value value;
} choice;

hf_value hf_value_after(hf_cache *cache, const hf_position *position, int action) {
    hf_position after = *position;
    hf_position_apply(&after, action);
    return hf_evaluate(cache, &after);
}

/* Return whether an action is worth evaluating. Once the team has opened, a joker is laid before a two. */
static bool is_candidate(const hf_state *state, int action) {
    bool lays_two =
        (action >= HF_MELD_TWO && action < HF_MELD_JOKER) || (action >= HF_ADD_TWO && action < HF_ADD_JOKER);
    if (lays_two && state->teams[state->turn & 1].opened) {
        return !hf_contains(state->legal, action + HF_RANKS);
    }
    return !hf_is_talk(action);
}

/* Find the best action that ends the plan, and the best lay that does not. */
static void try_actions(hf_cache *cache, const hf_state *state, const hf_position *position, choice *ending,
                        choice *lay) {
    uint8_t legal[HF_ACTIONS];
    int count = hf_legal_actions(state, legal);
    *ending = *lay = (choice){HF_NONE, -FLT_MAX, {0, 0}};
    hf_evaluate_and_keep(cache, position); /* each action is then one step away from the cache */
    for (int i = 0; i < count; i++) {
        if (!is_candidate(state, legal[i])) {
            continue;
        }
        hf_position after = *position;
        hf_position_apply(&after, legal[i]);
        hf_value value = hf_evaluate(cache, &after);
        choice *best = after.stage == HF_STAGE_LAYING ? lay : ending;
        if (best->action == HF_NONE || hf_utility(value) > best->utility) {
            *best = (choice){legal[i], hf_utility(value), value};
        }
    }
}

void hf_plan_turn(hf_cache *cache, const hf_state *state, int first, hf_plan *plan) {
    hf_state now = *state;
    hf_position position;
    hf_position_of(&now, false, &position);
    choice best = {HF_NONE, -FLT_MAX, {0, 0}};
    float tolerance = WORTH_FOLLOWING * hf_utility_of_unit(position.context.unit);
    int laid = 0;
    plan->count = 0;
    for (int action = first;;) {
        if (action != HF_NONE) {
            plan->actions[laid++] = action;
            hf_position_apply(&position, action);
            if (position.stage != HF_STAGE_LAYING) { /* only the first action can end the plan here */
                plan->count = laid;
                plan->value = hf_evaluate(cache, &position);
                return;
            }
            hf_apply(&now, action);
        }
        choice ending;
        choice lay;
        try_actions(cache, &now, &position, &ending, &lay);
        if (ending.action != HF_NONE && (!plan->count || ending.utility > best.utility)) {
            best = ending;
            plan->count = laid + 1;
        }
        if (lay.action == HF_NONE || (plan->count && lay.utility < best.utility - tolerance)) {
            break;
        }
        action = lay.action;
    }
    if (plan->count) { /* only a position that no game reaches has no legal action */
        plan->actions[plan->count - 1] = best.action;
    }
    plan->value = best.value;
}

int hf_gain_of_clean(const hf_state *state) {
    const hf_rules *rules = &state->rules;
    const hf_team *us = &state->teams[state->turn & 1];
    int needed = (us->clean < rules->out_clean) - (us->dirty < rules->out_dirty);
    return rules->clean_bonus - rules->dirty_bonus + needed * hf_unit_of(rules) / 4;
}

int hf_answer(const hf_state *state) {
    int seat = hf_to_act(state);
    bool closes_clean =
        state->hands[seat].count[state->question] && !state->teams[seat & 1].wilds[state->question];
    return closes_clean && state->stock_size > 2 && hf_gain_of_clean(state) > 0 ? HF_NO : HF_YES;
}

static int draw_or_take(hf_cache *cache, const hf_state *state) {
    if (!hf_contains(state->legal, HF_TAKE)) {
        return HF_DRAW;
    }
    hf_position position;
    hf_position_of(state, false, &position);
    float of_drawing = hf_utility(hf_value_after(cache, &position, HF_DRAW));
    return hf_utility(hf_value_after(cache, &position, HF_TAKE)) > of_drawing ? HF_TAKE : HF_DRAW;
}

void hf_plan_next(hf_cache *cache, const hf_state *state, hf_plan *plan) {
    if (state->phase == HF_PHASE_PLAY) {
        hf_plan_turn(cache, state, HF_NONE, plan);
        return;
    }
    plan->count = 1;
    plan->value = (hf_value){0, 0};
    plan->actions[0] = state->phase == HF_PHASE_ANSWER ? hf_answer(state) : draw_or_take(cache, state);
}

void hf_follow_plan(hf_state *state, const hf_plan *plan) {
    for (int i = 0; i < plan->count; i++) {
        hf_apply(state, plan->actions[i]);
    }
}

hf_value hf_play_turns(hf_cache *cache, hf_state *state, int32_t turns, int team) {
    while (state->phase != HF_PHASE_OVER) {
        hf_plan plan;
        bool is_ours = (state->turn & 1) == team;
        hf_plan_next(cache, state, &plan);
        if (!plan.count) {
            break;
        }
        hf_follow_plan(state, &plan);
        if (state->phase == HF_PHASE_DRAW && turns-- <= 0) {
            return is_ours ? plan.value : (hf_value){-plan.value.points, 1 - plan.value.win};
        }
    }
    return hf_final_value(cache->network, state, team);
}

hf_value hf_final_value(const hf_network *network, const hf_state *state, int team) {
    int margin = hf_score(state, team) - hf_score(state, 1 - team);
    double lead = (double)state->teams[team].total - state->teams[1 - team].total + margin;
    int rounds_left = state->rules.rounds - 1 - state->round;
    return (hf_value){(float)margin, hf_win_between_rounds(network, &state->rules, rounds_left, lead)};
}
