/* The rules of Hand and Foot canasta in C11.
 *
 * The library has no dependencies and no global state, and only hf_evaluator_load allocates memory. Any
 * number of threads may call it at once, as long as they do not write to the same struct. A seed gives the
 * same results on every machine. Compile it with -std=c11, and link it with -lm.
 *
 * To play a round:
 *
 *     hf_rules rules = hf_partners();
 *     hf_rng rng = hf_rng_new(1, 0);
 *     hf_state state;
 *     hf_deal_shuffled(&state, &rules, &rng, 0, 0, 0);
 *     while (state.phase != HF_PHASE_OVER) {
 *         hf_apply(&state, hf_random_action(&state, &rng));
 *     }
 *     int margin = hf_score(&state, 0) - hf_score(&state, 1);
 *
 * You fill in hf_rules and hf_view yourself, and the library checks them. Only the library writes an
 * hf_state or an hf_sampler; you may read them, and copy them by assignment. No pointer may be NULL, unless
 * its function says so.
 */
#ifndef HANDFOOT_H
#define HANDFOOT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Cards and actions ---- */

/* A card is its position in "456789TJQKA2XRB". The first eleven are the natural ranks. */
enum {
    HF_RANKS = 11,
    HF_TWO = 11,
    HF_JOKER = 12,
    HF_RED_THREE = 13,
    HF_BLACK_THREE = 14,
    HF_KINDS = 15,
    HF_NONE = -1 /* no card, no seat or no action */
};

enum {
    HF_MAX_SEATS = 4,
    HF_MAX_CARDS = 540, /* ten decks */
    HF_CANASTA_SIZE = 7,
    HF_MAX_CANASTAS = HF_MAX_CARDS / HF_CANASTA_SIZE,
    HF_MAX_MELDS = HF_MAX_CANASTAS + HF_RANKS,
    HF_MAX_THRESHOLDS = 20,
    HF_MAX_TAKE_CARDS = 20,
    HF_MAX_TOTAL = 1000000000 /* a team's total lies between minus this and this */
};

/* An action is its position in Python's handfoot.ACTIONS. Add a rank or a card where it says so:
 * "meld K 2" is HF_MELD_TWO + 9. */
enum {
    HF_DRAW = 0,
    HF_TAKE = 1,
    HF_MELD = 2,        /* + rank */
    HF_MELD_TWO = 13,   /* + rank */
    HF_MELD_JOKER = 24, /* + rank */
    HF_ADD = 35,        /* + rank */
    HF_ADD_TWO = 46,    /* + rank */
    HF_ADD_JOKER = 57,  /* + rank */
    HF_RED = 68,
    HF_ASK = 69, /* + rank */
    HF_YES = 80,
    HF_NO = 81,
    HF_DISCARD = 82, /* + card */
    HF_ACTIONS = 97
};

/* A set of actions. Action n is bit n of `low`, or bit n - 64 of `high`. */
typedef struct {
    uint64_t low, high;
} hf_action_set;

enum { HF_PHASE_DRAW, HF_PHASE_PLAY, HF_PHASE_ANSWER, HF_PHASE_OVER };

/* Return the card that a character such as 'K' stands for, or HF_NONE. */
int hf_card_from_char(char text);

/* Return the points of a card, or 0 for a number that is not a card. For a three, this is its cost under
 * hf_partners; other settings may change it. */
int hf_card_points(int card);

/* Return an action's text, such as "meld K 2", or "" for a number that is not an action. */
const char *hf_action_text(int action);

/* Return the action with exactly this text, or HF_NONE. */
int hf_action_from_text(const char *text);

/* ---- Errors ---- */

typedef enum {
    HF_OK = 0,
    HF_BAD_RULES,
    HF_BAD_DECK,
    HF_BAD_ROUND,
    HF_BAD_SEAT,
    HF_BAD_ARGUMENT,
    HF_ILLEGAL_ACTION,
    HF_BAD_MELDS,
    HF_BAD_TURN,
    HF_BAD_BACK_HAND,
    HF_BAD_SIZES,
    HF_BAD_KNOWN,
    HF_TOO_MANY_CARDS,
    HF_NO_SAMPLE,
    HF_EVALUATOR_OFF,
    HF_NO_WEIGHTS,
    HF_WRONG_WEIGHTS
} hf_status;

/* Return a sentence that explains a status. */
const char *hf_status_text(hf_status status);

/* ---- Random numbers ---- */

/* A SplitMix64 generator. */
typedef struct {
    uint64_t state;
} hf_rng;

/* Return a generator. Different streams of one seed are independent. */
hf_rng hf_rng_new(uint64_t seed, uint64_t stream);

/* Return 64 random bits. */
uint64_t hf_rng_next(hf_rng *rng);

/* Return a number from 0 to limit - 1. */
uint32_t hf_rng_below(hf_rng *rng, uint32_t limit);

/* ---- Settings ---- */

enum { HF_RED_THREES_PLACE, HF_RED_THREES_LAY, HF_RED_THREES_DEAD };

enum { HF_WILDS_FEWER, HF_WILDS_HALF };

/* The settings that docs/rules.md describes. Start from a preset, because zero is not every default. */
typedef struct {
    int32_t players, decks, hand_size, rounds, out_bonus, out_clean, out_dirty;
    int32_t take_cards;                    /* 0 takes the whole pile */
    int32_t upcard, final_discard, asking; /* each 0 or 1 */
    int32_t red_threes;                    /* an HF_RED_THREES_ value */
    int32_t wilds;                         /* an HF_WILDS_ value */
    int32_t red_three_points, black_three_points, clean_bonus, dirty_bonus;
    int32_t threshold_count; /* with 0, a team's threshold depends on its total */
    int32_t thresholds[HF_MAX_THRESHOLDS];
} hf_rules;

/* Return the default settings. */
hf_rules hf_partners(void);

/* Return the settings of the preset `family`. */
hf_rules hf_family(void);

/* Return HF_OK if the settings are allowed, and otherwise HF_BAD_RULES. */
hf_status hf_check_rules(const hf_rules *rules);

/* ---- A round with every card known ---- */

/* Cards in no order. */
typedef struct {
    uint8_t count[16]; /* by card; the last entry is always 0 */
    uint64_t at_least; /* bit 16 * n + card is set if count[card] > n, for n from 0 to 3 */
    int32_t size;
} hf_cards;

/* A meld of three to seven cards. With seven it is a canasta. */
typedef struct {
    uint8_t rank, naturals, twos, jokers;
} hf_meld;

/* What a team has on the table. In a mask of ranks, bit r stands for rank r. Arrays by rank or by card
 * are padded with zeros to 16 entries. */
typedef struct {
    uint8_t size[16];       /* by rank: the cards in the open meld, or 0 if there is none */
    uint8_t wilds[16];      /* by rank: how many of those cards are wild */
    uint8_t jokers[16];     /* by rank: how many of those wilds are jokers */
    uint8_t started[16];    /* by rank: how many melds the team had started before this one */
    uint8_t melded[16];     /* by card: all that it has laid, with canastas and red threes */
    uint16_t open;          /* the mask of ranks with an open meld */
    uint16_t takes_wild;    /* the mask of open melds to which a wild may be added */
    uint16_t sixes;         /* the mask of open melds with six cards */
    uint8_t cards_per_wild; /* how many cards a meld needs for each further wild, that wild included */
    uint8_t melds_started;
    uint8_t clean, dirty, red_threes;
    bool opened;
    int32_t points; /* of the melded cards, without bonuses */
    int32_t threshold;
    int32_t total;                     /* the team's score before this round */
    uint8_t canastas[HF_MAX_CANASTAS]; /* oldest first, each as 16 * rank + 4 * twos + jokers */
} hf_team;

typedef struct {
    hf_action_set legal; /* for the seat hf_to_act; empty once the round is over */
    hf_rules rules;
    int32_t round;           /* from 0 */
    int32_t turn;            /* the seat whose turn it is; while it asks, its partner acts */
    int32_t phase;           /* an HF_PHASE_ value */
    int32_t question;        /* the rank just asked about, or HF_NONE */
    int32_t went_out;        /* a seat, or HF_NONE */
    uint16_t asked, refused; /* masks of the ranks asked about in this turn, and of those refused */
    int32_t stock_size;
    int32_t skipped; /* how many cards the deal moved to the bottom of the stock to find the upcard */
    hf_cards hands[HF_MAX_SEATS];
    hf_cards backs[HF_MAX_SEATS]; /* a back hand is empty once it has been picked up */
    hf_cards due;                 /* the other cards of a take, until the opening is complete */
    hf_cards pile;
    /* By seat and card: what everyone knows that the seat holds or is due, because it took those cards
     * with a pile and has not played such a card since. */
    uint8_t known[HF_MAX_SEATS][16];
    hf_team teams[2];                 /* seat s is in teams[s % 2] */
    uint8_t pile_order[HF_MAX_CARDS]; /* the top card is pile_order[pile.size - 1] */
    uint8_t stock[HF_MAX_CARDS];      /* the top card is stock[stock_size - 1] */
} hf_state;

/* Start a round from a deck of `size` cards, top card first. The totals are the teams' scores so far. */
hf_status hf_deal(hf_state *state, const hf_rules *rules, const uint8_t *deck, int32_t size, int32_t round,
                  int32_t total0, int32_t total1);

/* Start a round from a deck that is shuffled with `rng`. */
hf_status hf_deal_shuffled(hf_state *state, const hf_rules *rules, hf_rng *rng, int32_t round, int32_t total0,
                           int32_t total1);

/* Return the seat that must choose an action. */
int hf_to_act(const hf_state *state);

/* Return whether an action is legal. Any number may be given. */
bool hf_is_legal(const hf_state *state, int action);

/* Return the action that a referee plays without asking, or HF_NONE. That is a draw when the pile cannot be
 * taken, and a red three under HF_RED_THREES_LAY. */
int hf_forced_action(const hf_state *state);

/* Write the legal actions in rising order, and return how many there are. */
int hf_legal_actions(const hf_state *state, uint8_t actions[HF_ACTIONS]);

/* Play an action for the seat to act. An illegal one returns HF_ILLEGAL_ACTION and changes nothing. */
hf_status hf_apply(hf_state *state, int action);

/* Return what a team (0 or 1) scores in this round, or would score if the round ended now. */
int32_t hf_score(const hf_state *state, int team);

typedef struct {
    int32_t melded_cards, clean_canastas, dirty_canastas, red_threes, going_out;
    int32_t cards_left; /* for the cards in hands and back hands; never positive */
} hf_score_parts;

/* Return the parts that add up to hf_score. */
hf_score_parts hf_itemised_score(const hf_state *state, int team);

/* Return what a team (0 or 1) has on the table: melded cards, canastas and red threes. */
int32_t hf_table_score(const hf_state *state, int team);

/* ---- What one seat can see ---- */

typedef struct {
    hf_meld melds[HF_MAX_MELDS]; /* canastas and open melds */
    int32_t meld_count;
    int32_t red_threes;
    int32_t total;
} hf_team_view;

/* To fill in a view, start from all zeros and remember to set `question`. */
typedef struct {
    hf_rules rules;
    int32_t round, seat, turn, phase;
    int32_t question;        /* the rank just asked about, or HF_NONE */
    uint16_t asked, refused; /* masks of ranks */
    int32_t stock_size;
    int32_t pile_size;
    int32_t hand_sizes[HF_MAX_SEATS]; /* without back hands that are still face down */
    uint8_t has_back_hand[HF_MAX_SEATS];
    uint8_t hand[16];                /* by card */
    uint8_t due[16];                 /* by card */
    uint8_t known[HF_MAX_SEATS][16]; /* by seat and card: cards known to be in a hand; may be all zeros */
    hf_team_view teams[2];
    uint8_t pile[HF_MAX_CARDS]; /* the top card is last */
} hf_view;

/* Write what a seat can see, with the cards that each seat is publicly known to hold. */
hf_status hf_view_of(const hf_state *state, int seat, hf_view *view);

/* Keep track of the cards that each seat is known to hold, from the actions that a bot is told about. Start
 * each round with all zeros. For HF_TAKE, `taken` holds the cards of the event: those that left the pile,
 * with the top card last. For other actions it is not read. Copy the rows of the other seats into
 * hf_view.known. */
hf_status hf_track_known(uint8_t known[HF_MAX_SEATS][16], int seat, int action, const uint8_t *taken,
                         int32_t taken_size);

/* A checked view, from which rounds can be sampled quickly. */
typedef struct {
    hf_state seen;                /* the round without its hidden cards; do not play it */
    int32_t seat;                 /* whose view this is */
    int32_t hidden[HF_MAX_SEATS]; /* by seat: how many cards of its hand are not known */
    uint8_t has_back_hand[HF_MAX_SEATS];
    int32_t laid_red_threes; /* a mask of the seats that have had to lay every red three in their hands */
    int32_t pool_size;
    uint8_t pool[HF_MAX_CARDS]; /* the cards whose place is not known */
} hf_sampler;

/* Check a view and prepare to sample from it. A view that no game can reach returns an error, and the sampler
 * must then not be used. */
hf_status hf_sampler_init(hf_sampler *sampler, const hf_view *view);

/* Write a round that agrees with the view, with its hidden cards dealt at random. This can only fail, with
 * HF_NO_SAMPLE, for a view from the middle of another seat's turn. */
hf_status hf_sample(const hf_sampler *sampler, hf_rng *rng, hf_state *state);

/* ---- Policies and rollouts ---- */

/* A policy uses only what the seat to act can see. Each returns HF_NONE if the round is over. */
enum { HF_POLICY_RANDOM, HF_POLICY_GREEDY, HF_POLICY_QUICK, HF_POLICIES };

/* Return a legal action, each with the same chance. */
int hf_random_action(const hf_state *state, hf_rng *rng);

/* Return what the sample bot `greedy` would play. */
int hf_greedy_action(const hf_state *state);

/* Return the choice of a few rules of thumb, which are stronger than `greedy`. */
int hf_quick_action(const hf_state *state);

/* Return the action of an HF_POLICY_ value, or HF_NONE for any other number. */
int hf_policy_action(const hf_state *state, int policy, hf_rng *rng);

/* Finish the round with every seat playing a policy. Return the number of actions played. */
int32_t hf_play_out(hf_state *state, int policy, hf_rng *rng);

/* Play each action in the same `samples` sampled rounds, and finish each round with a policy. The result of
 * action a in the i-th sample is written to margins[i * action_count + a]: the round's score for the team
 * of the view's seat, minus the other team's. The view's seat must be the one to act.
 *
 * The samples are numbered from `first_sample`, and each depends only on the seed and its number. So a
 * search can be split between calls or threads in any way, and gives the same margins. */
hf_status hf_rollouts(const hf_sampler *sampler, const uint8_t *actions, int32_t action_count, int policy,
                      uint64_t seed, uint64_t first_sample, int32_t samples, int32_t *margins);

/* ---- The evaluator ---- */

/* The network that docs/evaluator.md describes. Load it once; it never changes afterwards. */
typedef struct hf_evaluator hf_evaluator;

/* Read the network from a file of weights. With a NULL path, that is the file in the variable
 * HANDFOOT_WEIGHTS, which handfoot sets for every bot that it starts. Release the result with free().
 *
 * After an error, `*evaluator` is NULL. HF_EVALUATOR_OFF means that a league withholds the evaluator from
 * this bot. HF_WRONG_WEIGHTS means that the file is from another release. */
hf_status hf_evaluator_load(const char *path, hf_evaluator **evaluator);

/* Both figures are for the team of the view's seat, if every seat plays like `expert` after the action. */
typedef struct {
    int32_t action;
    float points;     /* the expected margin of this round */
    float win_chance; /* of the game, from 0 to 1; a draw counts as half */
} hf_action_value;

/* Write the legal actions with their values, best first, and write how many there are. This is Python's
 * `evaluate`. A seat that is not to act has no actions. */
hf_status hf_evaluate_actions(const hf_evaluator *evaluator, const hf_sampler *sampler,
                              hf_action_value values[HF_ACTIONS], int32_t *count);

/* Return what the sample bot `expert` would play, or HF_NONE if the round is over. */
int hf_expert_action(const hf_evaluator *evaluator, const hf_state *state);

/* Do what hf_rollouts does, with the evaluator's quick player in every seat. It finishes this turn, and plays
 * `turns` more turns of any seat. If the round goes on after those, the margin is the network's estimate.
 * With HF_NONE for `turns`, the round is played to its end. */
hf_status hf_expert_rollouts(const hf_evaluator *evaluator, const hf_sampler *sampler, const uint8_t *actions,
                             int32_t action_count, int32_t turns, uint64_t seed, uint64_t first_sample,
                             int32_t samples, int32_t *margins);

/* ---- Whole games, many at once, for training ---- */

enum { HF_OBSERVATION_SIZE = 187 };

/* An opponent is HF_NONE, an HF_POLICY_ value, or this. Only this one needs an evaluator. */
enum { HF_OPPONENT_EXPERT = HF_POLICIES };

/* Write what a seat can see as numbers, and a 1 for each of its legal actions. This is the encoding of
 * Python's handfoot_rl.encode, which docs/learning.md describes. */
hf_status hf_encode(const hf_state *state, int seat, float observation[HF_OBSERVATION_SIZE],
                    int8_t mask[HF_ACTIONS]);

/* A game in training. It always waits for a choice: an hf_forced_action is played at once. */
typedef struct {
    hf_state state;
    hf_rng deals, choices; /* these are separate, so that the deals do not depend on the play */
    int32_t opponent;      /* who plays team 1, or HF_NONE if the caller plays every seat */
} hf_game;

/* Where the results for `count` games go. Each array has one row for each game. */
typedef struct {
    float *observations; /* HF_OBSERVATION_SIZE in a row, for the seat to act */
    int8_t *masks;       /* HF_ACTIONS in a row */
    int32_t *seats;      /* the seat to act */
    /* hf_games_reset does not use the rest. */
    int32_t *margins;          /* of the rounds that ended in this step, for the team that acted */
    uint8_t *ended;            /* 1 if the game ended in this step, so that the row shows the next game */
    int32_t *totals;           /* two in a row, written only for a game that ended */
    float *final_observations; /* for the seat that acted, written only for a game that ended */
} hf_games_output;

/* Start `count` games. The deals of game i depend only on the seed and on i. The evaluator may be NULL. */
hf_status hf_games_reset(hf_game *games, int32_t count, const hf_rules *rules, int opponent,
                         const hf_evaluator *evaluator, uint64_t seed, const hf_games_output *output);

/* Play one action in each game. A game that ends is followed by a new one. If an action is illegal, no game
 * changes and the first such game's index is returned. Otherwise HF_NONE is returned. Pass the evaluator that
 * hf_games_reset got. */
int32_t hf_games_step(hf_game *games, int32_t count, const int32_t *actions, const hf_evaluator *evaluator,
                      const hf_games_output *output);

#ifdef __cplusplus
}
#endif

#endif
