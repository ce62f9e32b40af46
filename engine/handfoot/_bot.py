"""This module defines the base class of Python bots, and the code that asks a bot for its actions.

The same code runs in one process and behind gRPC.
"""

from __future__ import annotations

import functools
import math
import random
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType, MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ._actions import Action, IllegalActionError
from ._events import Event, GameResult
from ._legal import FORCED, ONLY_RED
from ._rules import PARTNERS, Rules
from ._view import View


class _FromLastView:
    """Supply `seat` or `rules` to an instance that was made by hand. An assignment overrides this."""

    def __init__(self, name: str, default: object) -> None:
        self._name, self._default = name, default

    def __get__(self, bot: Bot | None, owner: type | None = None) -> Any:
        if bot is None:
            return self._default
        if self._name not in bot._viewed:
            bot._assumed = {**bot._assumed, self._name: self._default}
        return bot._viewed.get(self._name, self._default)


class Bot:
    """This is the base class of Python bots. Write `act`; the other methods are optional.

    One instance plays one seat of one game.

    An instance that is made by hand, as in `Mine().act(view)`, takes its `seat` and `rules` from each view.
    """

    if TYPE_CHECKING:
        rules: Rules
        seat: int
    else:
        rules, seat = _FromLastView("rules", PARTNERS), _FromLastView("seat", 0)
    rng: random.Random
    """Seeded for this seat and deal, so that a game can be repeated."""

    _deadline = math.inf
    _note = ""
    _is_seated = False
    _viewed: Mapping[str, object] = MappingProxyType({})
    _assumed: Mapping[str, object] = MappingProxyType({})

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        # Here, not in __init__: a subclass need not call super(), and `Mine().act(view)` works in a test.
        bot = super().__new__(cls)
        bot.rng = random.Random(0)
        return bot

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        for name, wrap in (("act", _follow_view), ("act_batch", _follow_views)):
            owner = next(base for base in cls.__mro__ if name in vars(base))
            if owner is cls or not issubclass(owner, Bot):  # otherwise it is wrapped already
                setattr(cls, name, wrap(vars(owner)[name]))

    @classmethod
    def for_seat(cls, seat: int, rules: Rules = PARTNERS, *, seed: int = 0) -> Self:
        """Make an instance for one seat of a new game and call `on_game_start`, as a match does."""
        if seat not in range(rules.players):
            raise ValueError(f"seat must be from 0 to {rules.players - 1}, not {seat!r}")
        return seat_bot(cls, rules, seat, seed)

    def act(self, view: View) -> Action | str:
        """Choose one of `view.legal`. This is not called when the only legal action is `draw` or `red`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, view)")

    @classmethod
    def act_batch(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action | str]:
        """Choose an action in each of several games. Override it to evaluate positions together."""
        return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

    def on_game_start(self) -> None:
        """Prepare for a game. This is called before the first deal, and its time is not charged."""

    def on_event(self, event: Event) -> None:
        """Receive an event. This is called in order for everything that this seat sees.

        The seat's own actions arrive after the referee has played them.
        """

    def on_game_end(self, result: GameResult) -> None:
        """Receive the result. This is called after the last events, and its time is not charged."""

    @property
    def time_left(self) -> float:
        """Return the seconds until this seat would lose on time, or infinity if there is no clock."""
        return max(self._deadline - time.monotonic(), 0.0)

    def note(self, text: str) -> None:
        """Attach a few words to the action that `act` is about to return. They show in the replay."""
        self._note = f"{self._note}; {text}" if self._note else str(text)


_BotT = TypeVar("_BotT", bound=Bot)


def _follow_view(act: Any) -> Any:
    """Wrap `act`, so that an instance that was made by hand takes its seat from each view."""
    if not isinstance(act, FunctionType):
        return act

    @functools.wraps(act)
    def act_in_seat(bot: Bot, /, *args: object, **kwargs: object) -> Any:
        if not bot._is_seated:
            _take_seat(bot, args[0] if args else kwargs.get("view"))
        return act(bot, *args, **kwargs)

    return act_in_seat


def _follow_views(act_batch: Any) -> Any:
    """Wrap `act_batch`, so that instances that were made by hand take their seats from the views."""
    if not isinstance(act_batch, classmethod | staticmethod):
        return act_batch
    function, first = act_batch.__func__, int(isinstance(act_batch, classmethod))

    @functools.wraps(function)
    def act_in_seats(*args: Any, **kwargs: Any) -> Any:
        bots, views = (*args, *kwargs.values())[first : first + 2]
        for bot, view in zip(bots, views, strict=False):
            if isinstance(bot, Bot) and not bot._is_seated:
                _take_seat(bot, view)
        return function(*args, **kwargs)

    return type(act_batch)(act_in_seats)


def _take_seat(bot: Bot, view: object) -> None:
    """Take the seat and rules from the view. Warn if the bot has already used a wrong default."""
    if not isinstance(view, View):
        return
    bot._viewed = {"seat": view.seat, "rules": view.rules}
    for name, assumed in bot._assumed.items():
        if name not in vars(bot) and assumed != bot._viewed[name]:
            kind = type(bot).__name__
            warnings.warn(
                f"{kind} read self.{name} before its first view and got {assumed}, but the view has "
                f"{bot._viewed[name]}. Make the instance with {kind}.for_seat(seat, rules).",
                RuntimeWarning,
                stacklevel=3,
            )


def seat_bot(kind: type[_BotT], rules: Rules, seat: int, seed: int) -> _BotT:
    """Make a bot for one seat of one game, and call its `on_game_start`."""
    bot = kind.__new__(kind)
    bot.rules, bot.seat, bot._is_seated = rules, seat, True
    bot.rng.seed(seed)
    bot.__init__()  # type: ignore[misc]
    bot.on_game_start()
    return bot


@dataclass(slots=True)
class Answer:
    """An answer holds the actions that a seat plays before it is asked again, and a note on the last one."""

    actions: list[Action] = field(default_factory=list)
    note: str = ""
    not_an_action: str = ""
    """If the seat followed `actions` with something that is no action at all, this says what was wrong."""
    follow_ups: Sequence[frozenset[Action]] = ()
    """Sets of actions, in order of preference, from which the referee continues the answer."""


def answer(bots: Sequence[Bot], views: Sequence[View]) -> list[Answer]:
    """Return each bot's answer to its view.

    A bot keeps acting until its turn ends, it needs to see a hidden card, it makes a note, or its action is
    illegal.
    """
    answers = [Answer() for _ in bots]
    waiting = []
    for reply, bot, view in zip(answers, bots, views, strict=True):
        if view.legal in FORCED:
            reply.actions.append(view.legal[0])
        else:
            waiting.append((reply, bot, view))
    while waiting:
        chosen = type(bots[0]).act_batch([bot for _, bot, _ in waiting], [view for _, _, view in waiting])
        if len(chosen) != len(waiting):
            raise ValueError(f"act_batch returned {len(chosen)} actions for {len(waiting)} views")
        waiting = [
            (reply, bot, after)
            for (reply, bot, view), choice in zip(waiting, chosen, strict=True)
            if (after := _extend(reply, bot, view, choice)) and after.legal != ONLY_RED
        ]
    return answers


def _extend(reply: Answer, bot: Bot, view: View, choice: Action | str) -> View | None:
    """Add a choice to an answer. Return the next view, or None if the answer ends here."""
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
