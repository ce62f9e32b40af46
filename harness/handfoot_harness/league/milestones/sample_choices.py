"""Find the sample bots that would have made the same choices as a bot did in its games.

This runs the samples' code and takes seconds, so a league calls it in a worker process.
"""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from handfoot import Action, Bot, Event, Game, Record, Rules, View, seat_seed
from handfoot.internal import FORCED, decks_for_replay
from handfoot_bot.internal import LoadedBot, ParamError, ParamValue, check_values, load_copy
from handfoot_harness.bots.sources.samples import SAMPLES
from handfoot_harness.league.milestones.parameter_fit import Values, can_fit

CHOICES_NEEDED: Final = 3000
"""A copy makes a sample's choice every time, in at least this many. benchmarks/copies.md says why."""


@dataclass(frozen=True, slots=True, eq=False)
class Decision:
    """A decision is one call of a bot's `act`, with the events that its seat was told since the last."""

    news: list[Event]
    view: View
    action: Action

    def is_made_by(self, bot: Bot) -> bool:
        try:
            return bot.act(self.view) == self.action
        except Exception:  # no position that a member's bot reaches may stop the league
            return False


@dataclass(frozen=True, slots=True)
class SeatHistory:
    """This holds all that one seat was told and did in one game."""

    seat: int
    rules: Rules
    seed: int
    decisions: list[Decision]

    @property
    def choices(self) -> list[Decision]:
        return [each for each in self.decisions if len(each.view.legal) > 1]


@dataclass(frozen=True, slots=True)
class Sample:
    """A sample is one way in which a bot that comes with handfoot can be made to play."""

    name: str
    path: str
    hears_events: bool = True
    has_time: bool = True
    has_evaluator: bool = True
    is_fitted: bool = False
    """Its choice depends on the view and its parameters alone, so their values can be searched for."""

    def matches(self, histories: Sequence[SeatHistory], given: Mapping[str, ParamValue]) -> bool:
        """Return whether it makes the same choices. `given` has the values that the other bot was given."""
        loaded = load_copy(SAMPLES / self.path)
        module = inspect.unwrap(loaded.kind.act).__globals__
        if not self.has_evaluator:
            module["HAS_EVALUATOR"] = False

        def set_values(values: Mapping[str, ParamValue]) -> None:
            for name, value in values.items():
                module[name.upper()] = value  # every sample keeps its parameters under these names

        def explains(values: Values, decision: Decision) -> bool:
            set_values(values)
            return decision.is_made_by(bot)

        start = _usable_values(loaded, given)
        if self.is_fitted:
            bot, choices = loaded.kind(), [each for history in histories for each in history.choices]
            return can_fit(list(loaded.params.values()), start, choices, explains)
        set_values(start)
        kind = loaded.kind if self.has_time else type("Hurried", (loaded.kind,), {"time_left": 0.0})
        return all(self._plays_alike(kind, each) for each in histories)

    def _plays_alike(self, kind: type[Bot], history: SeatHistory) -> bool:
        """Play a seat's game again, with the random numbers that the seat had."""
        bot = kind.for_seat(history.seat, history.rules, seed=history.seed)
        for decision in history.decisions:
            for event in decision.news if self.hears_events else ():
                bot.on_event(event)
            if not decision.is_made_by(bot):
                return False
        return True


ALL_SAMPLES: Final = (
    Sample("greedy", "greedy", is_fitted=True),  # and so the starters in every language
    Sample("steady", "steady", is_fitted=True),
    Sample("expert", "expert"),
    Sample("expert", "expert", hears_events=False),  # evaluate(view)[0]
    Sample("sampler", "sampler", has_time=False),
    Sample("sampler", "sampler"),
    Sample("engine-starter", "engine-starters/python/main.py", has_evaluator=False),
    Sample("engine-starter", "engine-starters/python/main.py"),
    Sample("random", "random"),
)


def seat_histories(record: Record, seed: str) -> list[SeatHistory]:
    """Return the history of each seat of the pairing's first bot. `seed` is the one that made the deal."""
    rules, game = record.rules, Game(record.rules, decks_for_replay(record))
    assert record.pairing is not None and record.deal is not None
    histories = {
        seat: SeatHistory(seat, rules, seat_seed(seed, seat, pairing=record.pairing, deal=record.deal), [])
        for seat in range(int(bool(record.swapped)), rules.players, 2)
    }
    for action in (action for each in record.rounds for action in each.actions):
        if (seat := game.to_act) in histories and game.legal not in FORCED:
            histories[seat].decisions.append(Decision(game.news(seat), game.view(), action))
        game.apply(action)
    return list(histories.values())


def _usable_values(loaded: LoadedBot, given: Mapping[str, ParamValue]) -> dict[str, float]:
    """Return the given values if they fit the sample's parameters, with its defaults for the rest."""
    values = {name: each.default for name, each in loaded.params.items()}
    with suppress(ParamError):
        values |= check_values(given, loaded.params)
    return {name: value for name, value in values.items() if not isinstance(value, str)}
