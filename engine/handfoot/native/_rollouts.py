"""This module compares actions by playing on from each one, on the same sampled cards."""

from __future__ import annotations

import math
import threading
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import mul, sub
from typing import Final

from .._actions import Action
from .._refusal import refusal
from .._view import View
from ._arguments import LARGEST_INT32, seed_number, whole_number
from ._library import check, hf_expert_rollouts, hf_rollouts
from ._policies import Policy, evaluator_for, policy_number
from ._structs import NONE
from ._views import Known, sampler_struct

_MAX_ROLLOUTS: Final = 100_000_000  # their margins take 400 MB
_MAX_THREADS: Final = 256
_ROLLOUTS_PER_CALL: Final = 2_000  # about 10 ms, after which Python can react to Ctrl-C
_EXPERT_ROLLOUTS_PER_CALL: Final = 128


@dataclass(frozen=True, slots=True)
class RolloutResult:
    """This is how one action did. Every number is in points, for the team of the view's seat."""

    action: Action
    mean: float
    """The mean margin of the round: the team's score minus the other team's."""
    error: float
    """The standard error of `mean`. It is infinite with a single sample."""
    margins: Sequence[int] = field(repr=False, hash=False)
    """The margin in each sample."""

    def error_of_difference(self, other: RolloutResult) -> float:
        """Return the standard error of `self.mean - other.mean`, for two results of one call.

        Both actions met the same cards, so this is usually smaller than their own errors suggest.
        """
        if len(other.margins) != len(self.margins):
            raise ValueError("the two results must come from the same samples")
        return _mean_and_error(list(map(sub, self.margins, other.margins)))[1]


def rollouts(
    view: View,
    actions: Iterable[Action | str],
    samples: int,
    *,
    seed: int = 0,
    known: Known | None = None,
    threads: int = 1,
    policy: Policy = "quick",
    turns: int | None = None,
) -> list[RolloutResult]:
    """Play each action out to the end of the round, `samples` times. Return a result for each, in order.

    Each sample deals the hidden cards at random, apart from those that `known` places in a seat's hand.
    After the action, every seat plays by `policy`. The results depend on the seed, and not on `threads`.

    With `policy="expert"`, `turns` ends a rollout that many turns after this one, with the evaluator's
    estimate of the margin. `turns=view.rules.players` ends with this seat's next turn.
    """
    sampler = sampler_struct(view, known)
    tried = _legal_actions(view, actions)
    count = len(tried)
    samples = whole_number("samples", samples, 1, _MAX_ROLLOUTS // max(count, 1))
    threads = whole_number("threads", threads, 1, _MAX_THREADS)
    settings = sampler, bytes(action.number for action in tried), count
    number, seed = policy_number(policy), seed_number(seed)
    if evaluator := evaluator_for(policy):
        limit = NONE if turns is None else whole_number("turns", turns, 0, LARGEST_INT32)
        play = partial(hf_expert_rollouts, evaluator, *settings, limit, seed)
    elif turns is None:
        play = partial(hf_rollouts, *settings, number, seed)
    else:
        raise ValueError('turns needs policy="expert", since no other policy can value an unfinished round')
    if not tried:
        return []

    margins = array("i", [0]) * (samples * count)
    per_call = _EXPERT_ROLLOUTS_PER_CALL if evaluator else _ROLLOUTS_PER_CALL
    batch = max(min(per_call // count, samples // (1 if threads == 1 else 32 * threads)), 1)

    def play_batch(first: int) -> None:
        address = margins.buffer_info()[0] + first * count * margins.itemsize
        check(play(first, min(batch, samples - first), address))

    _run_in_threads(play_batch, range(0, samples, batch), threads)
    columns = [margins[index::count] for index in range(count)]
    return [
        RolloutResult(action, *_mean_and_error(column), column)
        for action, column in zip(tried, columns, strict=True)
    ]


def _legal_actions(view: View, actions: Iterable[Action | str]) -> list[Action]:
    if isinstance(actions, str):
        raise TypeError("actions must be a list of actions, such as view.legal, and not a single one")
    parsed = [Action(action) for action in actions]
    for action in parsed:
        if action not in view.legal:
            raise refusal(view, action)
    return parsed


def _run_in_threads(work: Callable[[int], None], items: Sequence[int], threads: int) -> None:
    """Call `work` on each item. The calling thread takes part, and its error stops the others."""
    waiting = deque(items)
    errors: list[BaseException] = []

    def take_items() -> None:
        while not errors:
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                work(item)
            except Exception as error:
                errors.append(error)

    started = []
    try:
        for _ in range(min(threads, len(items)) - 1):
            thread = threading.Thread(target=take_items, name="rollouts")
            thread.start()
            started.append(thread)
        take_items()
    finally:
        waiting.clear()
        for thread in started:
            thread.join()
    if errors:
        raise errors[0]


def _mean_and_error(values: Sequence[int]) -> tuple[float, float]:
    """Return the mean and its standard error. The sums are exact, so every machine agrees."""
    count, total = len(values), sum(values)
    if count == 1:
        return float(total), math.inf
    spread = count * sum(map(mul, values, values)) - total * total
    return total / count, math.sqrt(spread / (count * count * (count - 1)))
