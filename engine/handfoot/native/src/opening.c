/* Which first lays still let a team reach its threshold with the cards in one hand. */
#include "internal.h"

enum {
    TWO_POINTS = 20,
    WILDS_THAT_MATTER = HF_HIGHEST_THRESHOLD / TWO_POINTS,
    JOKER_EXTRA = 30, /* what a joker is worth beyond a two */
    IMPOSSIBLE = -10000
};

/* ---- A search that is right for any hand ---- */

/* What limits the wilds of a search. */
typedef struct {
    int spare, cards_per_wild;
} wild_limits;

/* Find the ways to lay the `held` naturals of one rank, on a meld of `size` cards of which `wilds` are wild,
 * and on further melds once that one is closed. `laid` naturals and `used` wilds are on earlier melds.
 * best[n] becomes the most naturals that can be laid together with exactly n wilds. */
/* NOLINTNEXTLINE(misc-no-recursion): each call closes a canasta, so the depth is at most ten. */
static void find_ways(int size, int wilds, int held, int laid, int used, wild_limits limits, int best[]) {
    best[used] = hf_max(best[used], laid);
    int room = hf_min(hf_most_wilds(HF_CANASTA_SIZE, limits.cards_per_wild) - wilds, HF_CANASTA_SIZE - size);
    for (int more = 0; more <= hf_min(room, limits.spare - used); more++) {
        int naturals = hf_min(held, HF_CANASTA_SIZE - size - more);
        int grown = size + more + naturals;
        if (grown == HF_CANASTA_SIZE) {
            find_ways(0, 0, held - naturals, laid + naturals, used + more, limits, best);
        } else if (grown >= 3 && wilds + more <= hf_most_wilds(grown, limits.cards_per_wild)) {
            best[used + more] = hf_max(best[used + more], laid + naturals);
        }
    }
}

/* Share the wilds among the ranks in the best way, which is a small knapsack problem. */
static bool can_open_after(int sort, int first_rank, const hf_cards *hand, const hf_team *before) {
    hf_lay_cards first = hf_cards_of_lay(sort);
    hf_team team = *before;
    hf_lay(&team, first_rank, first.naturals, first.twos, first.jokers);
    int jokers = hand->count[HF_JOKER] - first.jokers;
    int spare = hf_min(hand->count[HF_TWO] - first.twos + jokers, WILDS_THAT_MATTER);
    int points[WILDS_THAT_MATTER + 1] = {team.points}; /* by wilds used, without those wilds' points */
    for (int used = 1; used <= spare; used++) {
        points[used] = IMPOSSIBLE;
    }
    for (unsigned ranks = (hf_held(hand, 2) & HF_ALL_RANKS) | team.open; ranks; ranks &= ranks - 1) {
        int rank = hf_lowest(ranks);
        int held = hand->count[rank] - (rank == first_rank ? first.naturals : 0);
        if (points[0] + (held - 2) * HF_POINTS[rank] >= team.threshold) {
            return true; /* at most two naturals of a rank need a wild */
        }
        int best[WILDS_THAT_MATTER + 1];
        for (int used = 0; used <= WILDS_THAT_MATTER; used++) {
            best[used] = IMPOSSIBLE;
        }
        find_ways(team.size[rank], team.wilds[rank], held, 0, 0, (wild_limits){spare, team.cards_per_wild},
                  best);
        for (int used = spare; used >= 0; used--) {
            int most = IMPOSSIBLE;
            for (int here = 0; here <= used; here++) {
                most = hf_max(most, points[used - here] + best[here] * HF_POINTS[rank]);
            }
            points[used] = most;
            if (most + TWO_POINTS * used + JOKER_EXTRA * hf_min(used, jokers) >= team.threshold) {
                return true;
            }
        }
    }
    return team.opened;
}

static void search_each_lay(hf_lays *lays, const hf_cards *hand, const hf_team *team) {
    for (int sort = 0; sort < HF_LAYS; sort++) {
        for (unsigned ranks = lays->ranks[sort]; ranks; ranks &= ranks - 1) {
            int rank = hf_lowest(ranks);
            lays->ranks[sort] ^= (unsigned)!can_open_after(sort, rank, hand, team) << rank;
        }
    }
}

/* ---- A direct answer for the usual hands ---- */

/* Return the points of the `count` most valuable pairs in a mask of ranks. */
static int best_pairs(unsigned pairs, int count) {
    int points = 0;
    for (; pairs && count > 0; count--) {
        int rank = hf_highest(pairs);
        points += 2 * HF_POINTS[rank];
        pairs ^= 1U << rank;
    }
    return points;
}

/* Four naturals and all their wilds fit in one meld. So while no rank has five naturals, no card takes
 * the place of another, and the best opening is simple: lay every natural that needs no wild, give the
 * wilds to the most valuable pairs, and put the other wilds wherever there is room. */
void hf_keep_lays_that_open(hf_lays *lays, const hf_cards *hand, const hf_team *team) {
    unsigned pairs = hf_held(hand, 2) & ~hf_held(hand, 3) & ~team->open & HF_ALL_RANKS;
    int missing = team->threshold - team->points;
    int places = 0; /* for wilds */
    bool crowded = false;
    for (unsigned ranks = (hf_held(hand, 2) & HF_ALL_RANKS) | team->open; ranks; ranks &= ranks - 1) {
        int rank = hf_lowest(ranks);
        int naturals = hand->count[rank] + team->size[rank] - team->wilds[rank];
        missing -= (int)(~pairs >> rank & 1) * hand->count[rank] * HF_POINTS[rank];
        places += (team->cards_per_wild == 2 ? naturals - 1 : naturals / 2) - team->wilds[rank];
        crowded |= naturals > 4;
    }
    if (crowded) {
        search_each_lay(lays, hand, team);
        return;
    }

    int jokers = hand->count[HF_JOKER];
    int wilds = hand->count[HF_TWO] + jokers;
    missing -= TWO_POINTS * hf_min(wilds, places) + JOKER_EXTRA * hf_min(jokers, places);
    if (missing <= 0 && jokers < places) {
        return;
    }
    int all_pairs = best_pairs(pairs, wilds);
    if (all_pairs < missing) {
        *lays = (hf_lays){{0}};
        return;
    }

    /* A wild that is laid now leaves one fewer for the pairs, and a two may take the place of a joker. */
    int other_pairs = best_pairs(pairs, wilds - 1);
    for (int sort = 0; sort < HF_LAYS; sort++) {
        hf_lay_cards cards = hf_cards_of_lay(sort);
        int needed = missing + (cards.twos && jokers >= places ? JOKER_EXTRA : 0);
        if (!(cards.twos || cards.jokers) || other_pairs >= needed) {
            continue;
        }
        unsigned kept = 0;
        for (unsigned ranks = lays->ranks[sort] & pairs; ranks; ranks &= ranks - 1) {
            int rank = hf_lowest(ranks);
            kept |= (unsigned)(hf_min(other_pairs + 2 * HF_POINTS[rank], all_pairs) >= needed) << rank;
        }
        lays->ranks[sort] = kept;
    }
}
