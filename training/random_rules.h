/* The rules under which training games are played. */
#ifndef HANDFOOT_RANDOM_RULES_H
#define HANDFOOT_RANDOM_RULES_H

#include "handfoot.h"

/* Choose the rules for a game: one of the four presets, or random settings. */
hf_rules choose_rules(hf_rng *rng);

#endif
