"""Serve the pages on which a member submits a bot, reads its logs and renames it."""

from contextlib import aclosing
from typing import Final

import trio
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from handfoot_harness.league.bot_logs.reading import read_logs
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.db.submissions import submissions_of_team, waiting_submissions
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import RefusedError, report_internal_errors
from handfoot_harness.league.pages.forms import read_form
from handfoot_harness.league.pages.upload_form import UploadForm
from handfoot_harness.league.pages.visitors import STATUS, Page, for_members, url_of
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions.lifecycle import describe_what_still_plays, own_submission, rename
from handfoot_harness.web.server.parameters import number_in

_SUBMISSIONS_LISTED: Final = 50
_FORM_OVERHEAD: Final = 2**16


class SubmissionPages:
    """These routes let a member upload a bot, follow its check, read its logs and rename it."""

    def __init__(self, running: RunningLeague, page: Page) -> None:
        self._running, self._league, self._page = running, running.league, page
        self.routes = [
            Route("/submit", for_members(page, self._submit_page)),
            Route("/submit", for_members(page, self._upload), methods=["POST"]),
            Route("/submit/{id}", for_members(page, self._submission)),
            Route("/bots/{name}/logs", for_members(page, self._logs)),
            Route("/bots/{name}/rename", for_members(page, self._rename), methods=["POST"]),
        ]

    async def _submit_page(
        self, request: Request, user: User, refusal: RefusedError | None = None
    ) -> Response:
        own, deadline, queue = await self._league.query(
            lambda database: (
                submissions_of_team(database, user.team),
                read_deadline(database),
                waiting_submissions(database),
            )
        )
        return self._page(
            request,
            "submit.html",
            STATUS[refusal.code] if refusal else 200,
            user=user,
            names=sorted({each.name for each in own if each.state in ("waiting", "active")}),
            submissions=own[::-1][:_SUBMISSIONS_LISTED],
            deadline=deadline,
            places={each.id: place for place, each in enumerate(queue, start=1)},
            problem=str(refusal or ""),
            outcome=await self._league.query(describe_what_still_plays, user) if refusal else "",
        )

    async def _upload(self, request: Request, user: User) -> Response:
        form, receiver = UploadForm(request), self._running.receiver
        length = number_in(request.headers.get("content-length", "0"), 400)
        try:
            receiver.check_size(length - _FORM_OVERHEAD)
        except RefusedError as error:
            return await self._submit_page(request, user, error)
        try:
            with report_internal_errors():
                file_name = await form.read_head()
                async with aclosing(form.chunks()) as chunks:
                    submission, is_new = await receiver.receive(
                        user, file_name, form.bot_name, chunks, drop_ignored=True
                    )
        except RefusedError as error:
            return await self._submit_page(request, user, error)
        finally:
            await form.drain(length)
        return RedirectResponse(
            url_of(request, f"/submit/{submission.id}{'' if is_new else '?unchanged'}"), 303
        )

    async def _submission(self, request: Request, user: User) -> Response:
        submission = await self._league.query(own_submission, user, number_in(request.path_params["id"]))
        progress = await self._running.checker.progress(submission.id)
        unchanged = "unchanged" in request.query_params
        return self._page(request, "submission.html", progress=progress, unchanged=unchanged)

    async def _logs(self, request: Request, user: User) -> Response:
        logs = await self._league.query(read_logs, self._league, user, request.path_params["name"])
        return await trio.to_thread.run_sync(lambda: self._page(request, "logs.html", logs=logs))

    async def _rename(self, request: Request, user: User) -> Response:
        old, new = request.path_params["name"], (await read_form(request))["name"].strip()
        renamed = await self._league.query(rename, user, old, new, self._league.settings)
        await self._running.standings.refresh()
        return RedirectResponse(url_of(request, f"/bots/{renamed.name}"), 303)
