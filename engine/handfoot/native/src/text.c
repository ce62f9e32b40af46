/* Cards, actions and errors as text. */
#include <string.h>

#include "internal.h"

#define BY_RANK(before, after)                                                                               \
    before "4" after, before "5" after, before "6" after, before "7" after, before "8" after,                \
        before "9" after, before "T" after, before "J" after, before "Q" after, before "K" after,            \
        before "A" after

/* clang-format off */
static const char ACTION_TEXTS[HF_ACTIONS][10] = {
    "draw", "take",
    BY_RANK("meld ", ""), BY_RANK("meld ", " 2"), BY_RANK("meld ", " X"),
    BY_RANK("add ", ""), BY_RANK("add ", " 2"), BY_RANK("add ", " X"),
    "red", BY_RANK("ask ", ""), "yes", "no",
    BY_RANK("discard ", ""), "discard 2", "discard X", "discard R", "discard B",
};
/* clang-format on */

int hf_card_from_char(char text) {
    static const char CARDS[] = "456789TJQKA2XRB";
    const char *found = memchr(CARDS, text, HF_KINDS);
    return found ? (int)(found - CARDS) : HF_NONE;
}

const char *hf_action_text(int action) {
    return action >= 0 && action < HF_ACTIONS ? ACTION_TEXTS[action] : "";
}

int hf_action_from_text(const char *text) {
    for (int action = 0; action < HF_ACTIONS; action++) {
        if (strcmp(text, ACTION_TEXTS[action]) == 0) {
            return action;
        }
    }
    return HF_NONE;
}

const char *hf_status_text(hf_status status) {
    switch (status) {
    case HF_OK:
        return "there is no error";
    case HF_BAD_RULES:
        return "a setting of the rules is out of range";
    case HF_BAD_DECK:
        return "the cards are not the whole decks that the rules ask for";
    case HF_BAD_ROUND:
        return "the round's number is negative, or a total is beyond a billion points";
    case HF_BAD_SEAT:
        return "these rules have no such seat";
    case HF_BAD_ARGUMENT:
        return "an argument is out of range";
    case HF_ILLEGAL_ACTION:
        return "the action is not legal";
    case HF_BAD_MELDS:
        return "no game reaches this view: a meld breaks the rules, or a team has melded without opening";
    case HF_BAD_TURN:
        return "no game reaches this view: its phase, question, due cards and hand do not fit together";
    case HF_BAD_BACK_HAND:
        return "no game reaches this view: a seat is on its back hand before its team has opened";
    case HF_BAD_SIZES:
        return "no game reaches this view: a hand, the pile or the stock has an impossible size";
    case HF_BAD_KNOWN:
        return "a seat is known to hold more cards than its hand has, or cards that are elsewhere";
    case HF_TOO_MANY_CARDS:
        return "no game reaches this view: it has more cards than the decks hold";
    case HF_NO_SAMPLE:
        return "no hand was found for the seat in turn that explains its turn so far";
    case HF_EVALUATOR_OFF:
        return "the evaluator is switched off for this bot: the league does not let its members use it";
    case HF_NO_WEIGHTS:
        return "the evaluator's weights cannot be read; HANDFOOT_WEIGHTS must name handfoot's player.weights";
    case HF_WRONG_WEIGHTS:
        return "the evaluator's weights are from another release of handfoot; take engine/ from a new "
               "starter";
    }
    return "the status is not known";
}
