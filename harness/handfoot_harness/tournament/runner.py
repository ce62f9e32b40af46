"""Play a run's games until it is finished."""

from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import trio

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.executors.base import Block, Executor, WantsMoves, play_all
from handfoot_harness.executors.in_process import check_in_process
from handfoot_harness.executors.selection import check_jobs, open_with_shortcuts
from handfoot_harness.executors.shortcuts import ShortcutExecutor
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, Listener, TableEvent, ignore
from handfoot_harness.tournament import logs, schedule
from handfoot_harness.tournament.bot_paths import describe_paths, read_paths
from handfoot_harness.tournament.folder import Run, arena_options, read_copies
from handfoot_harness.tournament.settings import RunSettings


class Broadcast(Protocol):
    """Passes table events on to a run's watchers."""

    def on_event(self, event: TableEvent) -> None: ...

    def is_watched(self) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """These options say how a run is played this time. None of them changes a game."""

    jobs: int | None = None
    cluster: str | None = None
    in_process: bool = False
    listener: Listener = ignore
    """Gets the table events. It gets a game's end only once the game is stored."""
    listener_needs_moves: bool = True
    """If it does not, workers may send it nothing but `GameEnded`, which is faster."""
    broadcast: Callable[[Path], AbstractAsyncContextManager[Broadcast]] | None = None
    """Serves watchers while games are played, given the run's folder."""

    def __post_init__(self) -> None:
        check_jobs(self.jobs)

    @property
    def needs_moves(self) -> bool:
        """Return whether there is a listener that has a use for the events before a game's end."""
        return self.listener_needs_moves and self.listener is not ignore

    def chooses_batches(self, settings: RunSettings) -> bool:
        """Return whether the run may batch by itself. That would mix the moves of many games in `--log`."""
        return settings.batch is None and not (self.in_process or self.needs_moves)


async def play_run(run: Run, options: RunOptions, settings: RunSettings | None = None) -> None:
    """Play the run's remaining games. Each is stored as it ends, so cancelling loses only those in play.

    New `settings` are stored only once the bots have started, so a `resume` that fails changes nothing.
    """
    settings = settings or run.settings
    total = schedule.total_games(settings)
    games_left = None if total is None else total - run.board.games
    is_decided = settings.stopping and run.board.deciding_deal is not None
    if is_decided or (games_left is not None and games_left <= 0):
        run.change(settings)
    else:
        for line in describe_paths(read_paths(run.store)):
            log.info(line)
        bots = await trio.to_thread.run_sync(read_copies, run.folder, settings, abandon_on_cancel=True)
        for bot in bots if options.in_process else ():
            check_in_process(bot)
        async with open_with_shortcuts(
            arena_options(run.folder, settings),
            jobs=options.jobs,
            cluster=options.cluster,
            in_process=options.in_process,
            chooses_batches=options.chooses_batches(settings),
            games_to_play=None if settings.stopping else games_left,
        ) as executor:
            run.change(await _try_starts(run.folder, settings, bots, executor))
            await _play_for_watchers(run, bots, executor, options)
    if run.board.deciding_deal is not None:
        run.store.drop_deals_after(run.board.deciding_deal)


async def play_run_in(executor: Executor, run: Run, options: RunOptions) -> None:
    """Play a run that has no stopping rule as `play_run` does, in an executor that is open already.

    Once it has begun, a bot that no longer starts forfeits its games, and cannot hold up the rest.
    """
    if not run.board.is_finished:
        bots = await trio.to_thread.run_sync(run.bots, abandon_on_cancel=True)
        if not run.board.games:
            run.change(await _try_starts(run.folder, run.settings, bots, executor))
        await _play_for_watchers(run, bots, executor, options)


async def _try_starts(
    folder: Path, settings: RunSettings, bots: list[BotCopy], executor: Executor
) -> RunSettings:
    """Check that every bot starts. With `--skip-broken`, return the settings without those that do not."""
    broken: dict[str, BrokenBotError] = {}
    at_once = trio.CapacityLimiter(16)

    async def try_start(bot: BotCopy) -> None:
        try:
            async with at_once:
                games_at_once = await executor.try_start(bot)
        except BrokenBotError as error:
            if not settings.skip_broken:
                raise
            broken[bot.name] = error
        else:
            if games_at_once == 1 < (settings.batch or 1):
                log.warning(
                    f"{bot.name} does not declare that it can batch, so its games are played one at a time."
                )

    async with trio.open_nursery() as nursery:
        for bot in bots:
            nursery.start_soon(try_start, bot)
    if not settings.skip_broken:
        return settings

    for name in filter(broken.__contains__, settings.names):
        log.warning(f"Leaving out {name}. {broken[name]}")
        logs.append(logs.log_path(folder, name), f"{broken[name]}\n", is_fault=True)
    kept = tuple(entrant for entrant in settings.entrants if entrant.name not in broken)
    if len(kept) < 2:
        raise BrokenBotError("Fewer than two bots can start, so there is nothing to play.")
    if settings.gauntlet and kept[0] != settings.entrants[0]:
        raise BrokenBotError(f"{settings.names[0]} cannot start, and every game of its gauntlet needs it.")
    anchor = settings.anchor
    if anchor and anchor[0].lower() in map(str.lower, broken):
        log.warning(f"Without {anchor[0]} as the anchor, the ratings have a mean of zero.")
        anchor = None
    return replace(settings, entrants=kept, anchor=anchor, skip_broken=False)


async def _play_for_watchers(run: Run, bots: list[BotCopy], executor: Executor, options: RunOptions) -> None:
    """Play the games, and pass their events to the watchers and the caller's listener."""
    opening = options.broadcast(run.folder) if options.broadcast else nullcontext()
    async with opening as broadcast:

        def on_event(event: TableEvent) -> None:
            if broadcast:
                broadcast.on_event(event)
            options.listener(event)

        def wants_moves() -> bool:
            return options.needs_moves or bool(broadcast and broadcast.is_watched())

        await _play(run, bots, executor, on_event, wants_moves)


async def _play(
    run: Run, bots: list[BotCopy], executor: Executor, listener: Listener, wants_moves: WantsMoves
) -> None:
    """Play and store the games that the run lacks, until they are done or its stopping rule decides."""
    played = {row.number for row in run.store.rows()}
    batch = run.settings.batch or 1
    size = executor.block_size(batch)
    if run.board.total is not None:
        # A short run is cut finer, so that no worker is left with the whole end of it.
        size = min(size, max(batch, (run.board.total - len(played)) // (16 * executor.slots)))
    blocks: Iterable[Block] = schedule.blocks(run.settings, {bot.name: bot for bot in bots}, played, size)
    if isinstance(executor, ShortcutExecutor):
        blocks = executor.in_batches(blocks)

    def on_event(event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            if run.board.deciding_deal is not None:
                return
            run.add(event.played)
            if run.board.deciding_deal is not None:
                until_decided.cancel()
        listener(event)

    with trio.CancelScope() as until_decided:
        await play_all(executor, blocks, on_event, wants_moves)
