"""Play the attempts at milestones. Their games are private, and do not count for the ladder."""

import math
from functools import partial
from itertools import islice

import trio

from handfoot import Record
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.executors.base import Block, Executor
from handfoot_harness.executors.workers import Workers
from handfoot_harness.league.bot_logs.writing import append_league_message
from handfoot_harness.league.db.games import game_number, stored_numbers
from handfoot_harness.league.db.milestones import Attempt, finish_attempt, unfinished_attempts
from handfoot_harness.league.folder import League
from handfoot_harness.league.game_recorder import GameRecorder
from handfoot_harness.league.milestones.copy_detection import find_copied_sample
from handfoot_harness.league.milestones.progress import read_progress
from handfoot_harness.league.scheduler import SESSION_SECONDS, SUSPEND_SECONDS, Session, TeamTurns
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.store.games import GameStore


class MilestoneRunner:
    """This class chooses which attempt plays next, and plays it for a few seconds at a time.

    Teams get equal time. One team's attempts at one milestone are played in order of arrival, so a pass
    belongs to the earliest upload that earns it. Only an upload that cannot start is passed over.
    """

    def __init__(self, league: League, store: GameStore, executor: Executor, workers: Workers) -> None:
        self._league, self._store, self._executor, self._workers = league, store, executor, workers
        self._recorder = GameRecorder(league, store, is_milestone=True)
        self._playing: dict[int, Attempt] = {}
        self._suspended_until: dict[int, float] = {}
        self._turns = TeamTurns()

    def is_playing(self, submission_id: int) -> bool:
        return any(each.version.id == submission_id for each in self._playing.values())

    async def next_session(self) -> Session | None:
        busy = set(self._playing)  # one that ends while the database is being read may still be listed
        first: dict[tuple[int | None, str], Attempt] = {}
        for attempt in await self._league.query(unfinished_attempts):
            if self._suspended_until.get(attempt.id, -math.inf) <= trio.current_time():
                first.setdefault((attempt.version.team, attempt.milestone.name), attempt)
        if not (ready := [each for each in first.values() if each.id not in busy]):
            return None
        team = self._turns.choose(each.version.team or 0 for each in ready)
        chosen = next(each for each in ready if each.version.team == team)
        self._playing[chosen.id] = chosen
        return partial(self._play_session, chosen)

    async def _play_session(self, attempt: Attempt) -> None:
        began = trio.current_time()
        try:
            progress, until = read_progress(self._store, attempt), began + SESSION_SECONDS
            while progress.has_passed is None and trio.current_time() < until:
                await self._play_set(attempt, attempt.deals(len(progress.finished_sets)), until)
                progress = read_progress(self._store, attempt)
            if (passed := progress.has_passed) is not None:
                await self._finish(attempt, passed=passed)
        except* BrokenBotError as errors:
            # Both bots were built before, so the machine is probably at fault, and nobody forfeits.
            self._suspended_until[attempt.id] = trio.current_time() + SUSPEND_SECONDS
            text = f"{attempt.version.label} waits {SUSPEND_SECONDS // 60} min at {attempt.milestone.name}"
            log.warning("%s. %s", text, next(leaves(errors)))
            append_league_message(
                self._league, attempt.version.name, f"{text}: it or its opponent could not start."
            )
        finally:
            del self._playing[attempt.id]
            self._turns.charge(attempt.version.team or 0, trio.current_time() - began)

    async def _finish(self, attempt: Attempt, *, passed: bool) -> None:
        """Store the result of an attempt whose games are over. A copy of a sample bot does not pass."""
        version, milestone, copy_of = attempt.version, attempt.milestone.name, ""
        if passed:
            folder, games_of = self._league.copy_of(version).folder, partial(self._games_of_deal, attempt)
            copy_of = await find_copied_sample(self._workers, folder, attempt.seed, games_of)
        await self._league.query(partial(finish_attempt, passed=passed, copy_of=copy_of), attempt)
        result = f"copied {copy_of} at" if copy_of else "passed" if passed else "failed"
        log.info("%s of %s %s the milestone %s.", version.label, version.owner, result, milestone)

    async def _games_of_deal(self, attempt: Attempt, index: int) -> list[Record]:
        """Return both games of a deal. Those after the attempt's own deals are played now, and not stored."""
        deal, records = attempt.first_deal + index, []

        def on_event(event: TableEvent) -> None:
            if isinstance(event, GameEnded):
                records.append(event.played.record)

        for swapped in (False, True):
            number = game_number(deal, swapped)
            if number in attempt.game_numbers and (stored := self._store.game(number)):
                records.append(stored.record)
            else:
                block = self._block(attempt, swapped, ((number, deal),))
                await self._executor.play(block, on_event, lambda: False)
        return records

    async def _play_set(self, attempt: Attempt, deals: range, until: float) -> None:
        """Play the games of these deals that are not stored yet. No deal begins after the time `until`."""
        stored = stored_numbers(self._store, attempt.game_numbers)
        left = (deal for deal in deals if game_number(deal, swapped=True) not in stored)
        while trio.current_time() < until and (chosen := list(islice(left, self._executor.block_size(1)))):
            for swapped in (False, True):
                games = [(game_number(deal, swapped), deal) for deal in chosen]
                if missing := tuple(game for game in games if game[0] not in stored):
                    block = self._block(attempt, swapped, missing)
                    await self._executor.play(block, self._on_event, lambda: False)

    def _block(self, attempt: Attempt, swapped: bool, games: tuple[tuple[int, int], ...]) -> Block:
        own, opponent = attempt.version, attempt.milestone.opponent
        return Block(
            bots=(self._league.copy_of(own), self._league.copy_of(opponent)),
            pairing=f"{own.id}-{opponent.id}",
            swapped=swapped,
            games=games,
            rules=self._league.settings.rules,
            seed=attempt.seed,
            time=self._league.settings.time,
        )

    def _on_event(self, event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            self._recorder.add(event.played)
