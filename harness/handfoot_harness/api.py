"""These public functions do what `match`, `tournament`, `tune`, `resume`, `report` and `export` do."""

import math
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias, TypedDict, Unpack

from handfoot import Record, Rules
from handfoot_harness import arguments
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.errors import UsageError
from handfoot_harness.live.run import broadcast_run
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.ratings import Comparison, Pairing, Standing
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.additions import extend_run
from handfoot_harness.tournament.folder import Run, create_run, is_tuning, open_run
from handfoot_harness.tournament.runner import RunOptions, play_run
from handfoot_harness.tournament.settings import RunSettings, parse_settings, stopping_rule
from handfoot_harness.tuning.budget import DEFAULT_GAMES
from handfoot_harness.tuning.results import summarize_tuning

if TYPE_CHECKING:
    from handfoot_harness.tuning.folder import Tuning

_Path: TypeAlias = str | os.PathLike[str]


class _TuningFlags(TypedDict, total=False):
    """These keywords have the same names, forms and defaults as the flags on the command line."""

    games: int | None
    rules: Rules | _Path
    seed: str | None
    time: str
    move_time: float | None
    start_time: float
    batch: int
    adjust_luck: bool
    sandbox: bool
    build_network: bool
    trust_bots: bool
    jobs: int | None
    cluster: str | None
    in_process: bool
    out: _Path | None


class _Flags(_TuningFlags, total=False):
    """Runs take these keywords too."""

    anchor: tuple[str, float] | None
    skip_broken: bool


def _check_rules(name: str, value: object) -> Rules | str:
    needed = "a Rules, the name of a preset or the path of a rules file"
    return value if isinstance(value, Rules) else arguments.path(name, value, needed)


def _check_anchor(name: str, value: object) -> tuple[str, float]:
    bot, elo = arguments.pair(name, value, '("greedy", 1000)')
    anchor = arguments.text("the anchor's name", bot), arguments.number("the anchor's rating", elo)
    if not math.isfinite(anchor[1]):
        raise UsageError(f"The anchor's rating must be a finite number; got {elo}.")
    return anchor


def _check_sprt(name: str, value: object) -> tuple[float, float]:
    elo0, elo1 = (
        arguments.number(f"each Elo of {name}", elo) for elo in arguments.pair(name, value, "(0, 20)")
    )
    return elo0, elo1


def _check_bot(name: str, value: object) -> str:
    return arguments.path(name, value, "the path of a bot's file or folder, or the name of a sample bot")


_CHECKS: Final[dict[str, Callable[[str, object], object]]] = {
    **dict.fromkeys(("games", "batch", "jobs"), arguments.whole_number),
    **dict.fromkeys(("move_time", "start_time", "within"), arguments.number),
    **dict.fromkeys(("seed", "time"), arguments.text_or_number),
    **dict.fromkeys(("skip_broken", "build_network", "until_sure", "adjust_luck"), arguments.switch),
    **dict.fromkeys(("trust_bots", "gauntlet", "same_deals"), arguments.switch),
    "sandbox": lambda name, value: (
        value if isinstance(value, SandboxLimits) else arguments.switch(name, value)
    ),
    **dict.fromkeys(("cluster", "require"), arguments.text),
    "in_process": arguments.switch,
    "out": arguments.path,
    "rules": _check_rules,
    "anchor": _check_anchor,
    "sprt": _check_sprt,
}


def _checked(**given: object) -> dict[str, Any]:
    """Return the arguments in their plain types. Those that are None are left out, to take their defaults."""
    return {name: _CHECKS[name](name, value) for name, value in given.items() if value is not None}


class RunResults:
    """Holds a run's results as they were when they were read."""

    def __init__(self, folder: Path, *, adjust_luck: bool = False) -> None:
        summary = summarize_run(folder, brief=True, adjust_luck=adjust_luck)
        self._adjust_luck = adjust_luck
        self.folder = folder.resolve()
        self.finished: bool = summary.finished
        self.games: int = summary.results.games
        self.standings: tuple[Standing, ...] = summary.results.standings
        """Best first."""
        self.pairings: tuple[Pairing, ...] = summary.results.pairings
        self.comparisons: tuple[Comparison, ...] = summary.results.comparisons
        """For a gauntlet with `same_deals`, its challengers compared deal by deal."""
        self.versions: list[dict[str, Any]] = [version.to_json() for version in summary.versions]
        """The versions of a bot that the run holds, in order, as in the JSON."""
        self.verdict: str | None = summary.results.verdict
        """For two bots, the result in a sentence."""
        self.passed: bool | None = summary.results.passed
        """For a match with `require`, whether its first bot is shown to meet it."""

    def records(self) -> Iterator[Record]:
        """Yield the run's records in the order of their game numbers."""
        with GameStore.open(self.folder) as store:
            yield from store.records()

    def to_json(self) -> dict[str, Any]:
        """Return what `handfoot report --json` would print now."""
        return summarize_run(self.folder, adjust_luck=self._adjust_luck).to_json()

    def __repr__(self) -> str:
        names = ", ".join(standing.name for standing in self.standings)
        return f"<RunResults of {self.games} games in {self.folder}, best first: {names}>"


class TuningResults:
    """Holds a tuning's result as it was when it was read."""

    def __init__(self, folder: Path) -> None:
        self._summary = summary = summarize_tuning(folder)
        self.folder = folder.resolve()
        self.finished: bool = summary.is_finished
        self.best: dict[str, bool | int | float | str] = dict(summary.best)
        """The best values so far of the parameters that were searched."""
        self.bot: str = summary.bot_text(summary.best)
        """The `BOT` that plays with those values."""
        self.gain: float | None = summary.gain[0]
        """The points a game that `best` gained over the defaults in the test, if that was measured."""
        self.gain95: float | None = summary.gain[1]

    def to_json(self) -> dict[str, Any]:
        """Return what `handfoot tune --json` prints."""
        return self._summary.to_json()

    def __repr__(self) -> str:
        return f"<TuningResults in {self.folder}, best: {self.bot}>"


def play_match(
    a: _Path,
    b: _Path,
    *,
    sprt: tuple[float, float] | None = None,
    until_sure: bool = False,
    within: float | None = None,
    require: Literal["better", "not-worse"] | None = None,
    **flags: Unpack[_Flags],
) -> RunResults:
    """Play two bots head to head. Each is written as a `BOT` is on the command line."""
    given = _checked(sprt=sprt or None, until_sure=until_sure, within=within, require=require)
    stopping = stopping_rule(
        given.get("sprt"), given.get("until_sure", False), given.get("within"), given.get("require")
    )
    return _play_new([_check_bot("a", a), _check_bot("b", b)], flags, stopping=stopping)


def play_tournament(
    bots: Sequence[_Path], *, gauntlet: bool = False, same_deals: bool | None = None, **flags: Unpack[_Flags]
) -> RunResults:
    """Play a round robin, or with `gauntlet` only the first bot against the rest."""
    if isinstance(bots, str):
        raise TypeError(f"play_tournament takes a list of bots, not the one text {bots!r}")
    if not isinstance(bots, Iterable):
        raise arguments.wrong_type("bots", "a list of bots", bots)
    paths = [_check_bot("each of bots", bot) for bot in bots]
    return _play_new(paths, flags, **_checked(gauntlet=gauntlet, same_deals=same_deals))


def resume(
    folder: _Path,
    *,
    add: Sequence[_Path] = (),
    games: int | None = None,
    adjust_luck: bool = False,
    sandbox: bool = False,
    build_network: bool = False,
    trust_bots: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    in_process: bool = False,
) -> RunResults:
    """Finish an interrupted run. `games` sets a new total for each pairing, and `add` adds bots."""
    bots = [_check_bot("each of add", each) for each in arguments.items("add", add, "bots")]
    given = _checked(games=games, adjust_luck=adjust_luck, jobs=jobs, cluster=cluster, in_process=in_process)
    given |= _checked(sandbox=sandbox, build_network=build_network, trust_bots=trust_bots)
    options = _take_options(given)
    with (
        open_run(Path(arguments.path("folder", folder))) as run,
        extend_run(run, add=bots, **given) as settings,
    ):
        return _play(run, options, settings)


def read_results(folder: _Path, *, adjust_luck: bool = False) -> RunResults:
    """Return the results of a run that is finished, interrupted or still being played."""
    return RunResults(
        Path(arguments.path("folder", folder)), adjust_luck=arguments.switch("adjust_luck", adjust_luck)
    )


def tune(
    bot: _Path, *, against: Sequence[_Path] = (), only: Sequence[str] = (), **flags: Unpack[_TuningFlags]
) -> TuningResults:
    """Search for a bot's best parameter values, and test them against its defaults."""
    from handfoot_harness.tuning.folder import create_tuning

    _refuse_unknown(flags, _TuningFlags.__annotations__)
    opponents = [_check_bot("each of against", each) for each in arguments.items("against", against, "bots")]
    names = [arguments.text("each of only", each) for each in arguments.items("only", only, "names")]
    rest: dict[str, Any] = {"games": DEFAULT_GAMES} | _checked(**flags)
    options, out = _take_options(rest), rest.pop("out", None)
    tuned, folder = _check_bot("bot", bot), None if out is None else Path(out)
    settings = parse_settings([tuned, *opponents], **rest)
    with create_tuning(tuned, opponents, names, settings, folder) as tuning:
        return _play_tuning(tuning, options)


def resume_tuning(
    folder: _Path, *, jobs: int | None = None, cluster: str | None = None, in_process: bool = False
) -> TuningResults:
    """Finish an interrupted tuning."""
    from handfoot_harness.tuning.folder import open_tuning

    options = _take_options(_checked(jobs=jobs, cluster=cluster, in_process=in_process))
    with open_tuning(_tuning_folder(folder)) as tuning:
        return _play_tuning(tuning, options)


def read_tuning(folder: _Path) -> TuningResults:
    """Return the result of a tuning that is finished, interrupted or still being played."""
    return TuningResults(_tuning_folder(folder))


def _tuning_folder(folder: _Path) -> Path:
    path = Path(arguments.path("folder", folder))
    if not is_tuning(path):
        raise UsageError(
            f"{path} holds no tuning. Check the path. For a run, use `resume` or `read_results`."
        )
    return path


def _play_tuning(tuning: "Tuning", options: RunOptions) -> TuningResults:
    # The optimiser imports NumPy, which would slow the start of every match.
    from handfoot_harness.tuning.html_page import save_page
    from handfoot_harness.tuning.search import play_tuning

    run_trio(play_tuning, tuning, options)
    save_page(tuning.summary())
    return TuningResults(tuning.folder)


def _refuse_unknown(flags: Iterable[str], known: Collection[str]) -> None:
    if unknown := sorted(set(flags).difference(known)):
        raise TypeError(f"unknown argument {unknown[0]!r}; the flags are {', '.join(known)}")


def _play_new(bots: Sequence[str], flags: _Flags, **own_settings: Any) -> RunResults:
    _refuse_unknown(flags, _Flags.__annotations__)
    rest = _checked(**flags)
    options, out = _take_options(rest), rest.pop("out", None)
    settings = parse_settings(bots, **own_settings, **rest)
    with create_run(bots, settings, None if out is None else Path(out)) as run:
        return _play(run, options)


def _take_options(given: dict[str, Any]) -> RunOptions:
    """Remove from `given` the arguments that say how to play this time, and return them as options."""
    chosen = {name: given.pop(name) for name in ("jobs", "cluster", "in_process") if name in given}
    return RunOptions(**chosen, broadcast=broadcast_run)


def _play(run: Run, options: RunOptions, settings: RunSettings | None = None) -> RunResults:
    run_trio(play_run, run, options, settings)
    return RunResults(run.folder)
