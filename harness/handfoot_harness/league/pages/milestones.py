"""Serve the pages of the milestones. Anyone sees what they ask for, and a member sees their own attempts."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from handfoot_harness.league.db.games import public_games
from handfoot_harness.league.db.milestones import Attempt, attempts_of_team
from handfoot_harness.league.folder import League
from handfoot_harness.league.milestones.grades import kept_passes
from handfoot_harness.league.milestones.progress import progress_of_team, read_progress
from handfoot_harness.league.pages.records import RecordRoutes
from handfoot_harness.league.pages.visitors import Page, ask_to_sign_in, visitor
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.listing import PAGE_SIZE
from handfoot_harness.web.server.parameters import number_in


class MilestonePages:
    """These routes serve the list of milestones, and a member's attempts with their records."""

    def __init__(self, league: League, page: Page, records: RecordRoutes) -> None:
        self._league, self._page, self._records = league, page, records
        self.routes = [
            Route("/milestones", self._list),
            Route("/milestones/{attempt}", self._one),
            Route("/milestones/{attempt}/records.jsonl", self._download),
        ]

    def _list(self, request: Request) -> Response:
        user, attempts, kept = visitor(request), [], []
        if user:
            with self._league.database() as database:
                attempts, kept = (
                    progress_of_team(database, self._league, user.team),
                    kept_passes(database, user),
                )
        return self._page(request, "milestones.html", user=user, attempts=attempts, kept=kept)

    def _one(self, request: Request) -> Response:
        if not visitor(request):
            return ask_to_sign_in(self._page, request)
        attempt = self._own_attempt(request)
        numbers = attempt.game_numbers
        before = min(number_in(request.query_params.get("before", str(numbers.stop)), 400), numbers.stop)
        only_faults = "faults" in request.query_params
        with GameStore.open(self._league.milestones_folder) as store:
            progress = read_progress(store, attempt)
            rows = public_games(store, range(numbers.start, before))[::-1]
        rows = [row for row in rows if not only_faults or (row.fault and not row.score)]
        shown = [row._replace(number=int(GameId(row.number, is_milestone=True))) for row in rows[:PAGE_SIZE]]
        return self._page(
            request,
            "attempt.html",
            progress=progress,
            games=shown,
            only_faults=only_faults,
            earlier=rows[PAGE_SIZE - 1].number if len(rows) > PAGE_SIZE else None,
        )

    def _download(self, request: Request) -> Response:
        attempt = self._own_attempt(request)
        file_name = f"{attempt.version.name}-v{attempt.version.version}-attempt-{attempt.id}.jsonl"
        return self._records.download(self._league.milestones_folder, file_name, attempt.game_numbers)

    def _own_attempt(self, request: Request) -> Attempt:
        id = number_in(request.path_params["attempt"])
        with self._league.database() as database:
            if not (user := visitor(request)):
                raise HTTPException(403, "Sign in to see your attempts at milestones.")
            for attempt in attempts_of_team(database, user.team):
                if attempt.id == id:
                    return attempt
        raise HTTPException(404, "You have no such attempt.")
