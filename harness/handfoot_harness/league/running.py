"""Run a league: receive uploads, check them, and play the ladder or a final."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.executors.base import Executor
from handfoot_harness.executors.local import LocalExecutor
from handfoot_harness.executors.selection import open_executor
from handfoot_harness.executors.workers import WorkerLostError, Workers, close_workers, open_workers
from handfoot_harness.league.accounts.invitations import authenticate
from handfoot_harness.league.challenges.games import ChallengeGames
from handfoot_harness.league.challenges.people import PeoplesTables
from handfoot_harness.league.challenges.runner import ChallengeRunner
from handfoot_harness.league.db.finals import Stage, all_finals, set_problem
from handfoot_harness.league.db.submissions import Submission, active_versions, count_waiting
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.finals.runner import play_final
from handfoot_harness.league.finals.seed import renew_seed_after_restore
from handfoot_harness.league.folder import BUSY_SECONDS, League
from handfoot_harness.league.ladder.house_bots import (
    check_house_params,
    check_rules_unchanged,
    update_house_bots,
)
from handfoot_harness.league.ladder.runner import Ladder
from handfoot_harness.league.ladder.standings import Standings
from handfoot_harness.league.milestones.definitions import CurrentMilestones
from handfoot_harness.league.milestones.runner import MilestoneRunner
from handfoot_harness.league.rate_limits import RateLimiter
from handfoot_harness.league.remote.bots import RemoteBots
from handfoot_harness.league.remote.challenges import RemoteChallenges
from handfoot_harness.league.remote.ladder import RemoteLadder
from handfoot_harness.league.replay_worker import ReplayWorker
from handfoot_harness.league.reviews.reviewer import Reviewer
from handfoot_harness.league.scheduler import share_tables
from handfoot_harness.league.settings import LeagueSettings
from handfoot_harness.league.settings_file import follow_settings
from handfoot_harness.league.submissions.checking import Checker
from handfoot_harness.league.submissions.cleanup import clean_up_regularly
from handfoot_harness.league.submissions.receiver import UploadReceiver
from handfoot_harness.league.submissions.starter_archives import StarterArchives
from handfoot_harness.league.waiting_tables import WaitingTables
from handfoot_harness.live.hub import Hub, open_hub
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.machine.faults import is_machine_fault
from handfoot_harness.machine.locks import is_held, only_writer
from handfoot_harness.machine.resources import usable_cores
from handfoot_harness.messages import log
from handfoot_harness.referee.arena import Arena, ArenaOptions, open_arena
from handfoot_harness.store import games
from handfoot_harness.store.errors import DatabaseBusyError
from handfoot_harness.store.games import GameStore

_MAX_TABLES_BY_DEFAULT: Final = 16
_RETRY_SECONDS: Final = 60
_BUSY_RETRY_SECONDS: Final = 5
_POLL_SECONDS: Final = 0.5
"""The organiser's commands reach a running league only through its database, which is polled."""


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    """These options say where and how a league's games are played."""

    jobs: int | None = None
    cluster: str | None = None
    trust_bots: bool = False
    """Build and play without the sandbox."""

    @property
    def tables(self) -> int | None:
        """Return the number of tables. By default, one core is left free for checks and pages."""
        if self.jobs is not None or self.cluster not in (None, "local"):
            return self.jobs
        return min(max(usable_cores() - 1, 1), _MAX_TABLES_BY_DEFAULT)


class RunningLeague:
    """This object connects the parts of a league while it runs."""

    def __init__(
        self,
        league: League,
        anchor: str,
        store: GameStore,
        milestone_store: GameStore,
        challenge_games: ChallengeGames,
        executor: Executor,
        arena: Arena,
        workers: Workers,
        replay_worker: ReplayWorker,
        hub: Hub,
    ) -> None:
        self.league, self.executor, self.hub = league, executor, hub
        self.replay_worker = replay_worker
        self.sandbox = arena.options.sandbox
        self.announcement = league.settings.announcement
        self.final_in_play: int | None = None
        self._anchor = anchor
        self._ladder = Ladder(league, self._anchor, store, executor, hub)
        self.milestones = CurrentMilestones(league)
        self._milestone_player = MilestoneRunner(league, milestone_store, executor, workers)
        self.challenge_games, self._waiting_tables = challenge_games, WaitingTables(arena)
        self._challenge_player = ChallengeRunner(league, challenge_games, executor)
        self.people = PeoplesTables(league, challenge_games, self._waiting_tables)
        self.starters = StarterArchives(
            league, offline_builds=bool(self.sandbox and not self.sandbox.build_network)
        )
        self.request_limiter = RateLimiter("requests", league.settings.requests_per_minute)
        self._sign_in_limiter = RateLimiter("wrong tokens", league.settings.failed_sign_ins_per_minute)
        self.sign_up_limiter = RateLimiter("attempts to sign up", league.settings.failed_sign_ins_per_minute)
        self.standings = Standings(league, self._anchor, lambda snapshot: hub.show(snapshot.leaderboard))
        self.remote = RemoteBots(league, self._waiting_tables)
        self.remote_challenges = RemoteChallenges(league, challenge_games, self.remote)
        self._remote_ladder = RemoteLadder(
            league, self._anchor, self._ladder, self.standings, self.remote, hub
        )
        self.standings.online = self.remote.online
        self.reviewer = Reviewer(league, self.standings, workers)
        self.checker = Checker(league, workers, arena.options, self.standings.refresh)
        self.receiver = UploadReceiver(league, arena.builder, self._on_arrival)

    def _on_arrival(self, submission: Submission, warnings: tuple[str, ...]) -> None:
        log.info("Submission %d, %s by %s, has arrived.", submission.id, submission.name, submission.owner)
        if warnings:
            self.checker.warnings[submission.id] = warnings
        self.checker.wake()

    async def apply_settings(self, settings: LeagueSettings) -> None:
        """Take over the settings that can change while the league runs."""
        self.announcement = settings.announcement
        await self.milestones.apply(settings.milestones)

    async def authenticate(self, token: str, address: str) -> User:
        """Return the user who has this token, or raise `RefusedError`.

        Only wrong tokens are rate-limited, so one member cannot lock out others who share their IP address.
        """
        try:
            return await self.league.query(authenticate, token)
        except RefusedError:
            self._sign_in_limiter.count(address)
            raise

    def is_playing(self, id: int) -> bool:
        """Return whether a submission's build may be in use.

        During a final every build may be, because a bot that is retired then stays in the final.
        """
        return (
            bool(self.final_in_play)
            or self._ladder.table_time.is_seated(id)
            or self._milestone_player.is_playing(id)
            or id in self._remote_ladder.local_versions
            or self.checker.is_checking(id)
        )

    async def play(self) -> None:
        """Play games until cancelled. The ladder, the milestones and challenges pause during a final."""
        while True:
            try:
                await self._play_ladder_until_a_final()
                await self.play_called_final()
            except* (BrokenBotError, DatabaseBusyError, OSError, WorkerLostError) as errors:
                if any(isinstance(each, OSError) and not is_machine_fault(each) for each in leaves(errors)):
                    raise
                await self._wait_after(next(leaves(errors)))

    async def _play_ladder_until_a_final(self) -> None:
        if (await self.league.query(all_finals))[-1].stage is Stage.CALLED:
            return
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._share_tables)
            while (await self.league.query(all_finals))[-1].stage is not Stage.CALLED:
                await trio.sleep(_POLL_SECONDS)
            nursery.cancel_scope.cancel()

    async def _share_tables(self) -> None:
        await self._ladder.prepare()
        async with trio.open_nursery() as nursery:
            if self.league.settings.remote_bots:
                nursery.start_soon(self._remote_ladder.run)
            await share_tables(self.executor, [self._challenge_player, self._milestone_player, self._ladder])

    async def _wait_after(self, error: BaseException) -> None:
        """Log why games cannot be played. Then wait for a while, or until the active bots change."""
        seconds = _BUSY_RETRY_SECONDS if isinstance(error, DatabaseBusyError) else _RETRY_SECONDS
        active = await self.league.query(active_versions)
        final = (await self.league.query(all_finals))[-1]
        what = "final" if final.stage is Stage.CALLED else "ladder"
        log.warning("The %s is held up, and is tried again in %d s. %s", what, seconds, error)
        await self.league.query(set_problem, final, str(error))
        with trio.move_on_after(seconds):
            while await self.league.query(active_versions) == active:
                await trio.sleep(_POLL_SECONDS)

    async def play_called_final(self) -> None:
        """Play the final that was called, after checking the uploads that arrived before the deadline."""
        while self.receiver.unpacking_count or await self.league.query(count_waiting):
            await trio.sleep(_POLL_SECONDS)
        final = (await self.league.query(all_finals))[-1]
        if final.stage is Stage.CALLED:
            self.final_in_play = final.number
            try:
                await self.standings.refresh()
                ladder = self.standings.snapshot
                await play_final(
                    self.league,
                    final,
                    self._anchor,
                    ladder,
                    self.executor,
                    self.hub,
                    self.sandbox,
                    self.remote,
                )
            finally:
                self.final_in_play = None


@asynccontextmanager
async def run_league(league: League, options: PlayOptions) -> AsyncIterator[RunningLeague]:
    """Start a league, and check its submissions until the block ends. The caller starts the games."""
    if is_held(league.lock):
        raise UsageError(f"{league.folder} is being served already. Stop that process first.")
    arena_options = ArenaOptions(
        rules=league.settings.rules,
        start_seconds=league.settings.start_time,
        niceness=league.settings.nice,
        cache=league.cache,
        sandbox=None if options.trust_bots else league.settings.sandbox,
    )
    async with AsyncExitStack() as stack:
        stack.enter_context(only_writer(league.lock))
        if notice := renew_seed_after_restore(league):
            log.warning(notice)
        stack.enter_context(league.database())  # keeps SQLite's WAL file open between requests
        store = stack.enter_context(GameStore.open(league.folder, write=True))
        check_rules_unchanged(league, store)
        store.database.set_busy_timeout(BUSY_SECONDS)
        executor = await stack.enter_async_context(
            open_executor(arena_options, jobs=options.tables, cluster=options.cluster, prefer_workers=True)
        )
        if isinstance(executor, LocalExecutor):
            arena = executor.arena
        else:
            arena = await stack.enter_async_context(open_arena(arena_options))
        if options.trust_bots:
            log.warning("Warning: the bots are trusted, and are built and played with no sandbox.")
        workers = await stack.enter_async_context(close_workers(Workers(arena.supervisor)))
        replay_worker = ReplayWorker(await stack.enter_async_context(open_workers()))  # without `nice`
        hub = await stack.enter_async_context(open_hub(shows_cards=False))
        milestone_store = stack.enter_context(_open_store(league.milestones_folder))
        challenge_games = ChallengeGames(
            league,
            stack.enter_context(_open_store(league.challenges_folder)),
            await stack.enter_async_context(open_hub(shows_cards=False)),
        )
        await challenge_games.cancel_interrupted()
        anchor = await update_house_bots(league, arena.builder)
        running = RunningLeague(
            league,
            anchor,
            store,
            milestone_store,
            challenge_games,
            executor,
            arena,
            workers,
            replay_worker,
            hub,
        )
        await check_house_params(league, arena.builder)
        await running.standings.refresh()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(running.standings.run)
            nursery.start_soon(running.checker.run)
            nursery.start_soon(follow_settings, league.folder, running.apply_settings)
            nursery.start_soon(running.starters.run)
            nursery.start_soon(running.reviewer.run)
            nursery.start_soon(running.remote.run)
            await nursery.start(running.people.run)
            await nursery.start(running.remote_challenges.run)
            nursery.start_soon(
                clean_up_regularly, league, running.receiver, arena.builder, running.is_playing
            )
            yield running
            nursery.cancel_scope.cancel()


def _open_store(folder: Path) -> GameStore:
    if not (folder / games.FILE_NAME).exists():
        folder.mkdir(exist_ok=True)
        GameStore.create(folder, {})
    store = GameStore.open(folder, write=True)
    store.database.set_busy_timeout(BUSY_SECONDS)
    return store
