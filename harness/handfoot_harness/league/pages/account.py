"""Serve the pages on which a member signs in, submits a bot and reads its logs."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Final
from urllib.parse import parse_qs

import trio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from handfoot_harness.league.bot_logs.reading import read_logs
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.db.submissions import submissions_of_user, waiting_submissions
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import RefusedError, report_internal_errors
from handfoot_harness.league.pages import visitors
from handfoot_harness.league.pages.upload_form import UploadForm
from handfoot_harness.league.pages.visitors import STATUS, Page, refuse_other_sites, url_of, visitor
from handfoot_harness.league.rate_limits import RateLimitedError
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions.lifecycle import describe_what_still_plays, own_submission
from handfoot_harness.web.server.parameters import number_in

_SIGN_IN_BYTES: Final = 4096
_SIGN_IN_SECONDS: Final = 30
_SUBMISSIONS_LISTED: Final = 50
_FORM_OVERHEAD: Final = 2**16
_Answer = Callable[[Request, User], Awaitable[Response]]


class AccountPages:
    """These routes let a member sign in, upload a bot, follow its check and read its logs."""

    def __init__(self, running: RunningLeague, page: Page) -> None:
        self._running, self._league, self._page = running, running.league, page
        self.routes = [
            Route("/sign-in", self._sign_in, methods=["POST"]),
            Route("/sign-out", self._sign_out, methods=["POST"]),
            Route("/submit", self._for_members(self._submit_page)),
            Route("/submit", self._for_members(self._upload), methods=["POST"]),
            Route("/submit/{id}", self._for_members(self._submission)),
            Route("/bots/{name}/logs", self._for_members(self._logs)),
        ]

    def _for_members(self, answer: _Answer) -> Callable[[Request], Awaitable[Response]]:
        """Wrap a handler so that a visitor who has not signed in gets the sign-in form."""

        async def handle(request: Request) -> Response:
            if not (user := await self._league.query(visitor, request)):
                is_invitation = request.method != "POST" and request.url.path == url_of(request, "/submit")
                return self._page(request, "sign_in.html", 200 if is_invitation else 403, problem="")
            try:
                return await answer(request, user)
            except RefusedError as error:
                raise HTTPException(STATUS[error.code], str(error)) from None

        return handle

    async def _sign_in(self, request: Request) -> Response:
        refuse_other_sites(request)
        body = b""
        with trio.move_on_after(_SIGN_IN_SECONDS), suppress(ClientDisconnect):
            async with aclosing(request.stream()) as chunks:
                async for chunk in chunks:
                    if len(body := body + chunk) > _SIGN_IN_BYTES:
                        raise HTTPException(413, "That is far too long for a token.")
        token = parse_qs(body.decode(errors="replace")).get("token", [""])[0]
        try:
            await self._running.authenticate(token, request.scope["client"][0])
        except RefusedError as error:
            refusal = self._page(request, "sign_in.html", STATUS[error.code], problem=str(error))
            if isinstance(error, RateLimitedError):
                refusal.headers["retry-after"] = str(error.seconds)
            return refusal
        response = RedirectResponse(url_of(request, "/submit"), 303)
        visitors.sign_in(response, request, token)
        return response

    async def _sign_out(self, request: Request) -> Response:
        refuse_other_sites(request)
        response = RedirectResponse(url_of(request, "/submit"), 303)
        visitors.sign_out(response, request)
        return response

    async def _submit_page(
        self, request: Request, user: User, refusal: RefusedError | None = None
    ) -> Response:
        own, deadline, queue = await self._league.query(
            lambda database: (
                submissions_of_user(database, user),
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
        refuse_other_sites(request)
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
