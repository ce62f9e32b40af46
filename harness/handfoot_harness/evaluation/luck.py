"""This module measures the luck of a run's games, and keeps it so that each game is measured only once."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Final

from handfoot import Record, RecordError
from handfoot_harness.machine.resources import usable_cores
from handfoot_harness.messages import log
from handfoot_harness.store.errors import damaged
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.store.luck import LuckStore

_GAMES_AT_ONCE: Final = 200
_GAMES_WORTH_A_NOTICE: Final = 2000


def measure_luck(record: Record) -> int:
    """Return by how many points the cards favoured the first bot of the game's pairing.

    For a forfeited game, it covers the cards up to the forfeit. Its mean is then zero whenever bots quit.
    """
    # Imported here, so that runs without luck adjustment do not load the native core.
    from handfoot.native.evaluator.internal import game_luck

    of_team_0 = round(game_luck(record))
    return -of_team_0 if record.swapped else of_team_0


def rows_with_luck(store: GameStore, after_id: int = 0) -> Iterator[tuple[GameRow, int]]:
    """Yield the games that `store.rows(after_id)` would, each with its luck.

    Luck that the run's folder does not hold yet is measured now, and saved there.
    """
    measured = 0
    with closing(LuckStore(store.database.path.parent)) as saved:
        while rows := list(store.select(f"WHERE id > ? ORDER BY id LIMIT {_GAMES_AT_ONCE}", after_id)):
            if rows[-1].id <= after_id:  # a damaged table could otherwise repeat games for ever
                raise damaged(store.database.path, "its games are out of order")
            luck = saved.read(rows)
            if missing := [row for row in rows if row not in luck]:
                new = dict(zip(missing, measure_stored_games(store, missing), strict=True))
                saved.save(new)
                luck |= new
                if measured < _GAMES_WORTH_A_NOTICE <= measured + len(new):
                    log.warning("Measuring the luck of the stored games…")
                measured += len(new)
            yield from ((row, luck[row]) for row in rows)
            after_id = rows[-1].id


def measure_stored_games(store: GameStore, rows: Sequence[GameRow]) -> list[int]:
    """Return the luck of these games. It uses every core, because the native core releases the GIL."""
    games = (store.game(row.number) for row in rows)
    try:
        with ThreadPoolExecutor(usable_cores()) as threads:
            # A game is missing if a stopping rule has just dropped it. Such a game is never counted.
            return list(threads.map(lambda game: measure_luck(game.record) if game else 0, games))
    except RecordError as error:
        raise damaged(store.database.path, f"a game breaks the rules ({error})") from None
