"""This module finds the melds and adds after which a team can still reach its opening threshold."""

from functools import cache, lru_cache
from typing import Final

from ._actions import LAYS, Action, Lay
from ._cards import NATURALS, Card
from ._counts import AT_LEAST_2, FOLD, NATURAL_KINDS, by_ranks, unpack
from ._team import CANASTA_SIZE, Team, most_wilds

_TWOS, _JOKERS = Card.TWO.number, Card.JOKER.number
_WILDS_THAT_MATTER: Final = 15  # fifteen twos reach the highest threshold
_RANKS: Final = by_ranks([(rank, rank.number, rank.points) for rank in NATURALS])


def lays_that_can_open(actions: tuple[Action, ...], hand: int, team: Team) -> tuple[Action, ...]:
    """Return those of these melds and adds after which the threshold can still be reached.

    Four naturals and three wilds fit in one meld. So while no rank has five naturals, cards do not compete
    for places, and the best opening is simple: lay every natural that needs no wild, give the wilds to the
    pairs with the most points, and put the other wilds wherever there is room. Other hands need a search.
    """
    held, melds = unpack(hand), team._melds
    short, is_half = team.threshold - team.points, team._terms[0] == "half"
    pairs: list[int] = []  # the points of each pair, highest first
    places = 0  # for wilds
    for rank, number, points in _RANKS[((hand + AT_LEAST_2) & NATURAL_KINDS | team._open) % FOLD]:
        naturals = held[number]
        if rank in melds:
            short -= naturals * points
            naturals += melds[rank].naturals
            places -= melds[rank].wilds
        elif naturals == 2:
            pairs.insert(0, 2 * points)
        else:
            short -= naturals * points
        if naturals > 4:
            return tuple([action for action in actions if _search(LAYS[action], hand, team)])
        places += naturals // 2 if is_half else naturals - 1  # `most_wilds`, without the call

    jokers = held[_JOKERS]
    wilds = held[_TWOS] + jokers
    if not wilds:
        return actions if short <= 0 else ()
    short -= 20 * min(wilds, places) + 30 * min(jokers, places)
    if sum(pairs[:wilds]) < short:
        return ()

    # A wild laid now leaves one fewer for the pairs, and a two may take the place of a joker.
    other_pairs = sum(pairs[: wilds - 1])
    if other_pairs >= short and jokers < places:
        return actions
    kept = []
    for action in actions:
        if action.wild:
            lay = LAYS[action]
            this_pair = 2 * lay.rank.points if lay.naturals == 2 == held[lay.rank.number] else 0
            lost = 30 if action.wild == "2" and jokers >= places else 0
            if min(other_pairs + this_pair, sum(pairs[:wilds])) - lost < short:
                continue
        kept.append(action)
    return tuple(kept)


def _search(first: Lay, hand: int, team: Team) -> bool:
    """Return whether the threshold can be reached after laying `first`. This works for any hand."""
    held = unpack(hand - first.counts)
    ranks = []
    for rank, number, points in _RANKS[((hand + AT_LEAST_2) & NATURAL_KINDS | team._open) % FOLD]:
        meld = team._melds.get(rank)
        laid, laid_wild = (meld.naturals, meld.wilds) if meld else (0, 0)
        if rank is first.rank:
            laid += first.naturals
            laid_wild += bool(first.wild)
        ranks.append((points, laid, laid_wild, held[number]))
    short = team.threshold - team.points - first.points
    return short <= 0 or _most_points(tuple(ranks), held[_TWOS], held[_JOKERS], team._terms[0]) >= short


@lru_cache(maxsize=1 << 10)
def _most_points(ranks: tuple[tuple[int, int, int, int], ...], twos: int, jokers: int, limit: str) -> int:
    """Return the most points that can be laid. Sharing the wilds among the ranks is a knapsack problem."""
    spare = min(twos + jokers, _WILDS_THAT_MATTER)
    best = {0: 0}  # wilds used -> points of naturals
    for points, laid, laid_wild, held in ranks:
        options = _ways_to_lay(laid, laid_wild, held, limit)
        shared: dict[int, int] = {}
        for used, sum_so_far in best.items():
            for wilds, naturals in options:
                if used + wilds > spare:
                    break
                if (total := sum_so_far + naturals * points) > shared.get(used + wilds, -1):
                    shared[used + wilds] = total
        best = shared
    return max(total + 20 * used + 30 * min(used, jokers) for used, total in best.items())


@cache
def _ways_to_lay(laid: int, laid_wild: int, held: int, limit: str) -> tuple[tuple[int, int], ...]:
    """Return the ways to lay one rank, as pairs of a number of wilds and the most naturals to go with it.

    They are sorted by the number of wilds.
    """
    if laid + laid_wild == CANASTA_SIZE:
        return _ways_to_lay(0, 0, held, limit)
    best = {0: 0}
    for naturals in range(min(held, CANASTA_SIZE - laid - laid_wild) + 1):
        for wilds in range(CANASTA_SIZE - laid - laid_wild - naturals + 1):
            size = laid + laid_wild + naturals + wilds
            if size < 3 or laid_wild + wilds > most_wilds(laid + naturals, limit):
                continue
            next_meld = _ways_to_lay(0, 0, held - naturals, limit) if size == CANASTA_SIZE else ((0, 0),)
            for more_wilds, more_naturals in next_meld:
                best[wilds + more_wilds] = max(best.get(wilds + more_wilds, 0), naturals + more_naturals)
    return tuple(sorted(best.items()))
