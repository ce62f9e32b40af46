"""This module tells the user when --adjust-luck would bring a match to its verdict sooner.

The gain depends on the bots, so it is measured on the first games of the match itself.
"""

import shlex
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.evaluation.luck import measure_luck
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.ratings import Pairing, UntilSure
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.folder import Run

_SAMPLE_DEALS: Final = 40
_LARGER_SAMPLE_DEALS: Final = 200
"""A small sample can miss a gain, so a long match is measured once more on this many deals."""
_MIN_SAMPLE_DEALS: Final = 20
_MIN_SPEEDUP: Final = 1.25


async def advise_during_match(run: Run, notify: Callable[[str], None]) -> None:
    """Give the advice at most once during a match with --until-sure. Cancel this when the match ends."""
    if not isinstance(run.settings.stopping, UntilSure) or run.settings.adjust_luck:
        return
    for deals in (_SAMPLE_DEALS, _LARGER_SAMPLE_DEALS):
        while run.board.games < 2 * deals or run.board.is_finished:
            await trio.sleep(1)
        speedup = await trio.to_thread.run_sync(expected_speedup, run.folder, deals, abandon_on_cancel=True)
        if speedup >= _MIN_SPEEDUP and not run.board.is_finished:
            notify(f"{_claim(speedup)} To use it now, press Ctrl-C and run: {_command('resume', run.folder)}")
            return


def advise_after_match(run: Run, notify: Callable[[str], None]) -> None:
    """Give the advice if a match of fixed length has ended without showing which bot is better."""
    settings = run.settings
    if settings.stopping or settings.adjust_luck or len(settings.entrants) != 2:
        return
    if run.board.games < 2 * _MIN_SAMPLE_DEALS or not _is_undecided(run.board.results().pairings[0]):
        return
    if (speedup := expected_speedup(run.folder, _SAMPLE_DEALS)) >= _MIN_SPEEDUP:
        notify(f"{_claim(speedup)} To apply it to these games: {_command('report', run.folder)}")


def expected_speedup(folder: Path, sample_deals: int) -> float:
    """Return how many times sooner adjusted margins would reach a verdict, with their CPU time included."""
    deals = _read_first_deals(folder, sample_deals)
    if len(deals) < _MIN_SAMPLE_DEALS:
        return 1.0
    margins, adjusted, luck_seconds, game_seconds = [], [], [], []
    for deal in deals:
        started = time.thread_time()
        luck = sum(measure_luck(game.record) for game, _ in deal)
        luck_seconds.append(time.thread_time() - started)
        game_seconds.append(sum(seat.cpu_seconds for game, _ in deal for seat in game.usage))
        margins.append(sum(margin for _, margin in deal))
        adjusted.append(margins[-1] - luck)
    if not (remaining_variance := statistics.variance(adjusted)):
        return 1.0
    # Medians, because the first games include starting the bots and loading the evaluator.
    playing, adjusting = statistics.median(game_seconds), statistics.median(luck_seconds)
    return statistics.variance(margins) / remaining_variance * playing / (playing + adjusting)


def _read_first_deals(folder: Path, count: int) -> list[list[tuple[PlayedGame, int]]]:
    """Return the first whole deals without a forfeit, each as its two games with the first bot's margins."""
    deals = defaultdict(list)
    with GameStore.open(folder) as store:
        for row in list(store.select("WHERE number <= ? AND fault IS NULL", 2 * count)):
            if game := store.game(row.number):
                deals[row.deal].append((game, row.a_points - row.b_points))
    return [games for games in deals.values() if len(games) == 2]


def _is_undecided(pairing: Pairing) -> bool:
    """Return whether the bots' points differ from deal to deal, but neither points nor wins show a leader."""
    margin = pairing.margin
    if not (margin and margin.half_width):
        return False
    return abs(margin.mean) <= margin.half_width and abs(pairing.elo or 0) <= (pairing.elo95 or 0)


def _claim(speedup: float) -> str:
    return f"With --adjust-luck, these bots would reach a verdict about {speedup:.1f} times sooner."


def _command(name: str, folder: Path) -> str:
    return f"handfoot {name} {shlex.quote(str(folder))} --adjust-luck"
