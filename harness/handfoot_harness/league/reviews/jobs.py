"""Review a version's games. This takes many seconds, so a league calls it in a worker process."""

from pathlib import Path
from typing import Any, Final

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
