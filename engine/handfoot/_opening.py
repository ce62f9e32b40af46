"""How far the cards in a hand can take a team toward its threshold."""

from functools import cache, lru_cache

from ._cards import CARD, Card
from ._counts import AT_LEAST_2, BIT, NATURAL_KINDS, SHIFT, kinds
from ._team import CANASTA_SIZE, Team

_TWOS, _JOKERS = SHIFT["2"], SHIFT["X"]
_WILDS_THAT_MATTER = 8  # eight twos pass the highest threshold


def points_within_reach(
    hand: int, team: Team, rank: Card | None = None, naturals: int = 0, wilds: int = 0
) -> int:
    """The most points that `hand` could add to the team's melds.

    `naturals` and `wilds` are first laid on the meld of `rank`; they are neither in `hand` nor counted.
    """
    melds = team._melds
    ranks = []
    for card in _ranks((hand + AT_LEAST_2) & NATURAL_KINDS | team._open | (BIT[rank] if rank else 0)):
        meld = melds.get(card)
        laid, laid_wild = (meld.naturals, meld.wilds) if meld else (0, 0)
        if card is rank:
            laid += naturals
            laid_wild += wilds
        ranks.append((card.points, laid, laid_wild, hand >> SHIFT[card] & 0xFF))
    return _most_points(tuple(ranks), hand >> _TWOS & 0xFF, hand >> _JOKERS & 0xFF)


@cache
def _ranks(mask: int) -> tuple[Card, ...]:
    return tuple(CARD[card] for card in kinds(mask))


@lru_cache(maxsize=1 << 14)
def _most_points(ranks: tuple[tuple[int, int, int, int], ...], twos: int, jokers: int) -> int:
    """Share the wilds among the ranks as well as can be: a small knapsack."""
    spare = min(twos + jokers, _WILDS_THAT_MATTER)
    best = {0: 0}  # wilds used -> points of naturals
    for points, laid, laid_wild, held in ranks:
        options = _ways_to_lay(laid, laid_wild, held)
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
def _ways_to_lay(laid: int, laid_wild: int, held: int) -> tuple[tuple[int, int], ...]:
    """For one rank: each number of wilds that can be laid, rising, with the most naturals that go with it."""
    if laid + laid_wild == CANASTA_SIZE:
        return _ways_to_lay(0, 0, held)
    best = {0: 0}
    for naturals in range(min(held, CANASTA_SIZE - laid - laid_wild) + 1):
        for wilds in range(CANASTA_SIZE - laid - laid_wild - naturals + 1):
            size = laid + laid_wild + naturals + wilds
            if size < 3 or laid_wild + wilds >= laid + naturals:
                continue
            next_meld = _ways_to_lay(0, 0, held - naturals) if size == CANASTA_SIZE else ((0, 0),)
            for more_wilds, more_naturals in next_meld:
                best[wilds + more_wilds] = max(best.get(wilds + more_wilds, 0), naturals + more_naturals)
    return tuple(sorted(best.items()))
