"""Decide which bots play in batches when the user gives no `--batch`.

A bot begins with one game at a time. If it is quick, those games are played again as batches, in other
processes. Once enough of them have come out the same, its remaining games are batched.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Final

from handfoot_harness.errors import ShortcutError
from handfoot_harness.executors.base import Block, Executor
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, PlayedGame, TableEvent

_LONG_RUN_GAMES: Final = 100
_LONG_RUN_GAMES_FOR_EACH_TABLE: Final = 16
_QUICK_ANSWER_CPU_SECONDS: Final = 0.003
"""A batch saves about half a millisecond for each answer, which matters little to a slower bot."""
_QUICK_ANSWER_SECONDS: Final = 0.010
"""This leaves out bots that wait for something, and allows for the delays of a busy machine."""
_GAMES_IN_A_TRIAL: Final = 4
_FEWEST_REPLAYED, _MOST_REPLAYED, _SHARE_REPLAYED = 16, 256, 0.01
_LARGEST_BATCH: Final = 64
_MEMORY_FOR_A_BATCH: Final = 128 * 2**20
"""The most by which a batch may enlarge one bot process."""


class AutomaticBatches:
    """Tests bots in batches, and joins the blocks of those that have passed."""

    def __init__(self, executor: Executor, games_to_play: int | None, original: Callable[[str], str]) -> None:
        """`original` gives the bot that is tested in place of a tuning's candidate, or else the same name."""
        self._executor, self._games_to_play, self._original = executor, games_to_play, original
        share = round(_SHARE_REPLAYED * (games_to_play or 0))
        self._replays_needed = min(max(share, _FEWEST_REPLAYED), _MOST_REPLAYED)
        self._replayed = Counter[str]()
        self._limits: dict[str, int] = {}
        self._refused: set[str] = set()
        self._samples: dict[tuple[str, bool], list[PlayedGame]] = {}

    def limit(self, name: str, games: int) -> None:
        """Never give this bot more than so many games at once."""
        self._limits[name] = min(games, self._limits.get(name, games))

    def refuse(self, name: str, reason: str) -> None:
        """Stop batching a bot, and tell the user why."""
        name = self._original(name)
        self.limit(name, 1)
        if name not in self._refused:
            self._refused.add(name)
            log.info(
                f"{name} plays one game at a time, which is slower than in batches: {reason.rstrip('.')}."
            )

    def join(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Yield the same games. Those of bots that have passed the test are gathered into batches."""
        gathered: dict[tuple[str, bool], Block] = {}
        for block in blocks:
            key = block.pairing, block.swapped
            games = (gathered.pop(key).games if key in gathered else ()) + block.games
            while games and self._has_passed(block) and 1 < (size := self._size(block)) <= len(games):
                yield replace(block, games=games[:size], batch=size)
                games = games[size:]
            if games and self._has_passed(block) and self._size(block) > 1:
                gathered[key] = replace(block, games=games)
            elif games:
                yield replace(block, games=games)
        for block in gathered.values():
            yield replace(block, batch=self._size(block))

    def is_testing(self, block: Block) -> bool:
        """Return whether `test` has a use for the games of this block."""
        is_long = self._games_to_play is None or self._games_to_play >= max(
            _LONG_RUN_GAMES, _LONG_RUN_GAMES_FOR_EACH_TABLE * self._executor.slots
        )
        return is_long and self._size(block) > 1 and not self._has_passed(block)

    async def test(self, block: Block, played: Sequence[PlayedGame]) -> None:
        """Take a block's games, which were played one at a time. Once there are a few, replay them."""
        key = block.pairing, block.swapped
        samples = self._samples.pop(key, []) + list(filter(_is_quick_and_complete, played))
        if len(samples) < _GAMES_IN_A_TRIAL:
            self._samples[key] = samples
            return
        names = [bot.name for bot in (block.bots[::-1] if block.swapped else block.bots)]
        for team, name in enumerate(names):
            if all(any(used.output for used in game.usage[team::2]) for game in samples):
                self.refuse(name, "it prints in every game, and a batch would mix the games in its log")
        if self.is_testing(block):
            await self._replay(block, names, samples[: self._size(block)])

    async def _replay(self, block: Block, names: Sequence[str], samples: Sequence[PlayedGame]) -> None:
        """Play the games again as one batch, which is neither shown nor stored. `names` are by team."""
        again: dict[int | None, PlayedGame] = {}

        def keep(event: TableEvent) -> None:
            if type(event) is GameEnded:
                again[event.played.record.game] = event.played

        games = tuple((game.record.game or 0, game.record.deal or 0) for game in samples)
        trial = replace(block, games=games, batch=len(games), adjust_luck=False)
        try:
            await self._executor.play(trial, keep, lambda: False)
        except ShortcutError as fault:
            for name in [fault.bot] if fault.bot else names:
                self.refuse(name, fault.detail)
            return
        for game in samples:
            if (seat := _first_seat_to_differ(game, again[game.record.game])) is not None:
                self.refuse(names[seat % 2], f"it played game {game.record.game} differently in a batch")
                return
        for seat, batched in enumerate(again[samples[0].record.game].usage):
            growth = batched.peak_memory - max(game.usage[seat].peak_memory for game in samples)
            room = _MEMORY_FOR_A_BATCH * (len(samples) - 1) // max(growth, 1)
            self.limit(self._original(names[seat % 2]), 1 + room)
        self._replayed.update(dict.fromkeys(map(self._original, names), len(samples)))

    def _has_passed(self, block: Block) -> bool:
        return all(self._replayed[self._original(bot.name)] >= self._replays_needed for bot in block.bots)

    def _size(self, block: Block) -> int:
        """Return the size of a batch. A short run has smaller ones, so that every table gets some."""
        names = [name for bot in block.bots for name in (bot.name, self._original(bot.name))]
        size = min(_LARGEST_BATCH, *(self._limits.get(name, _LARGEST_BATCH) for name in names))
        if self._games_to_play is None:
            return size
        return min(size, max(self._games_to_play // (2 * self._executor.slots), _GAMES_IN_A_TRIAL))


def _is_quick_and_complete(game: PlayedGame) -> bool:
    return not game.record.forfeit and _is_quick(game, team=0) and _is_quick(game, team=1)


def _is_quick(game: PlayedGame, team: int) -> bool:
    """Return whether a team, on average, neither computed nor waited for long."""
    seconds = [answer.seconds for answer in game.answers if answer.seat % 2 == team] or [0]
    cpu_seconds = sum(used.cpu_seconds for used in game.usage[team::2])
    return cpu_seconds / len(seconds) < _QUICK_ANSWER_CPU_SECONDS and fmean(seconds) < _QUICK_ANSWER_SECONDS


def _first_seat_to_differ(game: PlayedGame, again: PlayedGame) -> int | None:
    """Return the seat whose action or note is the first difference between two games of one deal, or None."""
    if (game.record, game.notes) == (again.record, again.notes):
        return None
    actions = ([action for each in one.record.rounds for action in each.actions] for one in (game, again))
    steps = [step for step, (first, second) in enumerate(zip(*actions, strict=False)) if first != second]
    step = min(steps + [note.step for note in set(game.notes) ^ set(again.notes)], default=0)
    return next((answer.seat for answer in reversed(game.answers) if answer.step <= step), 0)
