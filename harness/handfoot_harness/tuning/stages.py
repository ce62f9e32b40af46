"""Play one stage of a tuning, and score its candidates."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

import trio

from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.params import make_variant
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.evaluation.luck import rows_with_luck
from handfoot_harness.executors.base import Block, Executor, play_all
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.ratings.forfeits import least_heavy_loss
from handfoot_harness.store.games import GameRow
from handfoot_harness.tournament import logs
from handfoot_harness.tournament.runner import RunOptions
from handfoot_harness.tuning import scoring
from handfoot_harness.tuning.folder import Tuning
from handfoot_harness.tuning.state import Stage, StageKind

_MAX_DEALS_IN_A_BLOCK: Final = 16
_STARTS_AT_ONCE: Final = 16


def candidate_name(bot: str, stage: Stage, index: int) -> str:
    """Return the name under which a candidate's games are stored, such as `steady-g3-12`."""
    if stage.kind is StageKind.TEST:
        return f"{bot[:28]}-{('best', 'defaults')[index]}"
    return f"{bot[:28]}-g{stage.number}-{index + 1}"


class StagePlayer:
    """Plays stages on one executor. `bots` are the tuned bot and then any opponents."""

    def __init__(
        self, tuning: Tuning, executor: Executor, bots: Sequence[BotCopy], options: RunOptions
    ) -> None:
        self._tuning, self._executor, self._options = tuning, executor, options
        self._bot, self._opponents = bots[0], bots[1:] or bots
        self._run = tuning.settings.run

    async def play(self, stage: Stage) -> Stage:
        """Play the games of the stage that are not stored yet, and return it with its results."""
        variants = await self._start_candidates(stage) if stage.deals else {}
        stored = {row.number for row in self._tuning.store.select("WHERE number >= ?", stage.first_game)}

        def on_event(event: TableEvent) -> None:
            if isinstance(event, GameEnded):
                self._tuning.add(event.played)
            self._options.listener(event)

        await play_all(
            self._executor, self._blocks(stage, variants, stored), on_event, lambda: self._options.needs_moves
        )
        return self._score(stage)

    async def _start_candidates(self, stage: Stage) -> dict[int, BotCopy]:
        """Return a copy of the bot for each candidate that can start, by the candidate's index."""
        variants: dict[int, BotCopy] = {}
        at_once = trio.CapacityLimiter(min(self._executor.slots, _STARTS_AT_ONCE))

        async def start(index: int) -> None:
            name = candidate_name(self._bot.name, stage, index)
            async with at_once:
                variant = make_variant(self._bot, name, stage.candidates[index].values)
                try:
                    await self._executor.try_start(variant)
                except BrokenBotError as error:
                    logs.append(logs.log_path(self._tuning.folder, name), f"{error}\n", is_fault=True)
                else:
                    variants[index] = variant

        async with trio.open_nursery() as nursery:
            for index in range(len(stage.candidates)):
                nursery.start_soon(start, index)
        return dict(sorted(variants.items()))

    def _blocks(self, stage: Stage, variants: dict[int, BotCopy], stored: set[int]) -> Iterator[Block]:
        """Yield the blocks of the games that are not stored yet.

        Each block may need new processes, so blocks are long, but short enough to keep every table busy.
        """
        run, opponents = self._run, len(self._opponents)
        games_for_each_table = 2 * stage.deals * len(variants) * opponents // self._executor.slots
        size = run.batch * max(min(games_for_each_table // 4, _MAX_DEALS_IN_A_BLOCK) // run.batch, 1)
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
                    batch=run.batch,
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

        loss = least_heavy_loss(self._run.rules)
        candidates, margins, plain, adjusted = [], [], [], []
        for index, candidate in enumerate(stage.candidates):
            own = by_name[candidate_name(self._bot.name, stage, index)]
            margins.append(scoring.deal_margins(own, loss))
            if stage.deals and not own:  # it could not start
                candidates.append(
                    replace(candidate, score=-loss, forfeits=2 * stage.deals * len(self._opponents))
                )
                continue
            forfeits = sum(scoring.has_forfeited(row) for row, _ in own)
            score = statistics.fmean(margins[-1].values()) if margins[-1] else None
            candidates.append(replace(candidate, score=score, forfeits=forfeits))
            if not forfeits:
                plain.append(scoring.deal_margins([(row, 0) for row, _ in own], loss))
                adjusted.append(margins[-1])
        stage = replace(
            stage,
            candidates=tuple(candidates),
            adjusting_saves_time=scoring.adjusting_saves_time(plain, adjusted),
        )
        if stage.kind is StageKind.TEST:
            gain, gain95 = scoring.measure_gain(margins[0], margins[1] if len(margins) > 1 else None)
            stage = replace(stage, gain=gain, gain95=gain95)
        return replace(stage, is_finished=True)
