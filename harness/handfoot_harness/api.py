"""What `match`, `tournament`, `resume`, `report` and `export` do, as functions."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

from handfoot import Record, Rules
from handfoot_harness.event_loop import run_trio
from handfoot_harness.live.run import broadcast_run
from handfoot_harness.ratings import Pairing, Standing, StoppingRule
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.folder import Run, create_run, open_run
from handfoot_harness.tournament.runner import RunOptions, play_run
from handfoot_harness.tournament.settings import parse_settings, stopping_rule

_Path: TypeAlias = str | os.PathLike[str]


class _Flags(TypedDict, total=False):
    """Named, written and defaulted as on the command line."""

    games: int | None
    rules: Rules | _Path
    seed: str | None
    time: str
    move_time: float | None
    start_time: float
    batch: int
    anchor: tuple[str, float] | None
    skip_broken: bool
    sandbox: bool
    build_network: bool
    jobs: int | None
    cluster: str | None
    out: _Path | None


class RunResults:
    """A run's results at the time that they were read."""

    def __init__(self, folder: Path) -> None:
        summary = summarize_run(folder, brief=True)
        self.folder = folder.resolve()
        self.finished: bool = summary.finished
        self.games: int = summary.results.games
        self.standings: tuple[Standing, ...] = summary.results.standings
        """Best first."""
        self.pairings: tuple[Pairing, ...] = summary.results.pairings
        self.verdict: str | None = summary.results.verdict
        """For two bots, the result in a sentence."""

    def records(self) -> Iterator[Record]:
        """By game number."""
        with GameStore.open(self.folder) as store:
            yield from store.records()

    def to_json(self) -> dict[str, Any]:
        """What `handfoot report --json` prints now."""
        return summarize_run(self.folder).to_json()

    def __repr__(self) -> str:
        names = ", ".join(standing.name for standing in self.standings)
        return f"<RunResults of {self.games} games in {self.folder}, best first: {names}>"


def play_match(
    a: _Path,
    b: _Path,
    *,
    sprt: tuple[float, float] | None = None,
    until_sure: bool = False,
    within: float | None = None,
    **flags: Unpack[_Flags],
) -> RunResults:
    """Play two bots head to head. Each is written as a `BOT` is on the command line."""
    return _play_new([a, b], stopping_rule(sprt, until_sure, within), False, flags)


def play_tournament(bots: Sequence[_Path], *, gauntlet: bool = False, **flags: Unpack[_Flags]) -> RunResults:
    """Play a round robin, or with `gauntlet` only the first bot against the rest."""
    if isinstance(bots, str):
        raise TypeError(f"play_tournament takes a list of bots, not the one text {bots!r}")
    return _play_new(bots, None, gauntlet, flags)


def resume(
    folder: _Path, *, games: int | None = None, jobs: int | None = None, cluster: str | None = None
) -> RunResults:
    """Finish an interrupted run. `games` sets a new total for each pairing."""
    options = _options(jobs, cluster)
    with open_run(Path(folder)) as run:
        if games is not None:
            run.set_games(games)
        return _play(run, options)


def read_results(folder: _Path) -> RunResults:
    """Those of a run that is finished, interrupted or still being played."""
    return RunResults(Path(folder))


def _play_new(
    bots: Sequence[_Path], stopping: StoppingRule | None, gauntlet: bool, flags: _Flags
) -> RunResults:
    if unknown := sorted(flags.keys() - _Flags.__optional_keys__):
        raise TypeError(f"unknown argument {unknown[0]!r}; the flags are {', '.join(_Flags.__annotations__)}")
    rest: dict[str, Any] = dict(flags)
    options, out = _options(rest.pop("jobs", None), rest.pop("cluster", None)), rest.pop("out", None)
    settings = parse_settings(stopping=stopping, gauntlet=gauntlet, **rest)
    with create_run([os.fspath(bot) for bot in bots], settings, None if out is None else Path(out)) as run:
        return _play(run, options)


def _options(jobs: int | None, cluster: str | None) -> RunOptions:
    say = logging.getLogger("handfoot").warning
    return RunOptions(jobs=jobs, cluster=cluster, say=say, broadcast=broadcast_run)


def _play(run: Run, options: RunOptions) -> RunResults:
    run_trio(play_run, run, options)
    return RunResults(run.folder)
