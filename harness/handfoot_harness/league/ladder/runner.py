"""Play the ladder. Deals are numbered from 0 across the league, and deal d is games 2d+1 and 2d+2."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Final

import trio

from handfoot_harness.errors import BrokenBotError
from handfoot_harness.executors.base import Block, Executor
from handfoot_harness.league.bot_logs.writing import append_league_message
from handfoot_harness.league.db.games import (
    deals_by_pairing,
    game_number,
    is_public,
    last_game_number,
    unfinished_deals,
)
from handfoot_harness.league.db.league import ladder_seed, renew_ladder_seed
from handfoot_harness.league.db.submissions import (
    Submission,
    SubmissionStatus,
    active_versions,
    submissions_by_ids,
)
from handfoot_harness.league.folder import League
from handfoot_harness.league.game_recorder import GameRecorder
from handfoot_harness.league.ladder.matchmaking import Matchmaker, Pair
from handfoot_harness.league.ladder.table_sharing import TableTime
from handfoot_harness.league.scheduler import SESSION_SECONDS, SUSPEND_SECONDS, Session
from handfoot_harness.live.hub import Hub
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.store.database import Database
from handfoot_harness.store.games import PLAYED_ONCE, GameStore

_DEALS_PER_SESSION: Final = 4
"""Starting a pairing's eight processes costs as much as several games."""


@dataclass(frozen=True)
class _History:
    """This is what the stored games say about the ladder's progress."""

    deals: Counter[Pair]
    next_deal: int
    unfinished: list[tuple[Pair, int]]
    """The deals that lack their second game."""


@dataclass
class _SessionState:
    """This records who plays in a session, and for how long."""

    began: float
    versions: list[Submission] = field(default_factory=list)
    games: int = 0

    @property
    def seconds(self) -> float:
        return trio.current_time() - self.began


class Ladder:
    """The ladder chooses the pairings that need games most, and plays them. Call `prepare` first."""

    def __init__(self, league: League, anchor: str, store: GameStore, executor: Executor, hub: Hub) -> None:
        self._anchor = anchor
        self._league, self._store, self._executor, self._hub = league, store, executor, hub
        self.table_time = TableTime()
        self._suspended_until: dict[int, float] = {}
        self._recorder = GameRecorder(league, store)

    async def prepare(self) -> None:
        """Read how far the ladder has come, and finish the deals that were interrupted."""
        self._seed = await self._league.query(ladder_seed)
        history = await trio.to_thread.run_sync(_read_history, self._league)
        self._matchmaker = Matchmaker(history.deals, (self._league.settings.games_per_pairing + 1) // 2)
        self._next_deal, self.deals_at_start = history.next_deal, history.deals
        tables = trio.CapacityLimiter(max(self._executor.slots, 1))
        async with trio.open_nursery() as nursery:
            for pair, deal in history.unfinished:
                nursery.start_soon(self._finish, pair, deal, tables)
        # A restored backup numbers its deals as the league did before. They must not have the same cards.
        if all(is_public(self._store, game_number(deal, swapped=False)) for _, deal in history.unfinished):
            self._seed = await self._league.query(renew_ladder_seed)

    async def next_session(self) -> Session | None:
        if not (pair := await self._next_pair()):
            return None
        size = self._executor.block_size(1)
        deals = min(self._matchmaker.wanted(pair), max(_DEALS_PER_SESSION, size))
        self._matchmaker.count(pair, deals)
        return partial(self._play_session, pair, deals, size)

    def take_deal(self) -> int:
        """Return the number of a new deal, for a game that is played at another kind of table."""
        self._next_deal += 1
        return self._next_deal - 1

    async def _next_pair(self) -> Pair | None:
        active = [each for each in await self._league.query(active_versions) if not each.is_remote]
        # A new version meets the anchor first, to get a rating. It meets `random` last, which shows little.
        active.sort(key=lambda each: (each.name.lower() != self._anchor, -each.id))
        now, matchmaker = trio.current_time(), self._matchmaker
        matchmaker.set_field([each.id for each in active if self._suspended_until.get(each.id, now) <= now])
        return matchmaker.next_pair(without=self.table_time.held_back(now)) or matchmaker.next_pair()

    async def _finish(self, pair: Pair, deal: int, tables: trio.CapacityLimiter) -> None:
        """Play the second game of an interrupted deal.

        This happens even if a version has left the ladder, because its opponent must get the other side's
        cards.
        """
        async with tables, self._table(pair) as session:
            await self._play(session.versions, range(deal, deal + 1), swapped=True)

    async def _play_session(self, pair: Pair, left: int, size: int) -> None:
        """Play up to `left` deals, `size` at a time."""
        async with self._table(pair) as session:
            while left and session.seconds < SESSION_SECONDS and await self._league.query(_are_active, pair):
                deals = range(self._next_deal, self._next_deal + min(left, size))
                self._next_deal, left = deals.stop, left - len(deals)
                for swapped in (False, True):
                    await self._play(session.versions, deals, swapped)
                session.games += 2 * len(deals)
        self._matchmaker.count(pair, -left)

    @asynccontextmanager
    async def _table(self, pair: Pair) -> AsyncIterator[_SessionState]:
        session = _SessionState(trio.current_time())
        self.table_time.seat(pair, session.began)
        try:
            session.versions = await self._league.query(submissions_by_ids, *pair)
            yield session
        except* BrokenBotError:
            await self._suspend(session.versions)
        finally:
            self.table_time.leave(
                pair, trio.current_time(), session.seconds / session.games if session.games else None
            )

    async def _play(self, versions: list[Submission], deals: range, swapped: bool) -> None:
        a, b = versions
        block = Block(
            bots=(self._league.copy_of(a), self._league.copy_of(b)),
            pairing=f"{a.id}-{b.id}",
            swapped=swapped,
            games=tuple((game_number(deal, swapped), deal) for deal in deals),
            rules=self._league.settings.rules,
            seed=self._seed,
            time=self._league.settings.time,
        )
        try:
            await self._executor.play(block, self.on_event, self._hub.is_watched)
        finally:
            for number, _ in block.games:
                self._hub.forget(number)

    def on_event(self, event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            self._recorder.add(event.played)
        self._hub.on_event(event)

    async def _suspend(self, versions: list[Submission]) -> None:
        """Stop scheduling, for a while, the versions that cannot start.

        Each was built once before, so the machine is probably at fault, and the version forfeits nothing.
        """
        for version in versions:
            try:
                await self._executor.try_start(self._league.copy_of(version))
            except BrokenBotError as error:
                self._suspended_until[version.id] = trio.current_time() + SUSPEND_SECONDS
                text = f"{version.label} is not scheduled for {SUSPEND_SECONDS // 60} min. {error}"
                log.warning("%s", text)
                append_league_message(self._league, version.name, text)


def _are_active(database: Database, pair: Pair) -> bool:
    return sum(each.state is SubmissionStatus.ACTIVE for each in submissions_by_ids(database, *pair)) == 2


def _read_history(league: League) -> _History:
    with GameStore.open(league.folder) as store:
        deals = Counter({_pair(pairing): count for pairing, count in deals_by_pairing(store).items()})
        unfinished = [(_pair(pairing), deal) for pairing, deal in unfinished_deals(store)]
        return _History(deals, (last_game_number(store) + 1) // 2, unfinished)


def _pair(pairing: str) -> Pair:
    a, b = pairing.removesuffix(PLAYED_ONCE).split("-")
    return int(a), int(b)
