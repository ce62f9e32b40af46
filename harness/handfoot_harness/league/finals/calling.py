"""Call a league's finals, and find the one that decides the season.

The next final's seed is always chosen in advance, so its hash is public before anyone knows the bots.
"""

import math
import time

from handfoot_files.times import show_time
from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.finals import (
    FinalTournament,
    Stage,
    all_finals,
    mark_called,
    mark_revealed,
)
from handfoot_harness.league.db.league import freeze_now, read_deadline
from handfoot_harness.league.db.submissions import Submission, all_versions, waiting_or_active
from handfoot_harness.league.folder import League
from handfoot_harness.store import games as stored_games
from handfoot_harness.store.database import Database
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.settings import RunSettings


def deciding_final(database: Database) -> FinalTournament | None:
    """Return the last finished final, unless submissions have reopened or another has been called."""
    *finished, following = all_finals(database)
    deadline = read_deadline(database)
    stands = (
        following.stage is Stage.ANNOUNCED and deadline is not None and deadline <= following.announced_at
    )
    return finished[-1] if finished and stands else None


def call_final(
    database: Database, games: int, *, with_house: bool, top: int | None = None, hold: bool = False
) -> FinalTournament:
    """Close submissions and call the next final. An unfinished final keeps its earlier options."""
    RunSettings(games=games)  # refuses a number out of range
    final = all_finals(database)[-1]
    if final.stage is Stage.CALLED:
        if (hold and not final.is_held) or top not in (None, final.top):
            raise UsageError(
                f"Final {final.number} was called with other options, and it is too late for this "
                "--hold or --top. Leave that out to follow it. Afterwards, --again plays another."
            )
        return final
    deadline = read_deadline(database)
    if deadline is not None and deadline > time.time():
        raise UsageError(
            f"Submissions are open until {show_time(deadline)}. Call the final after that, "
            "or close them now with `handfoot league freeze`."
        )
    playing = waiting_or_active(database)
    if not any(each.team for each in playing):
        raise UsageError("No member has a bot in the league yet, so there is no final to play.")
    if len({each.name for each in playing if each.team or with_house}) < 2:
        raise UsageError("A final needs two bots. Wait for another, or let the house bots play.")
    freeze_now(database)
    mark_called(database, final, games, with_house=with_house, top=top, hold=hold)
    return all_finals(database)[final.number - 1]


def reveal_finals(database: Database) -> list[int]:
    """Publish the held finals that are over, and return their numbers."""
    if not (held := [final for final in all_finals(database) if final.is_held]):
        raise UsageError("No final is held. `handfoot league final DIR --hold` plays one that is.")
    if not (finished := [final for final in held if final.stage is Stage.FINISHED]):
        raise UsageError(f"Final {held[0].number} is still being played. Reveal it once it is over.")
    for final in finished:
        mark_revealed(database, final)
    return [final.number for final in finished]


def has_begun(league: League, final: FinalTournament) -> bool:
    """Return whether a final has a stored game. From then on, its bots and its seed cannot change."""
    folder = league.final_folder(final.number)
    if not (folder / stored_games.FILE_NAME).exists():
        return False
    with GameStore.open(folder) as store:
        return next(store.rows(), None) is not None


def begun_finals(database: Database, league: League) -> list[FinalTournament]:
    """Return the finals whose games members may see, oldest first. A held final is left out."""
    return [
        final
        for final in all_finals(database)
        if not final.is_held and (league.final_folder(final.number) / stored_games.FILE_NAME).is_file()
    ]


def final_entrants(database: Database, final: FinalTournament, store: GameStore) -> dict[str, Submission]:
    """Return the versions that play in a final, by name. `store` has the final's games."""
    hashes = {each.name: each.hash for each in RunSettings.read(store).entrants}
    # A member can send the same files again in a later season. That begins when the next final is announced.
    following = all_finals(database)[final.number :]
    ended = following[0].announced_at if following else math.inf
    return {
        each.name: each
        for each in all_versions(database)
        if hashes.get(each.name) == each.hash and each.received_at <= ended
    }


def describe_retirement(database: Database, league: League, name: str) -> str:
    """Say what retiring a bot means for the final that is in progress. Return "" if there is none."""
    final = all_finals(database)[-1]
    if final.stage is not Stage.CALLED:
        return ""
    if (league.final_folder(final.number) / stored_games.FILE_NAME).is_file():
        with GameStore.open(league.final_folder(final.number)) as store:
            if name in RunSettings.read(store).names:
                return (
                    f"Final {final.number} has begun, so {name} stays in it, and its results there count. "
                    "It plays its remaining games, or forfeits them if it can no longer start."
                )
    return f"{name} will not play in final {final.number}."
