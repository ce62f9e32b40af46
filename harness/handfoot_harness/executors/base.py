"""This module defines blocks of games, the `Executor` that plays them, and the loop that keeps one busy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Final, Protocol, Self, TypeAlias

import trio

from handfoot import Rules
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import ShortcutError
from handfoot_harness.evaluation.luck import measure_luck
from handfoot_harness.model.games import GameEnded, GameSpec, Listener, TableEvent
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.base_arena import BaseArena, describe_fault

DEALS_IN_A_REMOTE_BLOCK: Final = 8
"""A block that is sent to a cluster or an in-process worker is this long, so that sending it costs little."""

WantsMoves: TypeAlias = Callable[[], bool]
"""Says whether a listener has any use for `GameStarted` and `Moved` events at this moment."""


def always() -> bool:
    return True


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """A block holds games of one pairing on different deals, all with the bots on the same sides."""

    bots: tuple[BotCopy, BotCopy]
    """The first is team 0, unless `swapped`."""
    pairing: str
    swapped: bool
    games: tuple[tuple[int, int], ...]
    """Each game's number and deal."""
    rules: Rules
    seed: str
    time: TimeControl
    batch: int = 1
    in_process: bool = False
    deck_key: str | None = None
    """Blocks with the same key play the same deals. Each of their pairings needs its own `pairing`."""
    adjust_luck: bool = False
    """Measure each game's luck where it is played, and report it in `PlayedGame.luck`."""

    def without_shortcuts(self) -> Self:
        return replace(self, batch=1, in_process=False)

    def spec(self, number: int, deal: int) -> GameSpec:
        """Return the cards and the seeds of one of its games."""
        return GameSpec.from_seed(
            self.seed,
            self.rules,
            number=number,
            pairing=self.pairing,
            deal=deal,
            swapped=self.swapped,
            deck_key=self.deck_key,
            is_batched=self.batch > 1,
        )

    async def play_in(self, arena: BaseArena, listener: Listener) -> None:
        """Play the games in order, `batch` at a time. Every executor plays a block through this method.

        A forfeit in process or in a batch raises `ShortcutError`, and no game of that batch is reported.
        """
        if self.adjust_luck:
            listener = _with_luck(listener)
        teams = self.bots[::-1] if self.swapped else self.bots
        for start in range(0, len(self.games), self.batch):
            specs = [self.spec(*game) for game in self.games[start : start + self.batch]]
            if self.batch == 1 and not self.in_process:
                await arena.play(teams, specs, self.time, listener)
                continue
            games = await arena.play(teams, specs, self.time, _without_ends(listener))
            for game in games:
                if forfeit := game.record.forfeit:
                    detail = describe_fault(forfeit.detail, game.fault_output)
                    raise ShortcutError(teams[forfeit.seat % 2].name, detail)
            for game in games:
                listener(GameEnded(game))


class BlockProgress:
    """Passes a block's events to its listener, and keeps track of the games that are left."""

    def __init__(self, block: Block, listener: Listener) -> None:
        self._block, self._listener = block, listener
        self.ended: set[int | None] = set()
        self.forfeiters: set[str] = set()

    def on_event(self, event: TableEvent) -> None:
        if type(event) is GameEnded:
            record = event.played.record
            self.ended.add(record.game)
            if record.forfeit and record.seats:
                self.forfeiters.add(record.seats[record.forfeit.seat])
        self._listener(event)

    def rest(self) -> Block:
        """Return the block without the games that have ended."""
        return replace(self._block, games=tuple(g for g in self._block.games if g[0] not in self.ended))


def _without_ends(listener: Listener) -> Listener:
    return lambda event: None if type(event) is GameEnded else listener(event)


def _with_luck(listener: Listener) -> Listener:
    """Return a listener that measures each finished game's luck before passing the event on."""

    def on_event(event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            event = GameEnded(replace(event.played, luck=measure_luck(event.played.record)))
        listener(event)

    return on_event


class Executor(Protocol):
    """An executor plays blocks of games somewhere, and reports their events in this process."""

    @property
    def slots(self) -> int:
        """Return how many blocks to have in play at once. That changes as a cluster's workers come and go."""

    def block_size(self, batch: int) -> int:
        """Return how many deals a block should have."""

    async def try_start(self, bot: BotCopy, *, in_process: bool = False) -> int:
        """Start the bot or raise `BrokenBotError`. Return how many games it can play at once.

        With `in_process` it is loaded in a worker instead, and a failure to load raises `ShortcutError`.
        """

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        """Play a block. The listener gets one `GameEnded` for each game, unless `ShortcutError` is raised.

        On this machine it also gets all the earlier events of each game in play while `wants_moves` is true.
        """


async def play_all(
    executor: Executor, blocks: Iterable[Block], listener: Listener, wants_moves: WantsMoves = always
) -> None:
    """Play all the blocks. Each is taken from `blocks` only when the executor has room for it."""
    waiting, playing = iter(blocks), 0
    ended = trio.Event()

    async def play(block: Block) -> None:
        nonlocal playing
        await executor.play(block, listener, wants_moves)
        playing -= 1
        ended.set()

    async with trio.open_nursery() as nursery:
        while True:
            while playing >= executor.slots:
                ended = trio.Event()
                with trio.move_on_after(1):
                    await ended.wait()
            if (block := next(waiting, None)) is None:
                return
            playing += 1
            nursery.start_soon(play, block)
