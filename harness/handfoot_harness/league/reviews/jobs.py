"""Review a version's games. This takes many seconds, so a league calls it in a worker process."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final

from handfoot_harness.bots.processes.supervisor import nice_session
from handfoot_harness.league.db.games import first_complete_games
from handfoot_harness.reviews.game_selection import ChosenGame, Selection
from handfoot_harness.reviews.mistake_wording import mistake_text
from handfoot_harness.reviews.runner import review_selection
from handfoot_harness.store.games import GameStore

MAX_GAMES: Final = 100


def review_version(folder: Path, label: str) -> dict[str, Any] | None:
    """Return the review of a version's first games on the ladder as JSON, or None if it forfeited them all.

    A later review starts from the same games, so it finds most of its work in the cache.
    """
    with GameStore.open(folder) as store:
        played = filter(None, map(store.game, first_complete_games(store, label, MAX_GAMES)))
        games = tuple(ChosenGame(each.record, frozenset([label])) for each in played)
    if not games:
        return None
    [review] = review_selection(Selection("", games)).bots
    examples = {
        leak.kind: [
            (each.game, each.mistake.step, mistake_text(each.mistake, each.view)) for each in leak.examples
        ]
        for leak in review.leaks
    }
    return review.to_json() | {"examples": examples}


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    """Return a job's result, and the CPU seconds that it took."""
    began = time.process_time()
    return job(), time.process_time() - began


def give_way_to_bots() -> None:
    """Give this process the lowest priority, so that it takes no time from a bot that is on the clock."""
    os.nice(19)
    nice_session(os.getpid())
