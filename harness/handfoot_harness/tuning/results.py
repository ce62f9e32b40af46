"""Work out what a tuning has found, and say it in JSON and in sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handfoot_harness.formatting.figures import with_interval
from handfoot_harness.printing import quantity
from handfoot_harness.store.games import GameStore
from handfoot_harness.tuning.budget import MAX_FINALISTS
from handfoot_harness.tuning.state import Stage, StageKind, TuningSettings, Values, read_state


@dataclass(frozen=True)
class TuningSummary:
    """Holds a tuning's state at one moment, and derives its result."""

    folder: Path
    settings: TuningSettings
    stages: Sequence[Stage]
    games: int

    @property
    def generations(self) -> list[Stage]:
        """Return the generations that are finished."""
        return [stage for stage in self.stages if stage.kind is StageKind.GENERATION and stage.is_finished]

    @property
    def test(self) -> Stage | None:
        """Return the test, once it is finished."""
        return next((each for each in self.stages if each.kind is StageKind.TEST and each.is_finished), None)

    @property
    def test_games(self) -> int:
        test = self.test
        return 2 * test.deals * len(test.candidates) * len(self.settings.opponents) if test else 0

    @property
    def finalist(self) -> Values | None:
        """Return the values that go to the test, or the defaults if none do. None until the search ends."""
        generations = self.generations
        if len(generations) < self.settings.budget.generations:
            return None
        checked = [stage for stage in self.stages if stage.kind is StageKind.FINALIST and stage.is_finished]
        if checked and not checked[-1].candidates[0].forfeits:
            return checked[-1].candidates[0].values
        defaults = self.settings.defaults
        return defaults if len(checked) == MAX_FINALISTS or self.next_finalist() == defaults else None

    def next_finalist(self) -> Values:
        """Return the centre of the search, or else the latest high scorer, that has never forfeited."""
        generations = self.generations
        assert generations[-1].centre
        ranked = [generations[-1].centre]
        for stage in reversed(generations):
            scored = [each for each in stage.candidates if each.score is not None]
            ranked += [each.values for each in sorted(scored, key=lambda each: -(each.score or 0))]
        faulty = [each.values for stage in self.stages for each in stage.candidates if each.forfeits]
        return next((values for values in ranked if values not in faulty), self.settings.defaults)

    @property
    def is_finished(self) -> bool:
        return bool(self.test) or self.finalist == self.settings.defaults

    @property
    def best(self) -> Values:
        """Return the best values so far. Values that forfeited a game are never the best."""
        if self.test and self.test.candidates[0].forfeits:
            return self.settings.defaults
        return self.finalist or (self.next_finalist() if self.generations else self.settings.defaults)

    @property
    def gain(self) -> tuple[float | None, float | None]:
        """Return the gain of `best` over the defaults, and the half-width of its 95% interval."""
        test = self.test
        return (test.gain, test.gain95) if test and not test.candidates[0].forfeits else (None, None)

    @property
    def is_gain_shown(self) -> bool:
        gain, gain95 = self.gain
        return gain is not None and gain95 is not None and gain > gain95

    @property
    def faulty_candidates(self) -> dict[str, str]:
        """Return the BOT text of each set of values that forfeited, with the name of its first log."""
        bot, faulty = self.settings.run.names[0], dict[str, str]()
        for stage in self.stages:
            for index, each in enumerate(stage.candidates):
                if each.forfeits:
                    faulty.setdefault(self.bot_text(each.values), stage.candidate_name(bot, index))
        return faulty

    def bot_text(self, values: Values) -> str:
        return self.settings.bot_text(values)

    def verdict(self) -> str:
        """Return the sentences that say what the test has shown."""
        if not self.is_finished:
            return "The tuning is not finished, so these values have not been tested."
        if not self.games:
            return "The tuning could not play any game, so it has no result."
        if not self.test:
            return "No gain was shown: the search found nothing better than the defaults."
        if forfeits := self.test.candidates[0].forfeits:
            return (
                f"No gain was shown: the best candidate forfeited {quantity(forfeits, 'game')} in the test."
            )
        measured = (
            f"{with_interval(*self.gain)} points a game over the defaults, "
            f"in {quantity(self.test_games, 'game')} on deals that the search never saw."
        )
        if self.is_gain_shown:
            return f"The best values gain {measured}"
        if self.gain[0] is None:
            return "No gain was shown: every deal of the test had a forfeit by another bot."
        return f"No gain was shown. The best values scored {measured}"

    def to_json(self) -> dict[str, Any]:
        gain, gain95 = self.gain
        test = {"games": self.test_games, "gain": gain, "gain95": gain95, "gain_shown": self.is_gain_shown}
        return {
            "format": 1,
            "folder": str(self.folder),
            "seed": self.settings.run.seed,
            "finished": self.is_finished,
            "games": self.games,
            "generations": len(self.generations),
            "defaults": self.settings.defaults,
            "best": self.best,
            "bot": self.bot_text(self.best),
            "forfeited": list(self.faulty_candidates),
            "test": test if self.is_finished else None,
        }


def summarize_tuning(folder: Path) -> TuningSummary:
    with GameStore.open(folder) as store:
        return TuningSummary(folder, *read_state(store), sum(1 for _ in store.rows()))
