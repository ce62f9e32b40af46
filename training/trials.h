/* Games in C that test finished weights. benchmarks/trials.py plays them. */
#ifndef HANDFOOT_TRIALS_H
#define HANDFOOT_TRIALS_H

#include "evaluator_network.h"

enum { TENTHS = 10 };

/* What happened in one game, for team 0. */
typedef struct {
    double turns[TENTHS],
        claimed[TENTHS]; /* by tenth of the chance of winning: the turns, and their chances' sum */
    double margin, luck;
} trial;

/* Play the games of `count` deals, and fill a trial for each. A team with a network plays like `expert`, or
 * like the evaluator's quick player if `is_quick`. Only the quick player claims chances. A team whose network
 * is NULL plays like `steady`. If `luck` is not NULL, that network measures each game's luck. */
void play_trials(const hf_network *const teams[2], bool is_quick, const hf_network *luck,
                 const hf_rules *rules, uint64_t seed, int32_t first, int32_t count, trial *trials);

#endif
