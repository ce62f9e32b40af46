"""Call a league's finals, and find the one that decides the season.

The next final's seed is always chosen in advance, so its hash is public before anyone knows the bots.
"""

import time

from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.finals import FinalTournament, Stage, all_finals, mark_called
from handfoot_harness.league.db.league import freeze_now, read_deadline
from handfoot_harness.league.db.submissions import waiting_or_active
from handfoot_harness.league.deadline import show_time
from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import RunSettings

GAME_BASE = 10**9
"""Game n of final f has the id f × GAME_BASE + n in URLs and feeds, which no ladder game has."""


def deciding_final(database: Database) -> FinalTournament | None:
    """Return the last finished final, unless submissions have reopened or another has been called."""
    *finished, following = all_finals(database)
    deadline = read_deadline(database)
    stands = (
        following.stage is Stage.ANNOUNCED and deadline is not None and deadline <= following.announced_at
    )
    return finished[-1] if finished and stands else None


def call_final(database: Database, games: int, *, with_house: bool) -> FinalTournament:
    """Close submissions and call the next final. An unfinished final keeps its earlier options."""
    RunSettings(games=games)  # refuses a number out of range
    final = all_finals(database)[-1]
    if final.stage is Stage.CALLED:
        return final
    deadline = read_deadline(database)
    if deadline is not None and deadline > time.time():
        raise UsageError(
            f"Submissions are open until {show_time(deadline)}. Call the final after that, "
            "or close them now with `handfoot league freeze`."
        )
    playing = waiting_or_active(database)
    if not any(each.user for each in playing):
        raise UsageError("No member has a bot in the league yet, so there is no final to play.")
    if len({each.name for each in playing if each.user or with_house}) < 2:
        raise UsageError("A final needs two bots. Wait for another, or let the house bots play.")
    freeze_now(database)
    mark_called(database, final, games, with_house=with_house)
    return all_finals(database)[final.number - 1]
