/* A position is what the network sees of a round: the part that the seat in turn can see.
 *
 * It has no field for a hidden card, so the network cannot use one. It can also describe the moment between
 * an action and the cards that the action brings, such as "has chosen to draw", which a state cannot.
 */
#ifndef HANDFOOT_EVALUATOR_POSITION_H
#define HANDFOOT_EVALUATOR_POSITION_H

#include "handfoot.h"

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF /* GCC does not fuse under -std=c11, and Go allows no flag for this */
#endif

/* The other seats, in playing order. With two players there is only the next seat. */
enum { HF_NEXT, HF_PARTNER, HF_PREVIOUS, HF_OTHERS };

/* The bits of a position's stage. With none of them set, the seat has yet to draw or take the pile. */
enum {
    HF_STAGE_DRAWING = 1,    /* it has chosen to draw or to replace a red three, and has not seen the cards */
    HF_STAGE_LAYING = 2,     /* it may lay cards, and has yet to discard */
    HF_STAGE_PICKING_UP = 4, /* it has emptied its front hand, and has not seen its back hand */
    HF_STAGE_DISCARDED = 8,
    HF_STAGE_ROUND_OVER = 16,
    HF_STAGE_WENT_OUT = 32,
    HF_STAGE_REPLACING = 64 /* with HF_STAGE_DRAWING: what it waits for is the one card for a red three */
};

enum {
    HF_USUAL_UNIT = 500,     /* hf_unit_of the preset `partners` */
    HF_RECENT_DISCARDS = 12, /* how deep in the pile a card still tells something about the hands */
    HF_BY_THIS_SEAT = 3,     /* the bit of `discarded` that follows those of the other seats */
    HF_LAST_TURN = 4         /* the shift from a seat's bit of `discarded` to its bit for the latest turn */
};

/* The open melds of one team, by rank. The arrays have 16 entries so that they fit a vector register. */
typedef struct {
    uint8_t size[16], wilds[16];
} hf_open_melds;

/* The facts that rarely change within a turn. The struct has no padding, so memcmp can compare two. */
typedef struct {
    hf_rules rules;
    int32_t unit;        /* hf_unit_of the rules */
    int32_t rounds_left; /* after this one */
    int32_t lead;        /* our total minus theirs, before this round */
    int32_t stock_size;
    int32_t has_back_hand, we_opened, our_threshold;
    int32_t they_opened, their_threshold, their_free_clean, their_table_score;
    int32_t their_missing_clean, their_missing_dirty; /* the canastas that they still need to go out */
    int32_t hand_sizes[HF_OTHERS], back_hands[HF_OTHERS], known_sizes[HF_OTHERS];
    int32_t known_points; /* the points of the opponents' known cards, minus those of the partner's */
    uint8_t known[HF_OTHERS][16];
    hf_open_melds theirs;
} hf_context;

typedef struct {
    hf_context context;
    uint8_t hand[16]; /* with the cards that are due */
    uint8_t due[16];
    uint8_t pile[16];   /* only the cards that a take would take */
    uint8_t unseen[16]; /* without the cards that other seats are known to hold */
    uint8_t
        discarded[16]; /* by card: the seats that recently put one on the pile, which the next seat left */
    hf_open_melds ours;
    int32_t stage;
    int32_t top; /* the pile's top card if a seat is about to choose whether to take it, or HF_NONE */
    int32_t hand_size, hand_points, pile_size, unseen_size, unseen_points;
    int32_t melded_points, clean, dirty, red_threes;
    int32_t buried_size;                   /* the cards of the pile that a take would leave */
    uint8_t listed[2 * HF_MAX_TAKE_CARDS]; /* from the top of the pile, enough to follow a take */
    uint8_t styles[4];                     /* zeros, except for the luck network: see evaluator_styles.h */
} hf_position;

/* Return the points that count as one step under these rules, which is about a third of the standard
 * deviation of a round's margin. The network sees points in this unit, so any bonuses look alike to it. */
int32_t hf_unit_of(const hf_rules *rules);

/* Write the position of the seat in turn. With `open_hands`, it knows every hand, though no back hand. */
void hf_position_of(const hf_state *state, bool open_hands, hf_position *position);

/* Change a position by a legal action, up to the point where the action would show hidden cards. */
void hf_position_apply(hf_position *position, int action);

/* Move unseen cards into the hand, which completes a draw or a replacement. */
void hf_position_receive(hf_position *position, const uint8_t *cards, int count);

#endif
