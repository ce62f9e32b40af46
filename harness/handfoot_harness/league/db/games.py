"""Query a league's games.db. A game is public once its deal has no more games to come."""

import json
from collections.abc import Sequence
from typing import Final

from handfoot_harness.store.errors import damaged
from handfoot_harness.store.games import PLAYED_ONCE, GameRow, GameStore

_IS_PLAYED_ONCE: Final = f"pairing GLOB '*{PLAYED_ONCE}'"
_IS_PUBLIC: Final = (
    f"({_IS_PLAYED_ONCE} OR "
    "EXISTS (SELECT 1 FROM games AS other WHERE other.number = games.number + 1 - 2 * games.swapped))"
)
"""SQL over the table `games`. On the ladder and in a run alike, a deal's games have numbers in a row."""


def game_number(deal: int, swapped: bool) -> int:
    """Return the number of a deal's first game, or of its second, in which the sides are swapped."""
    return 2 * deal + swapped + 1


def is_public(store: GameStore, number: int) -> bool:
    return bool(store.database.row(f"SELECT 1 FROM games WHERE number = ? AND {_IS_PUBLIC}", number))


def count_games(store: GameStore) -> int:
    return int(store.database.row("SELECT count(*) FROM games")[0])


def last_game_number(store: GameStore) -> int:
    """Return the highest number of a stored game, or 0 if there is none."""
    return int(store.database.row("SELECT coalesce(max(number), 0) FROM games")[0])


def deals_by_pairing(store: GameStore) -> dict[str, int]:
    """Count the deals that each pairing has begun. A second game is never stored without its first."""
    query = f"SELECT pairing, count(*) FROM games WHERE NOT swapped OR {_IS_PLAYED_ONCE} GROUP BY pairing"
    return dict(store.database.rows(query))


def unfinished_deals(store: GameStore) -> list[tuple[str, int]]:
    """Return the pairing and the number of each deal that lacks its second game."""
    return list(store.database.rows(f"SELECT pairing, deal FROM games WHERE NOT {_IS_PUBLIC}"))


def stored_numbers(store: GameStore, numbers: range) -> set[int]:
    query = "SELECT number FROM games WHERE number >= ? AND number < ?"
    return {number for (number,) in store.database.rows(query, numbers.start, numbers.stop)}


def games_between(store: GameStore, numbers: range) -> list[GameRow]:
    return list(store.select("WHERE number >= ? AND number < ? ORDER BY number", numbers.start, numbers.stop))


def count_results(store: GameStore, numbers: range) -> list[int]:
    """Return the losses, draws and wins of the first bot in these games."""
    query = "SELECT score, count(*) FROM games WHERE number >= ? AND number < ? GROUP BY score"
    counts = dict(store.database.rows(query, numbers.start, numbers.stop))
    return [counts.get(score, 0) for score in (0, 0.5, 1)]


def public_games(store: GameStore, numbers: range) -> list[GameRow]:
    clauses = f"WHERE number >= ? AND number < ? AND {_IS_PUBLIC} ORDER BY number"
    return list(store.select(clauses, numbers.start, numbers.stop))


def first_complete_games(store: GameStore, label: str, limit: int) -> list[int]:
    """Return the numbers of a version's first public games that nobody forfeited."""
    query = (
        f"SELECT number FROM games WHERE (a = ?1 OR b = ?1) AND fault IS NULL AND {_IS_PUBLIC} "
        "ORDER BY +number LIMIT ?2"
    )
    return [number for (number,) in store.database.rows(query, label, limit)]


def games_of_pair(store: GameStore, one: str, other: str) -> list[GameRow]:
    return list(store.select("WHERE (a = ?1 AND b = ?2) OR (a = ?2 AND b = ?1) ORDER BY number", one, other))


def latest_public_forfeits(store: GameStore, losers: Sequence[str], limit: int) -> list[tuple[int, str]]:
    """Return the number and the loser of the games that these bots lost by a fault, latest first."""
    query = (
        "SELECT number, iif(score, b, a) AS loser FROM games INDEXED BY faults WHERE fault IS NOT NULL "
        f"AND loser IN (SELECT value FROM json_each(?)) AND {_IS_PUBLIC} ORDER BY number DESC LIMIT ?"
    )
    return list(store.database.rows(query, json.dumps(losers), limit))


def public_records(
    store: GameStore, after: int, last: int, labels: str, limit: int
) -> list[tuple[int, bytes]]:
    """Return the numbers and packed records of a range of games. Either bot matches the GLOB `labels`."""
    query = (
        "SELECT number, play FROM games JOIN records USING (id) WHERE number > ?1 AND number <= ?2 "
        f"AND (+a GLOB ?3 OR +b GLOB ?3) AND {_IS_PUBLIC} ORDER BY number LIMIT ?4"
    )
    found = list(store.database.rows(query, after, last, labels, limit))
    if found and found[-1][0] <= after:  # a download would otherwise repeat games for ever
        raise damaged(store.database.path, "its games are out of order")
    return found
