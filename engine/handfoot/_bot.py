"""The class that Python bots derive from, and how it is asked. The same in one process and over gRPC."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ._actions import DRAW, Action, IllegalActionError
from ._events import Event, GameResult
from ._legal import ONLY_DRAW
from ._rules import PARTNERS, Rules
from ._view import View


class Bot:
    """Write `act`; the rest is optional. One instance plays one seat of one game."""

    rules: Rules
    seat: int
    rng: random.Random
    """Seeded for this seat and deal, so that a game can be repeated."""

    _deadline = math.inf
    _note = ""

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        # Here, not in __init__: a subclass need not call super(), and `Mine().act(view)` works in a test.
        bot = super().__new__(cls)
        bot.rules, bot.seat, bot.rng = PARTNERS, 0, random.Random(0)
        return bot

    def act(self, view: View) -> Action | str:
        """Choose one of `view.legal`. Not called when `draw` is the only one."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, view)")

    @classmethod
    def act_batch(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action | str]:
        """Choose an action in each of several games. Override it to evaluate positions together."""
        return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

    def on_game_start(self) -> None:
        """Called off the clock, before the first deal."""

    def on_event(self, event: Event) -> None:
        """Called in order for all that this seat sees. Its own actions come once the referee has them."""

    def on_game_end(self, result: GameResult) -> None:
        """Called off the clock, after the last events."""

    @property
    def time_left(self) -> float:
        """Seconds until this seat would lose on time. Infinite where there is no clock."""
        return max(self._deadline - time.monotonic(), 0.0)

    def note(self, text: str) -> None:
        """Attach a few words to the action that `act` is about to return. They show in the replay."""
        self._note = f"{self._note}; {text}" if self._note else str(text)


def seat_bot(kind: type[Bot], rules: Rules, seat: int, seed: int) -> Bot:
    bot = kind.__new__(kind)
    bot.rules, bot.seat = rules, seat
    bot.rng.seed(seed)
    bot.__init__()  # type: ignore[misc]
    bot.on_game_start()
    return bot


@dataclass(slots=True)
class Answer:
    actions: list[Action] = field(default_factory=list)
    note: str = ""
    not_an_action: str = ""
    """Why the last thing that `act` returned is no action at all, if so."""


def answer(bots: Sequence[Bot], views: Sequence[View]) -> list[Answer]:
    """Let each bot play on until its turn ends, it needs a hidden card, it makes a note or it errs."""
    answers = [Answer() for _ in bots]
    waiting = []
    for reply, bot, view in zip(answers, bots, views, strict=True):
        if view.legal == ONLY_DRAW:
            reply.actions.append(DRAW)
        else:
            waiting.append((reply, bot, view))
    while waiting:
        chosen = type(bots[0]).act_batch([bot for _, bot, _ in waiting], [view for _, _, view in waiting])
        if len(chosen) != len(waiting):
            raise ValueError(f"act_batch returned {len(chosen)} actions for {len(waiting)} views")
        waiting = [
            (reply, bot, after)
            for (reply, bot, view), choice in zip(waiting, chosen, strict=True)
            if (after := _extend(reply, bot, view, choice))
        ]
    return answers


def _extend(reply: Answer, bot: Bot, view: View, choice: Action | str) -> View | None:
    try:
        action = choice if isinstance(choice, Action) else Action(choice)
    except IllegalActionError as error:
        reply.not_an_action = str(error)
        return None
    reply.actions.append(action)
    if bot._note:
        reply.note, bot._note = bot._note, ""
        return None
    return view.after(action) if action in view.legal else None
