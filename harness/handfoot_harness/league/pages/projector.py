"""Serve the organiser's view of a finished final, for a projector. Its secret address is its only login."""

import secrets

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from handfoot_harness.league.db.finals import FinalTournament, Stage, all_finals
from handfoot_harness.league.db.games import games_of_pair
from handfoot_harness.league.finals.calling import final_entrants
from handfoot_harness.league.finals.highlights import find_highlights, margin
from handfoot_harness.league.finals.results import final_results
from handfoot_harness.league.folder import League
from handfoot_harness.league.pages.source import LeagueSource
from handfoot_harness.league.pages.visitors import Page
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.store.games import GameStore
from handfoot_harness.web import Replay
from handfoot_harness.web.game_routes import GameRoutes


class ProjectorPages:
    """These routes serve a single page, because a browser leaves full screen when it loads another."""

    def __init__(self, running: RunningLeague, page: Page) -> None:
        self._league, self._page = running.league, page
        games = GameRoutes(_ProjectorSource(running), self._show).routes
        self.routes = [
            Route("/projector/{key}", self._show),
            Route("/projector/{key}/pairing", self._pairing),
            *(
                Route("/projector/{key}" + each.path, each.endpoint)
                for each in games
                if "{game}" in each.path
            ),
        ]

    def _show(
        self, request: Request, _: str = "", /, number: int = 0, replay: Replay | None = None
    ) -> Response:
        """Return the page. It opens with the game `number`, or else with the choice of games."""
        final = _find_final(self._league, request)
        folder = self._league.final_folder(final.number)
        with GameStore.open(folder) as store, self._league.database() as database:
            versions = final_entrants(database, final, store)
        return self._page(
            request,
            "projector.html",
            prefix=final.projector_path,
            number=number,
            replay=replay,
            links=(),
            final=final,
            first_id=int(GameId(0, final.number)),
            highlights=find_highlights(folder),
            results=final_results(folder),
            versions=versions,
        )

    def _pairing(self, request: Request) -> Response:
        """List two bots' games, closest first, without their results."""
        final = _find_final(self._league, request)
        bots = [request.query_params.get(name, "") for name in ("a", "b")]
        with GameStore.open(self._league.final_folder(final.number)) as store:
            rows = games_of_pair(store, *bots)
        rows.sort(key=lambda row: (bool(row.fault), margin(row)))
        return JSONResponse(
            [{"id": int(GameId(row.number, final.number)), "number": row.number} for row in rows]
        )


class _ProjectorSource(LeagueSource):
    """This source has the games of the final whose key is in the address. Notes stay with their owners."""

    def replay(self, number: int, request: Request) -> Replay:
        final, game = _find_final(self._league, request), GameId.from_int(number)
        with GameStore.open(self._league.final_folder(final.number)) as store:
            played = store.game(game.number) if game.final == final.number else None
        if not played:
            raise HTTPException(404, f"Final {final.number} has no such game.")
        return Replay(played, time=self._league.settings.time)


def _find_final(league: League, request: Request) -> FinalTournament:
    given = f"/projector/{request.path_params['key']}".encode()
    with league.database() as database:
        found = [
            each
            for each in all_finals(database)
            if secrets.compare_digest(each.projector_path.encode(), given)
        ]
    if not found:
        raise HTTPException(404, "Open the whole address that `handfoot league final` printed.")
    if found[0].stage is not Stage.FINISHED:
        raise HTTPException(409, f"Final {found[0].number} is not over yet. Reload this page when it is.")
    return found[0]
