"""Compute the ladder's ratings. They are fitted to the games of all versions, including replaced ones."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Final, NamedTuple

import trio

from handfoot_harness.league.db.ratings import add_ratings, games_at_last_rating
from handfoot_harness.league.db.submissions import Submission, SubmissionStatus, all_versions
from handfoot_harness.league.folder import League
from handfoot_harness.live.feed import Leaderboard, Row
from handfoot_harness.ratings import Pairing, Standing, Tally, rate_bots, summarize_pairing
from handfoot_harness.store.database import Database
from handfoot_harness.store.errors import DatabaseBusyError
from handfoot_harness.store.games import GameStore

PROVISIONAL_ABOVE: Final = 60
"""A rating is provisional while the half-width of its 95% interval is above this."""

_HISTORY_GROWTH: Final = 1.15
"""A version's rating is stored whenever its games have grown by this factor, so its history stays short."""
_MIN_GAMES_IN_HISTORY: Final = 8
_MIN_PAUSE_SECONDS: Final = 0.5
_SHARE_OF_TIME: Final = 0.01
"""The share of one core that fitting may use. A large league's ratings are therefore updated less often."""


@dataclass(frozen=True, slots=True)
class RatedVersion:
    """This is a version together with its results and its rating."""

    version: Submission
    standing: Standing
    """Under the version's label. It has no rating until games connect it with the anchor."""
    is_anchor: bool

    @property
    def provisional(self) -> bool:
        elo95 = self.standing.elo95
        return not self.is_anchor and (elo95 is None or elo95 > PROVISIONAL_ABOVE)


class Score(NamedTuple):
    """A score counts one version's results against one opponent."""

    losses: int
    draws: int
    wins: int

    @property
    def share(self) -> float:
        return (self.wins + self.draws / 2) / sum(self)


@dataclass(frozen=True)
class LadderSnapshot:
    """A snapshot is the ladder at one moment. It is immutable, so any thread may read it."""

    games: int = 0
    versions: Mapping[str, RatedVersion] = field(default_factory=dict)
    """By label, best first."""
    scores: Mapping[str, Mapping[str, Score]] = field(default_factory=dict)
    """By label, and by the opponent's."""
    pairings: Sequence[Pairing] = ()
    """The pairings of all versions, which are named by their labels."""
    online: frozenset[int] = frozenset()
    """The ids of the remote versions that are connected."""

    def versions_of(self, bot: str) -> list[RatedVersion]:
        """Return a bot's versions, oldest first. `bot` is a name or a label, in any letter case."""
        found = (
            each
            for label, each in self.versions.items()
            if bot.lower() in (label.lower(), each.version.name.lower())
        )
        return sorted(found, key=lambda each: each.version.id)

    @cached_property
    def active(self) -> list[RatedVersion]:
        return [each for each in self.versions.values() if each.version.state is SubmissionStatus.ACTIVE]

    def active_pairings(self) -> list[Pairing]:
        """Return the pairings between active versions, with the bots' names in place of their labels."""
        names = {each.version.label: each.version.name for each in self.active}
        return [
            replace(each, a=names[each.a], b=names[each.b])
            for each in sorted(self.pairings, key=lambda each: (each.a, each.b))
            if each.a in names and each.b in names
        ]

    @cached_property
    def leaderboard(self) -> Leaderboard:
        rows = tuple(
            Row(
                replace(each.standing, name=version.name),
                version.owner,
                version.version,
                each.provisional,
                online,
            )
            for each in self.active
            for version in [each.version]
            for online in [version.id in self.online if version.is_remote else None]
        )
        anchor = next((each.version.name for each in self.active if each.is_anchor), None)
        return Leaderboard(self.games, rows, anchor=anchor)


class Standings:
    """This class keeps the ladder's snapshot up to date, and passes each new one to `on_change`."""

    def __init__(self, league: League, anchor: str, on_change: Callable[[LadderSnapshot], None]) -> None:
        self.snapshot = LadderSnapshot()
        self.online: Callable[[], frozenset[int]] = frozenset
        self._league, self._anchor, self._on_change = league, anchor, on_change
        self._tally, self._last_id = Tally(rules=league.settings.rules), 0
        self._fitted: dict[str, Standing] = {}
        self._scores: dict[str, dict[str, Score]] = {}
        self._pairings: dict[tuple[str, str], Pairing] = {}
        self._fixed: str | None = None
        self._stored_games: dict[int, int] | None = None
        self._fit_due = 0.0
        self._refreshing = trio.Lock()

    async def run(self) -> None:
        while True:
            await trio.sleep(_MIN_PAUSE_SECONDS)
            await self.refresh()

    async def refresh(self) -> None:
        """Update the list of versions. Also read new games and update the ratings, if that is due."""
        async with self._refreshing:
            snapshot = await self._league.query(self._read)
            if snapshot.online != (online := self.online()):
                snapshot = replace(snapshot, online=online)
            if snapshot is not self.snapshot:
                self.snapshot = snapshot
                self._on_change(snapshot)

    def _read(self, database: Database) -> LadderSnapshot:
        before = self._last_id
        met: set[tuple[str, str]] = set()
        began = time.thread_time()
        if time.monotonic() >= self._fit_due:
            with GameStore.open(self._league.folder) as store:
                for row in store.rows(self._last_id):
                    self._tally.add(row.outcome)
                    self._last_id = row.id
                    met.add((row.a, row.b))
        # After the games, so that it has every version that they name.
        versions = {each.label: each for each in all_versions(database)}
        if self._last_id != before:
            self._fit(versions)
            self._count(met)
            if before:  # the first fit is unusually slow: it reads every game, and loads NumPy
                self._fit_due = time.monotonic() + (time.thread_time() - began) / _SHARE_OF_TIME
        elif versions == {label: each.version for label, each in self.snapshot.versions.items()}:
            return self.snapshot
        snapshot = self._snapshot(versions)
        with suppress(DatabaseBusyError):  # the next snapshot adds what this one could not
            self._store_history(database, snapshot)
        return snapshot

    def _fit(self, versions: Mapping[str, Submission]) -> None:
        # The anchor's first version stays fixed, so that the scale survives a change to the house bot.
        played = set(self._tally.names)
        anchors = (label for label, each in versions.items() if each.name.lower() == self._anchor)
        self._fixed = next(filter(played.__contains__, anchors), None)
        anchor = (self._fixed, self._league.settings.anchor_elo) if self._fixed else None
        self._fitted = {each.name: each for each in rate_bots(self._tally, anchor)}

    def _count(self, met: set[tuple[str, str]]) -> None:
        """Update the results of these pairings, without changing what earlier snapshots hold."""
        fresh = {label: dict(self._scores.get(label, {})) for pair in met for label in pair}
        for pair in met:
            pairing = self._tally.pairing(*pair)
            self._pairings[pairing.a, pairing.b] = summarize_pairing(pairing)
            fresh[pairing.a][pairing.b] = Score(*pairing.games)
            fresh[pairing.b][pairing.a] = Score(*reversed(pairing.games))
        self._scores = self._scores | fresh

    def _snapshot(self, versions: Mapping[str, Submission]) -> LadderSnapshot:
        fitted = self._fitted
        group = fitted[self._fixed].group if self._fixed else None
        unplayed = rate_bots(Tally([label for label in versions if label not in fitted]))
        rated = []
        for standing in (*fitted.values(), *unplayed):
            if group is not None and standing.group == group:
                standing = replace(standing, group=1)
            else:
                standing = replace(standing, elo=None, elo95=None, penalized=False, group=None)
            rated.append(RatedVersion(versions[standing.name], standing, standing.name == self._fixed))
        rated.sort(
            key=lambda each: (each.standing.elo is None, -round(each.standing.elo or 0, 4), each.version.id)
        )
        games = sum(each.games for each in fitted.values()) // 2
        return LadderSnapshot(
            games, {each.version.label: each for each in rated}, self._scores, [*self._pairings.values()]
        )

    def _store_history(self, database: Database, snapshot: LadderSnapshot) -> None:
        if self._stored_games is None:
            self._stored_games = games_at_last_rating(database)
        points = [
            (each.version.id, standing.games, standing.elo, standing.elo95)
            for each in snapshot.versions.values()
            if (standing := each.standing).elo is not None
            and standing.games
            >= max(_MIN_GAMES_IN_HISTORY, _HISTORY_GROWTH * self._stored_games.get(each.version.id, 0))
        ]
        if points:
            add_ratings(database, points)
            self._stored_games.update((id, games) for id, games, *_ in points)
