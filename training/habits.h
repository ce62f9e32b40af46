/* A family of players with rules of thumb like those of the sample bot `steady`, from which many bots start.
 */
#ifndef HANDFOOT_HABITS_H
#define HANDFOOT_HABITS_H

#include "handfoot.h"

typedef struct {
    int pile_in_front; /* the smallest pile to take while on the front hand */
    int lead_to_go_out;
    bool keeps_pairs; /* on the back hand, to take a large pile with */
    int hoards_above; /* while the stock is larger, it lays only what it must */
} habits;

/* Return the habits with which a player makes exactly the moves of `steady`. */
habits steady_habits(void);

/* Return the habits of `steady` half of the time, and otherwise random ones. */
habits choose_habits(hf_rng *rng);

/* Return the action of a player with these habits. */
int habitual_action(const hf_state *state, const habits *player);

#endif
