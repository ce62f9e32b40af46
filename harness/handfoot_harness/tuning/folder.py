"""Create and open a tuning's folder. It is laid out as a run's, and its games.db holds every game."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from handfoot_bot.internal import Param
from handfoot_files.spelling import nearest
from handfoot_harness.bots.builds.declared_params import (
    check_against,
    check_params,
    find_params,
    open_builder,
    replace_values,
)
from handfoot_harness.bots.sources.bot_argument import copy_bots, split_params
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.machine.locks import only_writer
from handfoot_harness.messages import log
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.printing import printable
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.luck import LuckStore
from handfoot_harness.tournament import logs
from handfoot_harness.tournament.folder import BOTS, LOCK, new_run_folder
from handfoot_harness.tournament.settings import TUNING_KEY, Entrant, RunSettings
from handfoot_harness.tuning.budget import Budget
from handfoot_harness.tuning.results import TuningSummary
from handfoot_harness.tuning.space import is_tunable
from handfoot_harness.tuning.state import Stage, TuningSettings, Values, read_state

MAX_OPPONENTS = 20


class Tuning:
    """A tuning is an open folder of games and stages that this process may write to."""

    def __init__(self, folder: Path, store: GameStore) -> None:
        self.folder, self.store = folder, store
        self.settings, self.stages = read_state(store)
        self.games = sum(1 for _ in store.rows())
        self._luck = LuckStore(folder)

    def save_stage(self, stage: Stage) -> None:
        """Store a new stage, or a new state of the last one."""
        stage.save(self.store)
        self.stages[stage.number - 1 :] = [stage]

    def add(self, played: PlayedGame) -> None:
        """Store a finished game. Only a forfeit's output is kept, as a tuning has hundreds of bots."""
        if (forfeit := played.record.forfeit) and played.record.seats:
            name = played.record.seats[forfeit.seat]
            if not (path := logs.log_path(self.folder, name)).exists() and self.describe(name) != name:
                logs.append(path, f"{name} is {printable(self.describe(name))}\n", is_fault=True)
            logs.write_logs(self.folder, played)
        row = self.store.add(played)
        if played.luck is not None:
            self._luck.save({row: played.luck})
        self.games += 1

    def describe(self, name: str) -> str:
        """Return the BOT text of a candidate of the current stage. Any other name is returned as it is."""
        stage, bot = self.stages[-1], self.settings.run.names[0]
        for index, candidate in enumerate(stage.candidates):
            if stage.candidate_name(bot, index) == name:
                return self.settings.bot_text(candidate.values)
        return name

    def summary(self) -> TuningSummary:
        return TuningSummary(self.folder, self.settings, tuple(self.stages), self.games)

    def close(self) -> None:
        self._luck.close()


@contextmanager
def open_tuning(folder: Path) -> Iterator[Tuning]:
    """Open an existing tuning for writing, and hold its lock."""
    with only_writer(folder / LOCK), GameStore.open(folder, write=True) as store:
        store.database.check()
        with closing(Tuning(folder, store)) as tuning:
            yield tuning


@contextmanager
def create_tuning(
    bot: str,
    opponents: Sequence[str],
    only: Sequence[str],
    run: RunSettings,
    out: Path | None,
) -> Iterator[Tuning]:
    """Create a tuning of the parameters in `only`, or of all. If it is refused, nothing is left on disk."""
    if len(opponents) > MAX_OPPONENTS:
        raise UsageError(f"--against can be given at most {MAX_OPPONENTS} times.")
    assert run.games
    budget = Budget.divide(run.games, max(len(opponents), 1))
    with new_run_folder(out) as folder:
        copies = copy_bots([bot, *opponents], folder / BOTS)

        async def find() -> tuple[dict[str, Param], list[Values]]:
            seconds = run.start_seconds
            async with open_builder(run.sandbox and run.sandbox.hiding(folder)) as builder:
                values = [await check_params(builder, opponent, seconds) for opponent in copies[1:]]
                declared = await find_params(builder, copies[0], seconds, expected=only)
            return declared, [check_against(copies[0], declared), *values]

        declared, values = run_trio(find)
        copies = replace_values(copies, values)
        entrants = tuple(Entrant.of(copy, place) for place, copy in enumerate(copies))
        settings = TuningSettings(
            run=replace(run, entrants=entrants),
            written=split_params(bot)[0],
            given=values[0],
            params=_choose_params(copies[0], declared, only),
            budget=budget,
        )
        GameStore.create(folder, {TUNING_KEY: settings.to_json()})
        with GameStore.open(folder, write=True) as store, closing(Tuning(folder, store)) as tuning:
            yield tuning


def _choose_params(bot: BotCopy, declared: Mapping[str, Param], only: Sequence[str]) -> dict[str, Param]:
    """Return the parameters to search. Raise `UsageError` if there is none, or `only` names a wrong one."""
    if not declared:
        raise UsageError(
            f'{bot.name} has no parameters. Declare one as TAKE_FROM = param("take_from", 4, min=0, max=12), '
            "or under [params] in its bot.toml."
        )
    for name in only:
        if name not in declared:
            guess = nearest(name, declared)
            advice = f"Did you mean {guess!r}?" if guess else f"Choose from: {', '.join(declared)}."
            raise UsageError(f"--only: {bot.name} has no parameter {name[:80]!r}. {advice}")
    wanted = {name: param for name, param in declared.items() if name in only or not only}
    tunable = {name: param for name, param in wanted.items() if is_tunable(param)}
    if fixed := ", ".join(name for name in wanted if name not in tunable):
        problem = f"Tuning needs a min and a max, or choices. These parameters have neither: {fixed}."
        if only or not tunable:
            raise UsageError(problem)
        log.warning(f"{problem} They keep their defaults.")
    return tunable
