"""This module keeps a run's standings up to date as its games finish."""

from collections.abc import Iterable
from typing import Self

from handfoot_harness.ratings import Results, SequentialTest, Tally, summarize
from handfoot_harness.store.errors import damaged
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.tournament.schedule import total_games
from handfoot_harness.tournament.settings import RunSettings


class Scoreboard:
    """A scoreboard counts a run's games, and applies its stopping rule."""

    def __init__(self, settings: RunSettings, rows: Iterable[GameRow] = ()) -> None:
        self.settings = settings
        self.total = total_games(settings)
        self.games = 0
        self.last_id = 0
        """`GameStore.rows(last_id)` gives the games that it has yet to see."""
        self._tally = Tally(settings.names, settings.rules)
        self._evidence = (
            SequentialTest(settings.stopping, settings.names[0], settings.rules)
            if settings.stopping
            else None
        )
        for row in rows:
            self.add(row)

    @classmethod
    def read(cls, store: GameStore) -> Self:
        """Count a run's stored games, without the deals after the one that decided its stopping rule."""
        settings = RunSettings.read(store)
        board, names = cls(settings), set(settings.names)
        for row in store.rows():
            if not (settings.one_game or names.issuperset((row.a, row.b))):
                raise damaged(store.database.path, "a game names a bot that is not in the run")
            board.add(row)
        if (last := board.deciding_deal) is None:
            return board
        return cls(settings, (row for row in store.rows() if row.deal <= last))

    def add(self, row: GameRow) -> None:
        outcome = row.outcome
        self.games, self.last_id = self.games + 1, row.id
        self._tally.add(outcome)
        if self._evidence:
            self._evidence.add(outcome)

    @property
    def deciding_deal(self) -> int | None:
        return self._evidence.deciding_deal if self._evidence else None

    @property
    def is_finished(self) -> bool:
        return self.deciding_deal is not None or (self.total is not None and self.games >= self.total)

    def results(self) -> Results:
        return summarize(self._tally, anchor=self.settings.anchor, evidence=self._evidence)
