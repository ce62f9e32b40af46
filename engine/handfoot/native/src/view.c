/* What one seat can see of a round. */
#include <string.h>

#include "internal.h"

static void show_team(const hf_team *team, hf_team_view *view) {
    int count = team->clean + team->dirty;
    for (int i = 0; i < count; i++) {
        int twos = team->canastas[i] / 4 % 4;
        int jokers = team->canastas[i] % 4;
        view->melds[i] = (hf_meld){team->canastas[i] / 16, HF_CANASTA_SIZE - twos - jokers, twos, jokers};
    }
    int first_open = count;
    for (unsigned ranks = team->open; ranks; ranks &= ranks - 1) {
        int rank = hf_lowest(ranks);
        int place = count++;
        for (; place > first_open && team->started[view->melds[place - 1].rank] > team->started[rank];
             place--) {
            view->melds[place] = view->melds[place - 1]; /* keep the oldest first */
        }
        view->melds[place] = (hf_meld){rank, team->size[rank] - team->wilds[rank],
                                       team->wilds[rank] - team->jokers[rank], team->jokers[rank]};
    }
    view->meld_count = count;
    view->red_threes = team->red_threes;
    view->total = team->total;
}

hf_status hf_view_of(const hf_state *state, int seat, hf_view *view) {
    if (seat < 0 || seat >= state->rules.players) {
        return HF_BAD_SEAT;
    }
    memset(view, 0, sizeof *view);
    view->rules = state->rules;
    view->round = state->round;
    view->seat = seat;
    view->turn = state->turn;
    view->phase = state->phase;
    view->question = state->question;
    view->asked = state->asked;
    view->refused = state->refused;
    view->stock_size = state->stock_size;
    view->pile_size = state->pile.size;
    for (int other = 0; other < state->rules.players; other++) {
        view->hand_sizes[other] = state->hands[other].size;
        view->has_back_hand[other] = state->backs[other].size > 0;
    }
    memcpy(view->hand, state->hands[seat].count, sizeof view->hand);
    memcpy(view->due, state->due.count, sizeof view->due);
    memcpy(view->known, state->known, sizeof view->known);
    for (int card = 0; card < HF_KINDS; card++) { /* cards that are due are not in the hand yet */
        view->known[state->turn][card] = hf_max(view->known[state->turn][card] - view->due[card], 0);
    }
    show_team(&state->teams[0], &view->teams[0]);
    show_team(&state->teams[1], &view->teams[1]);
    memcpy(view->pile, state->pile_order, state->pile.size);
    return HF_OK;
}
