/* A short description of how the two teams have played so far, for the luck network.
 *
 * A card's worth depends on who holds it: a wild is worth little to a bot that plays at random. The
 * description comes from past actions alone, so it cannot bias the luck of later cards.
 */
#ifndef HANDFOOT_EVALUATOR_STYLES_H
#define HANDFOOT_EVALUATOR_STYLES_H

#include "evaluator_position.h"

/* Counts by team, over a game. Start from all zeros. */
typedef struct {
    int32_t choices[2];
    int32_t like_greedy[2], like_quick[2]; /* the choices that these policies would have made too */
} hf_styles;

/* Count an action that is about to be played. */
void hf_count_style(hf_styles *styles, const hf_state *state, int action);

/* Write the position of the seat in turn as the luck network sees it: with every hand, and with the styles.
 */
void hf_open_position_of(const hf_state *state, const hf_styles *styles, hf_position *position);

#endif
