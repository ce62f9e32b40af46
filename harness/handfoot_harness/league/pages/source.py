"""Give the shared pages access to the league's games."""

from dataclasses import replace
from pathlib import Path

from starlette.requests import Request

from handfoot_harness.league.db.games import is_public
from handfoot_harness.league.db.submissions import submissions_of_user
from handfoot_harness.league.folder import League
from handfoot_harness.league.pages.visitors import visitor
from handfoot_harness.league.play.finals import GAME_BASE
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions import split_label
from handfoot_harness.league.visibility import without_secrets
from handfoot_harness.replay import ALL_HANDS, SPECTATOR
from handfoot_harness.store import games
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.web import GameFilter, GameList, Replay, find_games


class LeagueSource:
    """This source shows each visitor only the cards and notes that they may see."""

    def __init__(self, running: RunningLeague) -> None:
        self._league, self._standings = running.league, running.standings
        self.title, self.feed = running.league.settings.name, running.hub

    def bots(self) -> list[str]:
        return sorted({each.version.name for each in self._standings.table.versions.values()}, key=str.lower)

    def games(self, wanted: GameFilter) -> GameList:
        """List games. `wanted.bot` is a name, which means all of its versions, or one version's label."""
        labels = [each.version.label for each in self._standings.table.versions_of(wanted.bot)]
        with GameStore.open(self._league.folder) as store:
            return games_of(store, wanted, labels)

    def replay(self, number: int, request: Request) -> Replay | None:
        if not (folder := folder_of_game(self._league, number)):
            return None
        final, number = divmod(number, GAME_BASE)
        with GameStore.open(folder) as store:
            if not (played := store.game(number)):
                return None
            is_over = is_public(store, number)
        remark = f"This is game {number:,} of final {final}. " if final else ""
        if not is_over:
            remark += "The hands stay hidden until the other game of this deal is over."
            return Replay(without_secrets(played, ()), SPECTATOR, remark=remark)
        with self._league.database() as database:
            user = visitor(database, request)
            own = (
                {each.name for each in submissions_of_user(database, user) if each.version} if user else set()
            )
        seats = [seat for seat, label in enumerate(played.record.seats or ()) if split_label(label)[0] in own]
        return Replay(without_secrets(played, seats), ALL_HANDS, self._league.settings.time, remark)


def folder_of_game(league: League, number: int) -> Path | None:
    folder = league.final_folder(number // GAME_BASE) if number >= GAME_BASE else league.folder
    return folder if (folder / games.FILE_NAME).is_file() else None


def games_of(store: GameStore, wanted: GameFilter, labels: list[str], most: int = 50) -> GameList:
    """List games, with the bot that has one of these labels on the left of each row."""
    found = find_games(store, wanted, names=labels if wanted.bot else None, most=most)
    return replace(found, rows=[_turned(row) if row.b in labels else row for row in found.rows])


def _turned(row: GameRow) -> GameRow:
    return row._replace(
        a=row.b,
        b=row.a,
        a_points=row.b_points,
        b_points=row.a_points,
        score=1 - row.score,
        swapped=not row.swapped,
    )
