"""Suggest the games of a finished final that are most worth showing."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Final

from handfoot import Game, Phase, Record
from handfoot.internal import decks_for_replay
from handfoot_harness.store.games import GameRow, GameStore

_SUGGESTED: Final = 4
_CANDIDATES: Final = 200
"""Only this many of the closest games are searched for drama, since a final can have many thousands."""


@dataclass(frozen=True, slots=True)
class Highlights:
    """These are the games to suggest, best first. None is in both lists, and none ended in a forfeit."""

    closest: list[GameRow]
    dramatic: list[GameRow]


@lru_cache(maxsize=8)
def find_highlights(folder: Path) -> Highlights:
    with GameStore.open(folder) as store:
        candidates = heapq.nsmallest(_CANDIDATES, (row for row in store.rows() if not row.fault), key=margin)
        closest = _varied(candidates)[: (len(candidates) + 1) // 2]
        others = [row for row in candidates if row not in closest]
        drama = {row: lost_leads(played.record) for row in others if (played := store.game(row.number))}
    return Highlights(closest, _varied(sorted(filter(drama.get, drama), key=lambda row: -drama[row])))


def _varied(best_first: Iterable[GameRow]) -> list[GameRow]:
    """Return the first few games. A pairing gets a second one only when every pairing has had its first."""
    by_pairing: dict[str, list[GameRow]] = {}
    for row in best_first:
        by_pairing.setdefault(row.pairing, []).append(row)
    return [row for turn in zip_longest(*by_pairing.values()) for row in turn if row][:_SUGGESTED]


def margin(row: GameRow) -> int:
    return abs(row.a_points - row.b_points)


def lost_leads(record: Record) -> int:
    """Return the sum of the leads that a team built and then lost, each at its largest."""
    game, leads = Game(record.rules, decks_for_replay(record)), []
    for played in record.rounds:
        for action in played.actions:
            game.apply(action)
            if game.round.phase is Phase.DRAW:
                first, second = (game.totals[team] + game.round.teams[team].score for team in (0, 1))
                leads.append(first - second)
    leads.append(record.totals[0] - record.totals[1])
    peaks = [max(map(abs, run)) for _, run in groupby(filter(None, leads), lambda lead: lead > 0)]
    return sum(peaks[:-1])
