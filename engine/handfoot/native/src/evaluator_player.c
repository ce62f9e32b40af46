/* The evaluator's player without search. */
#include "evaluator_player.h"

#include "internal.h"

/* Return whether an action is worth evaluating. Once the team has opened, a joker is laid before a two. */
static bool is_candidate(const hf_state *state, int action) {
    bool lays_two =
        (action >= HF_MELD_TWO && action < HF_MELD_JOKER) || (action >= HF_ADD_TWO && action < HF_ADD_JOKER);
    if (lays_two && state->teams[state->turn & 1].opened) {
        return !hf_contains(state->legal, action + HF_RANKS);
    }
    return action < HF_ASK || action >= HF_DISCARD;
}

void hf_list_choices(hf_cache *cache, const hf_state *state, const hf_position *position,
                     hf_choices *choices) {
    uint8_t legal[HF_ACTIONS];
    int count = hf_legal_actions(state, legal);
    if (state->phase == HF_PHASE_PLAY && count > 1) {
        hf_evaluate_and_keep(cache, position); /* each choice is then one step away from the cache */
    }
    choices->count = choices->best = 0;
    for (int i = 0; i < count; i++) {
        if (!is_candidate(state, legal[i])) {
            continue;
        }
        hf_position after = *position;
        hf_position_apply(&after, legal[i]);
        int index = choices->count++;
        choices->actions[index] = legal[i];
        choices->values[index] = hf_evaluate(cache, &after);
        if (hf_utility(choices->values[index]) > hf_utility(choices->values[choices->best])) {
            choices->best = index;
        }
    }
}

int hf_answer(const hf_state *state) {
    int seat = hf_to_act(state);
    bool closes_clean =
        state->hands[seat].count[state->question] && !state->teams[seat & 1].wilds[state->question];
    return closes_clean && state->stock_size > 2 ? HF_NO : HF_YES;
}

int hf_player_action(hf_cache *cache, const hf_state *state) {
    if (state->phase == HF_PHASE_ANSWER) {
        return hf_answer(state);
    }
    if (state->phase == HF_PHASE_DRAW && !hf_contains(state->legal, HF_TAKE)) {
        return HF_DRAW;
    }
    hf_position position;
    hf_choices choices;
    hf_position_of(state, false, &position);
    hf_list_choices(cache, state, &position, &choices);
    return choices.actions[choices.best];
}

hf_value hf_finish_turn(hf_cache *cache, hf_state *state, int action) {
    hf_position position;
    hf_position_of(state, false, &position);
    for (;; action = HF_NONE) {
        if (action == HF_NONE) {
            hf_choices choices;
            hf_list_choices(cache, state, &position, &choices);
            action = choices.actions[choices.best];
        }
        hf_position_apply(&position, action);
        if (position.stage != HF_STAGE_LAYING) {
            return hf_evaluate(cache, &position);
        }
        hf_apply(state, action);
    }
}

hf_value hf_play_turns(hf_cache *cache, hf_state *state, int32_t turns, int team) {
    while (state->phase != HF_PHASE_OVER) {
        int action = hf_player_action(cache, state);
        if (action >= HF_DISCARD && turns-- <= 0) {
            hf_position position;
            hf_position_of(state, false, &position);
            hf_position_apply(&position, action);
            if (!(position.stage & HF_STAGE_ROUND_OVER)) {
                hf_value value = hf_evaluate(cache, &position);
                return (state->turn & 1) == team ? value : (hf_value){-value.points, 1 - value.win};
            }
        }
        hf_apply(state, action);
    }
    return hf_final_value(cache->network, state, team);
}

hf_value hf_final_value(const hf_network *network, const hf_state *state, int team) {
    int margin = hf_score(state, team) - hf_score(state, 1 - team);
    double lead = (double)state->teams[team].total - state->teams[1 - team].total + margin;
    int rounds_left = state->rules.rounds - 1 - state->round;
    return (hf_value){(float)margin, hf_win_between_rounds(network, state->rules.players, rounds_left, lead)};
}
