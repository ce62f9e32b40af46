"""All that a run's report says, worked out from its stored games."""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from handfoot_harness.ratings import Results
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.logs import log_path
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import RunSettings


@dataclass(frozen=True)
class FaultKind:
    """One bot's forfeits for one reason, with the first as an example."""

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
    """One bot's answer times, and what its processes used."""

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
    folder: Path
    settings: RunSettings
    finished: bool
    results: Results
    faults: tuple[FaultKind, ...]
    clocks: dict[str, Clocks]
    """By bot, best first. Empty in a brief summary."""

    def to_json(self) -> dict[str, Any]:
        return self.results.to_json() | {
            "folder": str(self.folder),
            "seed": self.settings.seed,
            "finished": self.finished,
            "forfeits": [asdict(kind) for kind in self.faults],
            "clocks": [{"name": name, **clocks.to_json()} for name, clocks in self.clocks.items()],
        }


def summarize_run(folder: Path, *, brief: bool = False) -> RunSummary:
    """A brief summary reads no more than it must, for when the user is waiting to get out."""
    with GameStore.open(folder) as store:
        board = Scoreboard.read(store)
        results = board.results()
        clocks = {} if brief else _clocks(store, [standing.name for standing in results.standings])
        return RunSummary(folder, board.settings, board.is_finished, results, _faults(store, folder), clocks)


def _faults(store: GameStore, folder: Path) -> tuple[FaultKind, ...]:
    counts: Counter[tuple[str, str]] = Counter()
    firsts: dict[tuple[str, str], int] = {}
    for row in store.forfeits():
        key = (row.b if row.score else row.a, row.fault or "")
        counts[key] += 1
        firsts.setdefault(key, row.number)
    kinds = []
    for (name, reason), number in sorted(firsts.items()):
        if (played := store.game(number)) and (forfeit := played.record.forfeit):
            count, log = counts[name, reason], str(log_path(folder, name))
            kinds.append(FaultKind(name, reason, count, number, forfeit.detail, played.fault_output, log))
    return tuple(kinds)


def _clocks(store: GameStore, names: list[str]) -> dict[str, Clocks]:
    by_bot = {name: Clocks() for name in names}
    for name, times in store.times():
        clocks = by_bot[name]
        clocks.answers.update(times.seconds)
        clocks.cpu_seconds += times.usage.cpu_seconds
        clocks.peak_memory = max(clocks.peak_memory, times.usage.peak_memory)
    return by_bot
