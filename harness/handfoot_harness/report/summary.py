"""This module computes everything that a run's report shows from its stored games."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

from handfoot import Rules
from handfoot_bot.internal import ParamValue
from handfoot_harness.ratings import Results
from handfoot_harness.report.play_statistics import PlayStatistics, play_statistics
from handfoot_harness.report.versions import Version, list_versions
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.store.packing import SeatTimes
from handfoot_harness.tournament.bot_params import describe_params, read_params
from handfoot_harness.tournament.bot_paths import describe_paths, read_paths
from handfoot_harness.tournament.logs import log_path
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import RunSettings

GAMES_FOR_PLAY = 4000
"""Play statistics are slow to count, so they use only about this many of a run's first games."""


@dataclass(frozen=True)
class FaultKind:
    """This describes one bot's forfeits for one reason, with the first as an example."""

    name: str
    reason: str
    count: int
    first_game: int
    detail: str
    output: str
    """The end of what it printed, if it crashed."""
    log: str


@dataclass
class Clocks:
    """This holds one bot's answer times, and the CPU time and memory that its processes used."""

    answers: Counter[float] = field(default_factory=Counter)
    """Seconds are stored to three digits, so this stays small."""
    cpu_seconds: float = 0.0
    peak_memory: int = 0

    def quantile(self, share: float) -> float | None:
        if not self.answers:
            return None
        seconds = sorted(self.answers)
        ranks = list(accumulate(map(self.answers.__getitem__, seconds)))
        return seconds[bisect_left(ranks, math.ceil(share * ranks[-1]))]

    def to_json(self) -> dict[str, Any]:
        return {
            "answers": self.answers.total(),
            "median": self.quantile(0.5),
            "p99": self.quantile(0.99),
            "longest": self.quantile(1),
            "cpu_seconds": round(self.cpu_seconds, 3),
            "peak_memory": self.peak_memory,
        }


@dataclass(frozen=True)
class RunSummary:
    """This holds everything that a run's report shows."""

    folder: Path
    settings: RunSettings
    seed: str | None
    """The seed to show. That of a league's final is secret until its last game is over."""
    finished: bool
    results: Results
    faults: tuple[FaultKind, ...]
    params: dict[str, dict[str, ParamValue]] = field(default_factory=dict)
    """The values of parameters, for each bot that was given any."""
    paths: dict[str, str] = field(default_factory=dict)
    """Where each bot came from, for those whose names do not say."""
    versions: tuple[Version, ...] = ()
    """Oldest first, if the run holds versions of one bot."""
    clocks: dict[str, Clocks] = field(default_factory=dict)
    """By bot, best first. This and what follows are empty in a brief summary."""
    play: dict[str, PlayStatistics] = field(default_factory=dict)
    """By bot, best first, for those that finished a round."""
    play_games: int = 0
    """The games that `play` was counted from."""
    margins: dict[tuple[str, str], Counter[int]] = field(default_factory=dict)
    """Each pairing's games by their margin, over the deals that its mean margin rests on."""

    def bot_notes(self) -> list[str]:
        """Return lines that say which values, commit or path each name stands for."""
        commits = [f"{name} is from commit {commit}" for name, commit in self.settings.commits.items()]
        return describe_params(self.params) + commits + describe_paths(self.paths)

    def to_json(self) -> dict[str, Any]:
        return self.results.to_json() | {
            "folder": str(self.folder),
            "seed": self.seed,
            "finished": self.finished,
            "paths": self.paths,
            "params": self.params,
            "commits": self.settings.commits,
            "versions": [version.to_json() for version in self.versions],
            "forfeits": [asdict(kind) for kind in self.faults],
            "clocks": [{"name": name, **clocks.to_json()} for name, clocks in self.clocks.items()],
            "play": [{"name": name, **play.to_json()} for name, play in self.play.items()],
            "play_games": self.play_games,
        }


def summarize_run(
    folder: Path,
    *,
    brief: bool = False,
    anchor: tuple[str, float] | None = None,
    adjust_luck: bool = False,
    board: Scoreboard | None = None,
) -> RunSummary:
    """Summarize the run in `folder`. `brief` is quicker, and leaves out times and play statistics.

    `anchor` replaces the run's own, and `adjust_luck` adds adjusted margins to a run without them.
    Pass the writer's `board` to avoid reading every result again.
    """
    with GameStore.open(folder) as store:
        if board is None or board.deciding_deal is not None:  # it may hold games from after that deal
            board = Scoreboard.read(store, adjust_luck=adjust_luck)
        board.settings = replace(board.settings, anchor=anchor or board.settings.anchor)
        results = board.results()
        faults = _faults(store, counted(store.forfeits(), board), folder)
        seed = None if store.belongs_to_league and not board.is_finished else board.settings.seed
        params, paths = read_params(store), read_paths(store)
        versions = list_versions(board, results, with_values=params)
        summary = RunSummary(
            folder, board.settings, seed, board.is_finished, results, faults, params, paths, versions
        )
        if brief:
            return summary
        names = [standing.name for standing in results.standings]
        sample = _first_deals(counted(store.rows(), board))
        last = max(sample, default=0)
        records = takewhile(lambda record: (record.game or 0) <= last, store.records())
        play = play_statistics(record for record in records if record.game in sample)
        return replace(
            summary,
            clocks=_clocks(_times(store, board), names),
            play={name: play[name] for name in names if name in play},
            play_games=len(sample),
            margins=_margins(counted(store.rows(), board), board.settings.rules),
        )


def counted(rows: Iterable[GameRow], board: Scoreboard) -> Iterator[GameRow]:
    """Yield the rows that `board` has counted, leaving out newer ones and those after a deciding deal."""
    last = board.deciding_deal
    return (row for row in rows if row.id <= board.last_id and (last is None or row.deal <= last))


def _first_deals(rows: Iterable[GameRow]) -> set[int]:
    """Return the game numbers of the first deals. Whole deals weigh all pairings and sides equally."""
    by_deal = defaultdict(list)
    for row in rows:
        by_deal[row.deal].append(row.number)
    numbers: set[int] = set()
    for deal in sorted(by_deal):
        if len(numbers) < GAMES_FOR_PLAY:
            numbers.update(by_deal[deal])
    return numbers


def _margins(rows: Iterable[GameRow], rules: Rules) -> dict[tuple[str, str], Counter[int]]:
    """Count each pairing's games by margin, over the whole deals."""
    margins: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    waiting: dict[tuple[str, int], int] = {}
    for row in rows:
        margin = row.outcome.scored_margin(rules)
        if row.is_played_once:
            margins[row.a, row.b][margin] += 1
        elif (first := waiting.pop((row.pairing, row.deal), None)) is None:
            waiting[row.pairing, row.deal] = margin
        else:
            margins[row.a, row.b].update((first, margin))
    return dict(margins)


def _faults(store: GameStore, forfeits: Iterable[GameRow], folder: Path) -> tuple[FaultKind, ...]:
    counts: Counter[tuple[str, str]] = Counter()
    firsts: dict[tuple[str, str], int] = {}
    for row in forfeits:
        key = (row.b if row.score else row.a, row.fault or "")
        counts[key] += 1
        firsts.setdefault(key, row.number)
    kinds = []
    for (name, reason), number in sorted(firsts.items()):
        if (played := store.game(number)) and (forfeit := played.record.forfeit):
            count = counts[name, reason]
            if seats := played.record.seats:  # in `handfoot play`, the bot at fault may be a partner
                name = seats[forfeit.seat]
            log = str(log_path(folder, name))
            kinds.append(FaultKind(name, reason, count, number, forfeit.detail, played.fault_output, log))
    return tuple(kinds)


def _times(store: GameStore, board: Scoreboard) -> Iterable[tuple[str, SeatTimes]]:
    """Return each seat's bot and times. The store names teams, but `handfoot play` can mix bots in a team."""
    by_team = store.times(board.deciding_deal)
    if board.settings.one_game and (played := store.game(1)) and played.record.seats:
        return zip(played.record.seats, [times for _, times in by_team], strict=False)
    return by_team


def _clocks(seats: Iterable[tuple[str, SeatTimes]], names: list[str]) -> dict[str, Clocks]:
    by_bot = {name: Clocks() for name in names}
    for name, times in seats:
        clocks = by_bot.get(name) or by_bot.setdefault(name, Clocks())
        clocks.answers.update(times.seconds)
        clocks.cpu_seconds += times.usage.cpu_seconds
        clocks.peak_memory = max(clocks.peak_memory, times.usage.peak_memory)
    return by_bot
