"""Serve the cross table, and a page for each bot."""

import threading
import time
from collections.abc import Iterator
from html import escape
from typing import Final, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from handfoot_harness.league.bot_logs.faults import latest_faults
from handfoot_harness.league.db.ratings import rating_history
from handfoot_harness.league.finals.results import results_in_finals
from handfoot_harness.league.ladder.standings import LadderSnapshot, RatedVersion, Score
from handfoot_harness.league.pages.plot import plot_history
from handfoot_harness.league.pages.source import games_of
from handfoot_harness.league.pages.visitors import Page, visitor
from handfoot_harness.league.reviews.leaks import read_review
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.store.games import GameStore
from handfoot_harness.web import GameFilter

MAX_IN_CROSS_TABLE: Final = 120
_MAX_OPPONENTS: Final = 200
_VERSIONS_PLOTTED: Final = 12
_SHARE_OF_TIME: Final = 0.01
_OWN_CELL: Final = '<td class="self"></td>'


class _RenderedCrossTable(NamedTuple):
    """This is a cached rendering of the cross table."""

    snapshot: LadderSnapshot
    rows: list[tuple[RatedVersion, str]]
    """Each bot with the HTML of its cells."""
    good_until: float


class BotPages:
    """These routes serve the cross table and each bot's page."""

    def __init__(self, running: RunningLeague, page: Page) -> None:
        self._league, self._standings, self._page = running.league, running.standings, page
        self._cells, self._drawing = _RenderedCrossTable(LadderSnapshot(), [], 0), threading.Lock()
        self.routes = [Route("/cross", self._cross), Route("/bots/{name}", self._bot)]

    def _cross(self, request: Request) -> Response:
        snapshot = self._standings.snapshot
        with self._drawing:  # a hundred bots have ten thousand cells
            if self._cells.snapshot is not snapshot and (began := time.monotonic()) >= self._cells.good_until:
                rows = list(_cross_table(snapshot))
                self._cells = _RenderedCrossTable(
                    snapshot, rows, began + (time.monotonic() - began) / _SHARE_OF_TIME
                )
        return self._page(request, "cross.html", rows=self._cells.rows, count=len(snapshot.active))

    def _bot(self, request: Request) -> Response:
        snapshot = self._standings.snapshot
        name, at, _ = (written := request.path_params["name"]).partition("@")
        versions = snapshot.versions_of(name)
        if not (chosen := snapshot.versions_of(written) if at else versions):
            raise HTTPException(404, "There is no such bot. One appears here once it has passed its check.")
        shown, user = chosen[-1], visitor(request)
        is_own = bool(user and user.team == shown.version.team)
        with self._league.database() as database:
            review = read_review(database, shown.version) if is_own else None
            last = versions.index(shown) + 1
            plotted = versions[max(last - _VERSIONS_PLOTTED, 0) :][:_VERSIONS_PLOTTED]
            plot = plot_history([(each, rating_history(database, each.version)) for each in plotted])
            faults = latest_faults(database, self._league, [shown.version])
            finals = results_in_finals(database, self._league, shown.version.name)
        label = shown.version.label
        with GameStore.open(self._league.folder) as store:
            games = games_of(store, GameFilter(bot=label), [label], most=10)
        scores, is_active = snapshot.scores.get(label, {}), shown in snapshot.active
        opponents = [(each, scores[other]) for other, each in snapshot.versions.items() if other in scores]
        opponents.sort(key=lambda item: item[0].version.state != "active")
        return self._page(
            request,
            "bot.html",
            shown=shown,
            versions=versions,
            rank=ranks(snapshot.leaderboard.results)[shown.version.name] if is_active else None,
            field=len(snapshot.active),
            plot=plot,
            opponents=opponents[:_MAX_OPPONENTS],
            games=games.rows,
            faults=faults,
            finals=finals,
            is_own=is_own,
            is_online=shown.version.id in snapshot.online,
            review=review,
            has_other_bot=user
            and any(
                each.version.team == user.team and not each.version.is_remote
                for each in snapshot.active
                if each is not shown
            ),
        )


def _cross_table(snapshot: LadderSnapshot) -> Iterator[tuple[RatedVersion, str]]:
    """Yield the best bots, each with the HTML of its cells."""
    shown = snapshot.active[:MAX_IN_CROSS_TABLE]
    names = {each.version.label: escape(each.version.name) for each in shown}
    for one, label in zip(shown, names, strict=True):
        scores = snapshot.scores.get(label, {})
        cells = (_OWN_CELL if other == label else _cell(scores.get(other), names[other]) for other in names)
        yield one, "".join(cells)


def _cell(score: Score | None, opponent_html: str) -> str:
    if not score:
        return "<td></td>"
    title, share = f"{score.wins}–{score.draws}–{score.losses} v {opponent_html}", score.share
    return f'<td class="s{round(6 * share)}" title="{title}">{round(100 * share)}</td>'
