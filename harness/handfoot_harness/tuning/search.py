"""Decide a tuning's stages one after another, and play them: generations, finalists and then the test."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

import trio

from handfoot_harness.executors.in_process import check_in_process
from handfoot_harness.executors.selection import open_with_shortcuts
from handfoot_harness.tournament.folder import arena_options, read_copies
from handfoot_harness.tournament.runner import RunOptions
from handfoot_harness.tuning.folder import Tuning
from handfoot_harness.tuning.optimizer import Optimizer
from handfoot_harness.tuning.space import SearchSpace
from handfoot_harness.tuning.stages import StagePlayer
from handfoot_harness.tuning.state import Candidate, Stage, StageKind, Values


async def play_tuning(tuning: Tuning, options: RunOptions) -> None:
    """Play the rest of the tuning. Each game is stored as it ends, so cancelling loses only those in play."""
    search, run = _Search(tuning), tuning.settings.run
    if not (stage := search.next_stage()):
        return
    bots = await trio.to_thread.run_sync(read_copies, tuning.folder, run, abandon_on_cancel=True)
    for bot in bots if options.in_process else ():
        check_in_process(bot)
    async with open_with_shortcuts(
        arena_options(tuning.folder, run),
        jobs=options.jobs,
        cluster=options.cluster,
        in_process=options.in_process,
        chooses_batches=options.chooses_batches(run),
        games_to_play=run.games and run.games - tuning.games,
    ) as executor:
        player = StagePlayer(tuning, executor, bots, options)
        await player.try_starts()
        while stage:
            tuning.save_stage(stage)
            tuning.save_stage(search.learn_from(await player.play(stage)))
            stage = search.next_stage()


class _Search:
    """Chooses each stage from the stages before it."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning, self._settings = tuning, tuning.settings
        params, defaults = self._settings.params, self._settings.defaults
        self._space = SearchSpace([replace(each, default=defaults[name]) for name, each in params.items()])
        start = self._space.encode(defaults)
        self._optimizer = Optimizer(start, self._settings.budget.population, self._settings.run.seed)
        for stage in tuning.stages:
            if stage.is_finished:
                self.learn_from(stage)

    def learn_from(self, stage: Stage) -> Stage:
        """Tell the optimiser a generation's scores, and return the stage with the search's new centre."""
        if stage.kind is not StageKind.GENERATION:
            return stage
        known = [each.score for each in stage.candidates if each.score is not None]
        unknown = statistics.median(known or [0.0])
        values = [each.values for each in stage.candidates]
        scores = [stage.candidates[values.index(self._space.decode(point))].score for point in stage.points]
        self._optimizer.tell(stage.points, [unknown if score is None else score for score in scores])
        return replace(stage, centre=self._space.decode(self._optimizer.best()))

    def next_stage(self) -> Stage | None:
        """Return the stage to play now, or None if the tuning is over."""
        stages, budget = self._tuning.stages, self._settings.budget
        if stages and not stages[-1].is_finished:
            return stages[-1]
        if len(stages) < budget.generations:
            points = self._optimizer.ask()
            values = _distinct([self._space.decode(point) for point in points])
            # Equal candidates would play equal games, so their share of the games goes to more deals.
            deals = budget.deals * len(points) // len(values) if len(values) > 1 else 0
            return replace(self._new_stage(StageKind.GENERATION, values, deals), points=points)
        summary = self._tuning.summary()
        if summary.is_finished:
            return None
        if summary.finalist:
            return self._test(summary.finalist)
        return self._new_stage(StageKind.FINALIST, [summary.next_finalist()], budget.deals)

    def _test(self, best: Values) -> Stage:
        """Return the test, which gets all the games that are left."""
        run = self._settings.run
        assert run.games
        values = [best, self._settings.defaults] if len(run.entrants) > 1 else [best]
        deals = (run.games - self._tuning.games) // (2 * len(values) * len(self._settings.opponents))
        return self._new_stage(StageKind.TEST, values, deals)

    def _new_stage(self, kind: StageKind, values: Sequence[Values], deals: int) -> Stage:
        stages, opponents = self._tuning.stages, len(self._settings.opponents)
        return Stage(
            kind=kind,
            number=len(stages) + 1,
            first_game=1 + sum(2 * each.deals * len(each.candidates) * opponents for each in stages),
            deals=deals,
            adjust_luck=self._settings.run.adjust_luck,
            candidates=tuple(map(Candidate, values)),
        )


def _distinct(values: Sequence[Values]) -> list[Values]:
    return [each for index, each in enumerate(values) if each not in values[:index]]
