"""This module follows the chance of winning through a game, and finds the game's turning points.

These figures depend on every hand. Do not show them to anyone who is still playing the deal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import Any, Final

from handfoot import Game, Kind, Phase, Record, Round, Step, steps
from handfoot.internal import decks_for_replay
from handfoot.native.evaluator.internal import position_value, price
from handfoot_harness.frames import words
from handfoot_harness.reviews.cache import ReviewCache, game_key
from handfoot_harness.reviews.pricing.plans import ranked_actions

_SAMPLES: Final = 24
_MIN_SWING: Final = 0.08


def win_chance(state: Round) -> float:
    """Return team 0's chance of winning the game, with good play in every seat. It takes about 5 ms.

    It takes every hand into account, but not the order of the stock or any back hand that lies face down.
    """
    view = state.view()
    if state.is_over:
        chance = position_value(view).win_chance
    else:
        seats = range(state.rules.players)
        hands = {seat: str(state.hand(seat)) for seat in seats if seat != view.seat}
        action = view.legal[0] if len(view.legal) == 1 else ranked_actions(view, {})[0].action
        # The network values the end of a rollout from one seat's view. Ending at each seat equally often
        # keeps the chance from jumping as the turn passes from a good hand to a poor one.
        samples, lengths = _SAMPLES // len(seats), range(len(seats) - 1, 2 * len(seats) - 1)
        results = [price(view, [action], samples, turns=turns, seed=turns, known=hands) for turns in lengths]
        chance = fmean(result.win_chance for [result] in results)
    return round(1 - chance if view.seat % 2 else chance, 3)


def win_chances(record: Record) -> list[float]:
    """Return team 0's chance of winning at each step, one for each frame of a finished game.

    It changes once a turn, after the discard. A game takes under a second, and is then cached.
    """
    key = f"{game_key(record)}/win-chances"
    with ReviewCache() as cache:
        chances: list[float] | None = cache.get(key)
        if chances is None:
            chances = list(_chances_before_result(record))
            cache.put(key, chances)
    return [*chances, 0.5 if record.winner is None else 1.0 - record.winner]


def _chances_before_result(record: Record) -> Iterator[float]:
    game = Game(record.rules, decks_for_replay(record))
    for played in record.rounds:
        state = game.round
        yield (chance := win_chance(state))
        for action in played.actions:
            game.apply(action)
            if state.phase in (Phase.DRAW, Phase.OVER):
                chance = win_chance(state)
            yield chance


@dataclass(frozen=True, slots=True)
class TurningPoint:
    """A turn that changed the chance of winning by much, whether through luck or through skill."""

    step: int
    """The step just after the turn."""
    seat: int
    before: float
    """Team 0's chance of winning before the turn."""
    after: float
    text: str
    """What the seat did, as words that follow its name."""

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("step", "seat", "before", "after", "text")}


def turning_points(record: Record, chances: Sequence[float], limit: int = 5) -> list[TurningPoint]:
    """Return the turns with the largest swings, in the order of play. `chances` is from `win_chances`."""
    turns = [
        list(turn) for _, turn in groupby(steps(record), lambda step: (step.before.round, step.before.turn))
    ]
    points = []
    for turn, following in zip(turns, [*turns[1:], []], strict=False):
        step = turn[-1].number + 1
        before, after = chances[turn[0].number], chances[step]
        if abs(after - before) >= _MIN_SWING:
            points.append(TurningPoint(step, turn[0].seat, before, after, _describe_turn(turn, following)))
    largest = sorted(points, key=lambda point: -abs(point.after - point.before))[:limit]
    return sorted(largest, key=lambda point: point.step)


def _describe_turn(turn: Sequence[Step], following: Sequence[Step]) -> str:
    """Describe the notable events of a turn. If it has none, describe its draw and its discard.

    The text names only cards that every seat saw, because a replay for one seat shows it too.
    """
    first, last, team = turn[0], turn[-1], turn[0].seat % 2
    start = words.describe_action(first.action, first.before, drawn=())
    end = words.describe_action(last.action, last.before, drawn=())
    parts = [start] if first.action.kind is Kind.TAKE else []
    for step in turn:
        parts += words.achievements(step.before.teams[team], step.after.teams[team], 0)
        if step.picked_up_back_hand:
            parts.append("picks up the back hand")
    if last.after.went_out is not None:
        parts.append("goes out")
    elif last.after.is_over:
        parts.append("plays the round's last turn")
    elif following and following[0].action.kind is Kind.TAKE:
        parts.append(f"{end}, with which seat {following[0].seat} takes the pile")
    return ", ".join(parts or [start, end])
