"""This module runs the game of `handfoot play`. The referee never waits for the display."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import trio

from handfoot import Action, IllegalActionError, Kind, View
from handfoot.internal import FORCED
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.frames import SPECTATOR, Frame, LiveFrames, Viewpoint
from handfoot_harness.model.games import GameEnded, GameSpec, Moved, PlayedGame, TableEvent
from handfoot_harness.play.human_seat import HumanSeat
from handfoot_harness.play.seats import SeatSpec, check_seat_count, read_seats, take_seats
from handfoot_harness.referee.arena import open_arena
from handfoot_harness.referee.players import Player
from handfoot_harness.reviews.hints import Hint, hint
from handfoot_harness.tournament.bot_params import check_run_params, save_params
from handfoot_harness.tournament.folder import Run, create_run_of
from handfoot_harness.tournament.settings import Entrant, RunSettings

_GAME_NUMBER: Final = 1


@dataclass(frozen=True, slots=True)
class _HeldMove:
    """Actions of a person that the referee has not been told of yet, and the view after them."""

    actions: tuple[Action, ...]
    view: View


class GameInPlay:
    """This is the game as a display sees it: the frames so far, and any question for a person."""

    def __init__(self, players: Sequence[Player]) -> None:
        self.people = {
            seat: player.seat for seat, player in enumerate(players) if isinstance(player.seat, HumanSeat)
        }
        self.is_over = False
        self.on_change: Callable[[], None] = lambda: None
        """Called when there are new frames, or a question for a person. A terminal keeps replacing it."""
        self.listeners: list[Callable[[], None]] = []
        """These are called at the same moments."""
        self._changed = trio.Event()
        self._timed = [seat for seat, player in enumerate(players) if player.seat.timed]
        self._events: list[TableEvent] = []
        self._held: list[_HeldMove] = []
        self._frames_by_viewpoint: dict[Viewpoint, tuple[LiveFrames, list[Frame], int]] = {}
        for person in self.people.values():
            person.on_question = self._announce

    def on_event(self, event: TableEvent) -> None:
        if isinstance(event, Moved):  # the held actions already have their frames
            event = replace(event, actions=event.actions[len(self._held_actions()) :])
        elif self._held:  # another seat's fault has ended the game, so they were never played
            del self._events[-len(self._held) :]
            self._frames_by_viewpoint.clear()
        self._held.clear()
        self._events.append(event)
        self.is_over = isinstance(event, GameEnded)
        self._announce()

    def frames(self, viewpoint: Viewpoint) -> Sequence[Frame]:
        """Return the frames so far. Every viewpoint has the same steps. `undo` makes the list shorter."""
        builder, frames, built = self._frames_by_viewpoint.get(viewpoint) or (
            LiveFrames(viewpoint, self._timed),
            [],
            0,
        )
        for event in self._events[built:]:
            frames += builder.on_event(event)[1]
        self._frames_by_viewpoint[viewpoint] = builder, frames, len(self._events)
        return frames

    def frames_to_send(self, viewpoint: Viewpoint) -> Sequence[Frame]:
        """Return the frames that somebody who watches as they arrive may have by now.

        Moves that can be undone would show another person's cards. And a bot is asked before it draws only
        if it could take the pile, so its draw waits for its next action, which hides how long that took.
        """
        frames = self.frames(viewpoint)
        end = len(frames)
        if self._held and self._held[0].view.seat not in viewpoint.seats:
            end -= len(self._held_actions())
        while (last := frames[end - 1]).action and last.action.kind in (Kind.DRAW, Kind.RED):
            if last.actor in self.people or last.to_act != last.actor:
                break
            end -= 1
        return frames[:end]

    @property
    def question(self) -> View | None:
        """Return the view of the person whom the referee is waiting for, if there is one."""
        asked = next(filter(None, (person.view for person in self.people.values())), None)
        return self._held[-1].view if asked and self._held else asked

    async def changed(self) -> None:
        """Wait for the next change."""
        await self._changed.wait()

    async def answer(self, seat: int, actions: Sequence[Action]) -> None:
        """Play actions for the person who is asked, or raise `IllegalActionError` and play none of them.

        Actions that reveal nothing are shown at once but held back from the referee, so that `undo` can take
        them back. They are sent with the first action that ends the turn or reveals something hidden,
        or that leaves only a move which the referee plays by itself.
        """
        view = self.question
        if not (view and view.seat == seat and actions):
            raise IllegalActionError(
                f"seat {seat} has no move to make now" if actions else "no move was given"
            )
        for index, action in enumerate(actions):
            if view is None:
                raise IllegalActionError(f"nothing can follow '{actions[index - 1]}' in the same move")
            view = view.after(action)
        if view and view.legal not in FORCED:
            self._held.append(_HeldMove(tuple(actions), view))
            self._events.append(Moved(_GAME_NUMBER, seat, list(actions), "", None))
            self._announce()
        else:
            events_before = len(self._events)
            self.people[seat].answer([*self._held_actions(), *actions])
            while len(self._events) == events_before:  # the table may have played them already
                await self.changed()

    @property
    def can_undo(self) -> bool:
        return bool(self._held and self.question)

    def undo(self) -> tuple[Action, ...]:
        """Take back the last `answer` and its frames, if `can_undo`. Return the actions taken back."""
        if not self.can_undo:
            return ()
        self._events.pop()
        self._frames_by_viewpoint.clear()
        undone = self._held.pop().actions
        self._announce()
        return undone

    def hint(self) -> Hint | None:
        """Return the evaluator's advice to the person who is asked, if there is one."""
        view = self.question
        return hint(view, self.people[view.seat].known.known_to(view.seat)) if view else None

    def _announce(self) -> None:
        self._changed.set()
        self._changed = trio.Event()
        for listener in (self.on_change, *self.listeners):
            listener()

    def _held_actions(self) -> list[Action]:
        return [action for move in self._held for action in move.actions]


@dataclass(frozen=True)
class OneGame:
    """This is a run that consists of a single game, with the specs of its seats."""

    run: Run
    specs: Sequence[SeatSpec]

    @property
    def played(self) -> PlayedGame | None:
        """Return the stored game, or None until it is over."""
        return self.run.store.game(_GAME_NUMBER)

    async def play(self, show: Callable[[GameInPlay], Awaitable[None]], confirms_draws: bool = True) -> None:
        """Play for as long as `show` runs. The game is stored as it ends, however far `show` has got.

        `confirms_draws` is set on the people's seats.
        """
        settings = self.run.settings
        async with open_arena(self.run.arena_options()) as arena:
            players = await take_seats(arena, self.specs)
            game = GameInPlay(players)
            for person in game.people.values():
                person.confirms_draws = confirms_draws

            def listen(event: TableEvent) -> None:
                if isinstance(event, GameEnded):
                    self.run.add(event.played)
                game.on_event(event)

            async def referee() -> None:
                spec = GameSpec.from_seed(settings.seed, settings.rules)
                await arena.play_seated(players, [spec], settings.time, listen)
                for player in players:
                    nursery.start_soon(player.leave)

            async with trio.open_nursery() as nursery:
                nursery.start_soon(referee)
                while not game.frames(SPECTATOR):
                    await game.changed()
                await show(game)
                if not game.is_over:
                    nursery.cancel_scope.cancel()


@contextmanager
def create_game(seats: Sequence[str], settings: RunSettings, out: Path | None = None) -> Iterator[OneGame]:
    """Create a run of one game, dealt like game 1 of a match. An error before its end removes the run."""
    check_seat_count(seats, settings.rules)
    specs: list[SeatSpec] = []

    def bots() -> list[BotCopy]:
        return list({replace(spec.bot, name=spec.name): None for spec in specs if spec.bot})

    def enter(copies: Path) -> list[Entrant]:
        specs.extend(read_seats(seats, settings.rules, copies))
        checked = check_run_params(bots(), settings, copies.parent)
        specs[:] = [replace(spec, bot=checked[spec.name]) if spec.bot else spec for spec in specs]
        return [
            Entrant(each.name, each.hash, seat, commit=each.bot.commit if each.bot else None)
            for seat, each in enumerate(specs[:2])
        ]

    with create_run_of(enter, replace(settings, games=1, one_game=True), out) as run:
        save_params(run.store, bots())
        yield OneGame(run, specs)
