"""Choose and open the executor that `--jobs`, `--cluster` and `--in-process` ask for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Final

from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.errors import UsageError
from handfoot_harness.executors.base import Executor
from handfoot_harness.executors.process_pool import open_process_pool
from handfoot_harness.executors.shortcuts import ShortcutExecutor
from handfoot_harness.machine.resources import bot_process_limit, open_file_advice, usable_cores, worker_limit
from handfoot_harness.messages import log
from handfoot_harness.printing import quantity
from handfoot_harness.referee.arena import ArenaOptions, open_arena

MAX_JOBS: Final = 512
# Four seats in play, and as many idle processes for each side of the deal.
_PROCESSES_PER_TABLE: Final = 12


def check_jobs(jobs: int | None) -> None:
    """Raise `UsageError` if `--jobs` is out of range."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise UsageError(f"--jobs needs a number from 1 to {MAX_JOBS}; got {jobs}.")


def check_executor(sandbox: SandboxLimits | None, cluster: str | None, in_process: bool) -> None:
    """Raise `UsageError` if there is no executor for these options."""
    if in_process and sandbox:
        raise UsageError(
            "--in-process cannot be used with --sandbox: a bot inside the harness's own process cannot be "
            "confined. Leave --in-process out."
        )
    if cluster is not None and not (find_spec("distributed") and find_spec("cryptography")):
        raise UsageError(
            "--cluster needs Dask. Install handfoot with its extra: pip install 'handfoot[cluster]'"
        )


@asynccontextmanager
async def open_executor(
    options: ArenaOptions,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    games_to_play: int | None = None,
    prefer_workers: bool = False,
) -> AsyncIterator[Executor]:
    """Yield an executor, and end all its processes afterwards.

    `jobs` is the number of tables. `cluster` is a Dask scheduler's address, or `local`. `games_to_play`, if
    it is known, helps to decide whether a pool of referees is worth starting. With `prefer_workers`, the
    pool plays from the start, and this process plays only the tables for which there is no core.
    """
    check_jobs(jobs)
    check_executor(options.sandbox, cluster, in_process=False)
    cores = usable_cores()
    if jobs and jobs > cores and cluster in (None, "local"):
        log.warning(
            f"Warning: --jobs {jobs} is more than this machine's {quantity(cores, 'core')} can time fairly. "
            "Bots that think will wait for a core, on their own clocks."
        )
    tables = jobs or worker_limit()
    if cluster is not None:
        from handfoot_harness.executors.dask import open_cluster

        if options.sandbox:
            log.info(f"The sandbox is on for every worker. {options.sandbox}")
        max_tables = None if cluster == "local" else jobs
        async with open_cluster(cluster, options, local_workers=tables, max_tables=max_tables) as executor:
            yield executor
    else:
        tables = _within_open_files(tables)
        workers = min(tables, worker_limit()) - (not prefer_workers)  # this process is a referee too
        processes = bot_process_limit() - workers
        idle_limit = min(40 + 4 * tables, processes - 4 * tables, processes * 2 // 3)
        async with (
            open_arena(replace(options, idle_limit=max(idle_limit, 0))) as arena,
            open_process_pool(arena, tables, workers, games_to_play) as pool,
        ):
            pool.load.needs_more_referees = prefer_workers
            yield pool


@asynccontextmanager
async def open_with_shortcuts(
    options: ArenaOptions,
    *,
    jobs: int | None,
    cluster: str | None,
    in_process: bool,
    chooses_batches: bool,
    games_to_play: int | None,
) -> AsyncIterator[ShortcutExecutor]:
    """Yield an executor as `open_executor` does, for a run that may play in process or in batches."""
    check_executor(options.sandbox, cluster, in_process)
    options = replace(options, guards_batches=chooses_batches)
    async with open_executor(options, jobs=jobs, cluster=cluster, games_to_play=games_to_play) as executor:
        yield ShortcutExecutor(
            executor, in_process=in_process, chooses_batches=chooses_batches, games_to_play=games_to_play
        )


def _within_open_files(tables: int) -> int:
    """Return as many of the tables as the limit on open files allows, and tell the user if that is fewer."""
    allowed = max(bot_process_limit() // _PROCESSES_PER_TABLE, 1)
    if tables > allowed:
        log.warning(f"Playing at {quantity(allowed, 'table')} instead of {tables}. {open_file_advice()}")
    return min(tables, allowed)
