"""Serve the pages of the finals."""

from dataclasses import replace
from typing import Final

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from handfoot_harness.league.db import finals
from handfoot_harness.league.db.finals import Stage, all_finals
from handfoot_harness.league.db.games import count_games
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.finals.calling import final_entrants
from handfoot_harness.league.finals.results import final_results
from handfoot_harness.league.folder import REPORT, League
from handfoot_harness.league.pages.source import folder_of_game, games_of
from handfoot_harness.league.pages.visitors import Page
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.schedule import total_games
from handfoot_harness.tournament.settings import RunSettings
from handfoot_harness.web.server.parameters import filter_in_query, number_in

_REPORT_POLICY: Final = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


class FinalPages:
    """These routes serve the list of finals, and each final's page and report."""

    def __init__(self, league: League, page: Page) -> None:
        self._league, self._page = league, page
        self.routes = [
            Route("/finals", self._list),
            Route("/finals/{final}", self._one),
            Route("/finals/{final}/report", self._report),
        ]

    def _list(self, request: Request) -> Response:
        with self._league.database() as database:
            return self._page(
                request, "finals.html", finals=all_finals(database), deadline=read_deadline(database)
            )

    def _one(self, request: Request) -> Response:
        final = self._find(request)
        base = int(GameId(0, final.number))
        if not (folder := folder_of_game(self._league, GameId(0, final.number))):
            return self._page(request, "final.html", final=final, run=None)
        wanted = filter_in_query(request)
        with GameStore.open(folder) as store, self._league.database() as database:
            run, played = RunSettings.read(store), count_games(store)
            found = games_of(store, wanted, [wanted.bot], most=20)
            versions = final_entrants(database, final, store)
        return self._page(
            request,
            "final.html",
            final=final,
            run=run,
            played=played,
            total=total_games(run),
            results=final_results(folder) if final.stage is Stage.FINISHED else None,
            versions=versions,
            wanted=wanted,
            found=replace(found, rows=[row._replace(number=base + row.number) for row in found.rows]),
            base=base,
        )

    def _report(self, request: Request) -> Response:
        final = self._find(request)
        report = self._league.final_folder(final.number) / REPORT
        if not final.seed or not report.is_file():
            raise HTTPException(404, f"Final {final.number} has no report until it is over and public.")
        return FileResponse(report, headers={"content-security-policy": _REPORT_POLICY})

    def _find(self, request: Request) -> finals.FinalTournament:
        number = number_in(request.path_params["final"])
        with self._league.database() as database:
            for final in all_finals(database):
                if final.number == number:
                    return final
        raise HTTPException(404, "There is no such final.")
