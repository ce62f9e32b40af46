"""Playing the ladder. Deals are numbered from 0 across the league, and deal d is games 2d+1 and 2d+2."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Final

import trio

from handfoot_harness.errors import BrokenBotError
from handfoot_harness.league import logs
from handfoot_harness.league.folder import League
from handfoot_harness.league.ledger import ladder_seed
from handfoot_harness.league.matchmaking import Matchmaker, Pair
from handfoot_harness.league.submissions import Submission, select
from handfoot_harness.league.withholding import IS_PUBLIC, is_public
from handfoot_harness.live.hub import Hub
from handfoot_harness.referee.games import GameEnded, PlayedGame, TableEvent
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.venue import Block, Venue

_log: Final = logging.getLogger(__name__)
_DEALS_IN_A_VISIT: Final = 4
"""Starting a pairing's eight processes costs as much as several games."""
_IDLE_SECONDS: Final = 0.5
_BENCH_SECONDS: Final = 600


@dataclass(frozen=True)
class _Past:
    deals: Counter[Pair]
    next_deal: int
    halves: list[tuple[Pair, int, bool]]
    """The deals that lack a game, each with that game's `swapped`."""


class Ladder:
    def __init__(self, league: League, store: GameStore, venue: Venue, hub: Hub) -> None:
        self._league, self._store, self._venue, self._hub = league, store, venue, hub
        self._benched_until: dict[int, float] = {}
        self._first_games: dict[int, PlayedGame] = {}
        """By deal, until its other game is over."""
        self._tables, self._table_freed = 0, trio.Event()
        with league.ledger() as ledger:
            self._seed = ladder_seed(ledger)

    async def run(self) -> None:
        """Until cancelled. Each game is stored as it ends, and half a deal is finished first."""
        past = await trio.to_thread.run_sync(_read_past, self._league)
        self._matchmaker = Matchmaker(past.deals, (self._league.settings.games_per_pairing + 1) // 2)
        next_deal = past.next_deal
        async with trio.open_nursery() as nursery:
            for pair, deal, swapped in past.halves:
                await self._take_table()
                nursery.start_soon(self._visit, pair, range(deal, deal + 1), (swapped,))
            while True:
                await self._take_table()
                while not (pair := await self._next_pair()):
                    await trio.sleep(_IDLE_SECONDS)
                count = min(self._matchmaker.wanted(pair), max(_DEALS_IN_A_VISIT, self._venue.block_size(1)))
                self._matchmaker.count(pair, count)
                nursery.start_soon(self._visit, pair, range(next_deal, next_deal + count), (False, True))
                next_deal += count

    async def _take_table(self) -> None:
        while self._tables >= self._venue.slots:
            self._table_freed = trio.Event()
            with trio.move_on_after(1):  # a cluster may have grown
                await self._table_freed.wait()
        self._tables += 1

    async def _next_pair(self) -> Pair | None:
        active = await self._league.ask(select, "state = 'active'")
        now = trio.current_time()
        self._matchmaker.set_field(
            [each.id for each in active if self._benched_until.get(each.id, now) <= now]
        )
        return self._matchmaker.next_pair()

    async def _visit(self, pair: Pair, deals: range, sides: tuple[bool, ...]) -> None:
        size = self._venue.block_size(1)
        versions: list[Submission] = []
        try:
            for start in range(0, len(deals), size):
                versions = await self._league.ask(select, "s.id IN (?, ?)", *pair)
                if len(sides) == 2 and any(each.state != "active" for each in versions):
                    break
                for swapped in sides:
                    await self._play(versions, deals[start : start + size], swapped)
        except BrokenBotError:
            await self._bench(versions)
        finally:
            self._tables -= 1
            self._table_freed.set()

    async def _play(self, versions: list[Submission], deals: range, swapped: bool) -> None:
        a, b = versions
        block = Block(
            bots=(self._league.copy_of(a), self._league.copy_of(b)),
            pairing=f"{a.id}-{b.id}",
            swapped=swapped,
            games=tuple((2 * deal + swapped + 1, deal) for deal in deals),
            rules=self._league.settings.rules,
            seed=self._seed,
            time=self._league.settings.time,
        )
        try:
            await self._venue.play(block, self._hear)
        finally:
            for number, _ in block.games:
                self._hub.forget(number)

    def _hear(self, event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            row = self._store.add(event.played)
            if is_public(self._store, row.number):
                for played in filter(None, (self._first_games.pop(row.deal, None), event.played)):
                    logs.write_output(self._league, played)
            else:
                self._first_games[row.deal] = event.played
        self._hub.hear(event)

    async def _bench(self, versions: list[Submission]) -> None:
        """It was built once, so the fault is more likely the machine's than its own: it forfeits nothing."""
        for version in versions:
            try:
                await self._venue.try_start(self._league.copy_of(version))
            except BrokenBotError as error:
                self._benched_until[version.id] = trio.current_time() + _BENCH_SECONDS
                text = f"{version.label} sits out {_BENCH_SECONDS // 60} min. {error}"
                _log.warning("%s", text)
                logs.write_remark(self._league, version.name, text)


def _read_past(league: League) -> _Past:
    with GameStore.open(league.folder) as store:
        rows = store.database.rows
        # A deal's second game is never stored without its first.
        counts = rows("SELECT pairing, count(*) FROM games WHERE NOT swapped GROUP BY pairing")
        deals = Counter({_pair(pairing): count for pairing, count in counts})
        halves = rows(f"SELECT pairing, deal, swapped FROM games WHERE NOT {IS_PUBLIC}")
        (last,) = store.database.row("SELECT coalesce(max(number), 0) FROM games")
        return _Past(deals, (last + 1) // 2, [(_pair(each), deal, not side) for each, deal, side in halves])


def _pair(pairing: str) -> Pair:
    a, b = pairing.split("-")
    return int(a), int(b)
