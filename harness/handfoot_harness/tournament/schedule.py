"""This module lists a run's games, and chooses the order to play them in."""

import itertools
from collections.abc import Container, Iterator, Mapping
from typing import Final

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.executors.base import Block
from handfoot_harness.tournament.numbering import GameNumbers
from handfoot_harness.tournament.settings import Entrant, RunSettings

# Starting a process costs about as much as a game. So with more bots than can be kept alive, a few
# stay alive while the others take turns to meet them, for several deals at a time.
_FEW_BOTS: Final = 5
_BOTS_THAT_STAY: Final = 4
_DEALS_IN_A_RANGE: Final = 10

SHARED_DECK_KEY: Final = "0-1"
"""With --same-deals, every pairing gets the deals that a match with the same seed would get."""

# On shared deals a process plays in one pairing only. With more pairings than can keep their processes,
# every range of deals starts them all again. So ranges are long, and grow, which keeps their number small.
_FEW_PAIRINGS_ON_SHARED_DEALS: Final = 4
_DEALS_IN_THE_FIRST_SHARED_RANGE: Final = 50
_GROWTH_OF_SHARED_RANGES: Final = 3


def pairings(settings: RunSettings) -> list[tuple[Entrant, Entrant]]:
    if settings.gauntlet:
        return [(settings.entrants[0], other) for other in settings.entrants[1:]]
    return list(itertools.combinations(settings.entrants, 2))


def total_games(settings: RunSettings) -> int | None:
    if settings.one_game:
        return 1
    return None if settings.deals is None else 2 * settings.deals * len(pairings(settings))


def blocks(
    settings: RunSettings, bots: Mapping[str, BotCopy], played: Container[int], size: int
) -> Iterator[Block]:
    """Yield the games whose numbers are not in `played`, in blocks of at most `size` deals."""
    order, numbers = pairings(settings), GameNumbers(settings)
    index = {entrant.name: index for index, entrant in enumerate(settings.entrants)}
    if len(settings.entrants) > _FEW_BOTS:
        order.sort(key=lambda pair: (pair[0].position // _BOTS_THAT_STAY, pair[1].position))

    for deals in _deal_ranges(settings, size):
        for (a, b), offset, swapped in itertools.product(order, range(0, len(deals), size), (False, True)):
            numbered = [
                (numbers.first_game(index[a.name], index[b.name], deal) + swapped, deal)
                for deal in deals[offset:][:size]
            ]
            if games := tuple(game for game in numbered if game[0] not in played):
                yield Block(
                    bots=(bots[a.name], bots[b.name]),
                    pairing=f"{a.position}-{b.position}",
                    swapped=swapped,
                    games=games,
                    rules=settings.rules,
                    seed=settings.seed,
                    time=settings.time,
                    batch=settings.batch or 1,
                    deck_key=SHARED_DECK_KEY if settings.same_deals else None,
                    adjust_luck=settings.adjust_luck,
                )


def _deal_ranges(settings: RunSettings, size: int) -> Iterator[range]:
    """Yield the run's deals in ranges. Every pairing plays one range before any begins the next."""
    length, growth = 1, 1
    if settings.same_deals and len(pairings(settings)) > _FEW_PAIRINGS_ON_SHARED_DEALS:
        length, growth = _DEALS_IN_THE_FIRST_SHARED_RANGE, _GROWTH_OF_SHARED_RANGES
        length += -length % size
    elif len(settings.entrants) > _FEW_BOTS:
        length = _DEALS_IN_A_RANGE
    length = max(length - length % size, size)
    start = 0
    while settings.deals is None or start < settings.deals:
        yield range(start, start + length if settings.deals is None else min(start + length, settings.deals))
        start, length = start + length, length * growth
