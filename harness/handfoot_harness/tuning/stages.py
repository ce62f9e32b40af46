"""Play one stage of a tuning, and score its candidates."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

import trio

from handfoot_harness.bots.builds.declared_params import make_variant
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.evaluation.luck import rows_with_luck
from handfoot_harness.executors.base import Block, play_all
from handfoot_harness.executors.shortcuts import ShortcutExecutor
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.printing import printable
from handfoot_harness.ratings.forfeits import forfeit_loss
from handfoot_harness.store.games import GameRow
from handfoot_harness.tournament import logs
from handfoot_harness.tournament.runner import RunOptions
from handfoot_harness.tuning import scoring
from handfoot_harness.tuning.folder import Tuning
from handfoot_harness.tuning.state import Stage, StageKind

_MAX_DEALS_IN_A_BLOCK: Final = 16
_STARTS_AT_ONCE: Final = 16
_NO_RESULT: Final = "The tuning cannot play its games, so it has no result."


class StagePlayer:
    """Plays stages on one executor. `bots` are the tuned bot and then any opponents."""

    def __init__(
        self, tuning: Tuning, executor: ShortcutExecutor, bots: Sequence[BotCopy], options: RunOptions
    ) -> None:
        self._tuning, self._executor, self._options = tuning, executor, options
        self._bots, self._bot, self._opponents = bots, bots[0], bots[1:] or bots
        self._run = tuning.settings.run

    async def try_starts(self) -> None:
        """Raise `BrokenBotError` unless the tuned bot and its opponents can start."""
        for bot in self._bots:
            await self._executor.try_start(bot)

    async def play(self, stage: Stage) -> Stage:
        """Play the games of the stage that are not stored yet, and return it with its results."""
        variants = await self._start_candidates(stage) if stage.deals else {}
        stored = {row.number for row in self._tuning.store.select("WHERE number >= ?", stage.first_game)}

        def on_event(event: TableEvent) -> None:
            if isinstance(event, GameEnded):
                self._tuning.add(event.played)
            self._options.listener(event)

        blocks = self._executor.in_batches(self._blocks(stage, variants, stored))
        await play_all(self._executor, blocks, on_event, lambda: self._options.needs_moves)
        if stage.deals:
            await self._check_that_it_played(stage)
        return self._score(stage)

    @property
    def _has_played(self) -> bool:
        return any(stage.is_finished and stage.deals for stage in self._tuning.stages)

    async def _check_that_it_played(self, stage: Stage) -> None:
        """Raise `BrokenBotError` if no deal was played to its end, unless bad values can explain that."""
        rows = list(self._tuning.store.select("WHERE number >= ?", stage.first_game))
        if 2 in Counter((row.pairing, row.deal) for row in rows if not row.fault).values():
            return
        await self.try_starts()
        faults = [row for row in rows if row.fault]
        if self._has_played and all(map(scoring.has_forfeited, faults)):
            return
        played = self._tuning.store.game(faults[0].number)
        assert played
        record = played.record
        assert record.forfeit and record.seats
        name = record.seats[record.forfeit.seat]
        raise BrokenBotError(
            f"{_NO_RESULT} Every deal had a forfeit. In game {record.game} it was by "
            f"{printable(self._tuning.describe(name))}: {printable(record.forfeit.detail)}. "
            f"See {logs.log_path(self._tuning.folder, name)}"
        )

    async def _start_candidates(self, stage: Stage) -> dict[int, BotCopy]:
        """Return a copy of the bot for each candidate that can start, by the candidate's index."""
        variants: dict[int, BotCopy] = {}
        errors: dict[int, str] = {}
        at_once = trio.CapacityLimiter(min(self._executor.slots, _STARTS_AT_ONCE))

        async def start(index: int) -> None:
            name = stage.candidate_name(self._bot.name, index)
            async with at_once:
                variant = make_variant(self._bot, name, stage.candidates[index].values)
                self._executor.add_variant(variant, self._bot)
                try:
                    await self._executor.try_start(variant, in_process=True)
                except BrokenBotError as error:
                    errors[index] = f"{printable(self._tuning.describe(name))} does not start:\n{error}"
                    logs.append(logs.log_path(self._tuning.folder, name), f"{errors[index]}\n", is_fault=True)
                else:
                    variants[index] = variant

        async with trio.open_nursery() as nursery:
            for index in range(len(stage.candidates)):
                nursery.start_soon(start, index)
        if not (variants or self._has_played):
            raise BrokenBotError(f"{_NO_RESULT} No candidate can start. {errors[0]}")
        return dict(sorted(variants.items()))

    def _blocks(self, stage: Stage, variants: dict[int, BotCopy], stored: set[int]) -> Iterator[Block]:
        """Yield the blocks of the games that are not stored yet.

        Each block may need new processes, so blocks are long, but short enough to keep every table busy.
        """
        run, opponents = self._run, len(self._opponents)
        games_for_each_table = 2 * stage.deals * len(variants) * opponents // self._executor.slots
        batch = run.batch or 1
        size = batch * max(min(games_for_each_table // 4, _MAX_DEALS_IN_A_BLOCK) // batch, 1)
        for (index, variant), (place, opponent), start, swapped in itertools.product(
            variants.items(), enumerate(self._opponents), range(0, stage.deals, size), (False, True)
        ):
            first = stage.first_game + 2 * stage.deals * (index * opponents + place) + swapped
            numbered = [(first + 2 * deal, deal) for deal in range(start, min(start + size, stage.deals))]
            deck_key = f"stage{stage.number}-{place}"
            if games := tuple(game for game in numbered if game[0] not in stored):
                yield Block(
                    bots=(variant, opponent),
                    pairing=f"{deck_key}-{index}",
                    deck_key=deck_key,
                    swapped=swapped,
                    games=games,
                    rules=run.rules,
                    seed=run.seed,
                    time=run.time,
                    batch=batch,
                    adjust_luck=stage.adjust_luck,
                )

    def _score(self, stage: Stage) -> Stage:
        rows = list(self._tuning.store.select("WHERE number >= ? ORDER BY id", stage.first_game))
        games = [(row, 0) for row in rows]
        if rows and stage.adjust_luck:
            games = list(rows_with_luck(self._tuning.store, rows[0].id - 1))
        by_name: defaultdict[str, list[tuple[GameRow, int]]] = defaultdict(list)
        for row, luck in games:
            by_name[row.a].append((row, luck))

        rules, indexes = self._run.rules, range(len(stage.candidates))
        played = [by_name[stage.candidate_name(self._bot.name, index)] for index in indexes]
        margins = [scoring.deal_margins(own, rules) for own in played]
        candidates = []
        for candidate, own, score in zip(stage.candidates, played, scoring.scores(margins), strict=True):
            forfeits = sum(scoring.has_forfeited(row) for row, _ in own)
            if stage.deals and not own:  # it could not start
                score, forfeits = -forfeit_loss(rules), 2 * stage.deals * len(self._opponents)
            candidates.append(replace(candidate, score=score, forfeits=forfeits))
        stage = replace(stage, candidates=tuple(candidates))
        if stage.kind is StageKind.TEST:
            gain, gain95 = scoring.measure_gain(margins[0], margins[1] if len(margins) > 1 else None)
            stage = replace(stage, gain=gain, gain95=gain95)
        return replace(stage, is_finished=True)
