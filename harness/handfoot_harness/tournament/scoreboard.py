"""This module keeps a run's standings up to date as its games finish."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from handfoot_harness.evaluation.luck import rows_with_luck
from handfoot_harness.ratings import Results, SequentialTest, Tally, UntilSure, UntilSureState, summarize
from handfoot_harness.ratings.gains import Gain, measure_gains
from handfoot_harness.store.errors import damaged
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.tournament.schedule import total_games
from handfoot_harness.tournament.settings import RunSettings


class Scoreboard:
    """A scoreboard counts a run's games, and applies its stopping rule.

    `adjust_luck` adds luck-adjusted margins for a run whose settings have none. It leaves the stopping
    rule as it is. That rule stops at no deal before `first_deal_to_decide`.
    """

    def __init__(
        self,
        settings: RunSettings,
        rows: Iterable[GameRow] = (),
        *,
        adjust_luck: bool = False,
        first_deal_to_decide: int = 0,
    ) -> None:
        self.settings = settings
        self.total = total_games(settings)
        self.games = 0
        self.last_id = 0
        """`GameStore.rows(last_id)` gives the games that it has yet to see."""
        self._tally = Tally(settings.names, settings.rules, same_deals=settings.same_deals)
        self._adjusted = adjust_luck or settings.adjust_luck
        self._evidence: SequentialTest | None = None
        if rule := settings.stopping:
            self._evidence = SequentialTest(
                rule,
                settings.names[0],
                settings.rules,
                adjust_luck_from=settings.adjust_luck_from,
                first_deal_to_decide=first_deal_to_decide,
            )
        for row in rows:
            self.add(row)

    @classmethod
    def read(cls, store: GameStore, *, adjust_luck: bool = False) -> Self:
        """Count a run's stored games, without the deals after the one that decided its stopping rule."""
        settings, first = RunSettings.read(store), 0
        if isinstance(settings.stopping, UntilSure) and not settings.stopping.may_drop_stored_deals:
            first = max((row.deal for row in store.rows()), default=0)
        board = cls(settings, adjust_luck=adjust_luck, first_deal_to_decide=first)
        board.add_new_games(store)
        if (last := board.deciding_deal) is None:
            return board
        board = cls(settings, adjust_luck=adjust_luck, first_deal_to_decide=first)
        board.add_new_games(store, last_deal=last)
        return board

    def add_new_games(self, store: GameStore, last_deal: int | None = None) -> None:
        """Count the games that were stored after the last one that this scoreboard has seen."""
        names = set(self.settings.names)
        for row, luck in self._new_games(store):
            if not (self.settings.one_game or names.issuperset((row.a, row.b))):
                raise damaged(store.database.path, "a game names a bot that is not in the run")
            if last_deal is None or row.deal <= last_deal:
                self.add(row, luck)

    def add(self, row: GameRow, luck: int = 0) -> None:
        """Count a game. `luck` is the points by which the cards favoured `row.a`."""
        outcome = replace(row.outcome, luck=luck) if luck else row.outcome
        self.games, self.last_id = self.games + 1, row.id
        self._tally.add(outcome)
        if self._evidence:
            self._evidence.add(outcome)

    @property
    def deciding_deal(self) -> int | None:
        return self._evidence.deciding_deal if self._evidence else None

    @property
    def passed(self) -> bool | None:
        """Return whether the match is shown to meet its requirement, or None if it has none."""
        state = self._evidence and self._evidence.state
        return state.passed if isinstance(state, UntilSureState) else None

    @property
    def is_finished(self) -> bool:
        return self.deciding_deal is not None or (self.total is not None and self.games >= self.total)

    def results(self) -> Results:
        return summarize(
            self._tally, anchor=self.settings.anchor, test=self._evidence, adjusted=self._adjusted
        )

    def gains(self, versions: Sequence[str]) -> list[Gain | None]:
        """Return what each of these bots but the first gains over the one before it."""
        return measure_gains(self._tally, versions, adjusted=self._adjusted)

    def luck_weight(self, a: str, b: str) -> float:
        """Return the share of each game's luck that the adjusted margin of these two bots takes out."""
        return self._tally.pairing(a, b).margins.luck_weight

    def _new_games(self, store: GameStore) -> Iterator[tuple[GameRow, int]]:
        if self._adjusted:
            return rows_with_luck(store, self.last_id)
        return ((row, 0) for row in store.rows(self.last_id))
