"""This module serves the page on which people play, and receives their moves."""

import json
import re
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, Final

from jinja2 import PackageLoader
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from handfoot import Action, Card, IllegalActionError, View
from handfoot_harness.frames.words import describe_action, refusal_text
from handfoot_harness.play.selection import UnclearWildsError, targets, way_to_lay
from handfoot_harness.play.web.session import PlaySession
from handfoot_harness.play.web.source import SessionSource
from handfoot_harness.reviews.hints import Hint
from handfoot_harness.web.server.events import Emit, EventStream, is_poll
from handfoot_harness.web.server.parameters import number_parameter
from handfoot_harness.web.site import Link, Site

_MAX_BODY_BYTES: Final = 8192
_LINKS: Final = (Link("Play", "/"), Link("Games", "/games"), Link("Rules", "/rules"))
_UNPRINTED_LETTERS: Final = re.compile(r"\b[TXRB]\b")
"""These letters stand for cards in a record, but are not what the cards on the screen show."""


class _RefusalError(Exception):
    """A command cannot be carried out. The message is shown to the person."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def play_site(session: PlaySession) -> Site:
    """Return the site for a session. Its secret path is its only login, so serve it on loopback."""

    async def page(request: Request) -> Response:
        return site.page(request, "play.html")

    async def events(request: Request) -> Response:
        first = request.query_params.get("version", ""), number_parameter(request, "start")

        async def produce(emit: Emit) -> None:
            version, start = first
            while True:
                changed, state = session.changed, session.state(version, start)
                version, start = state["version"], state["start"] + len(state["frames"])
                await emit("state", state)
                if is_poll(request):
                    return await emit("pause", "")
                await changed.wait()

        return EventStream(produce)

    async def command(request: Request) -> Response:
        try:
            _check_origin(request)
            return JSONResponse(await _carry_out(session, request.path_params["name"], await _read(request)))
        except _RefusalError as refusal:
            return JSONResponse({"refusal": str(refusal)}, refusal.status)

    routes = [
        Route("/", page),
        Route("/play/events", events),
        Route("/play/{name}", command, methods=["POST"]),
        Mount("/static/play", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    source, templates = SessionSource(session.folders, session.rules), PackageLoader(__package__)
    site = Site(source, routes=routes, templates=templates, only_localhost=True, private=True)
    site.templates.globals["links"] = _LINKS
    return site


def _check_origin(request: Request) -> None:
    """Refuse a request that another web site has made a browser send.

    A browser names the sending page's origin in every POST. It also asks before it sends JSON to another
    origin, and this server never agrees.
    """
    own = f"{request.url.scheme}://{request.headers.get('host')}"
    media_type = request.headers.get("content-type", "").partition(";")[0].strip()
    if request.headers.get("origin", own) != own or media_type != "application/json":
        raise _RefusalError(403, "Moves can be made only from this game's own page.")


async def _read(request: Request) -> dict[str, Any]:
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > _MAX_BODY_BYTES:
            raise _RefusalError(413, "The request is too large.")
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise _RefusalError(400, "The request must be a JSON object.")
    return value


async def _carry_out(session: PlaySession, name: str, body: dict[str, Any]) -> dict[str, Any]:
    if body.get("position") != session.position:
        raise _RefusalError(409, "The table has just changed. Look again, and repeat your move.")
    try:
        return await _command(session, name, body)
    except UnclearWildsError:
        raise _RefusalError(422, "Choose a meld for the wilds, or lay one rank at a time.") from None
    except (IllegalActionError, ValueError) as error:
        raise _RefusalError(422, _with_card_names(refusal_text(error))) from None


async def _command(session: PlaySession, name: str, body: dict[str, Any]) -> dict[str, Any]:
    view = session.game.question
    match name, body:
        case "again", _:
            session.play_again()
        case "reveal", _:
            session.reveal()
        case "move" | "lay" | "targets" | "undo" | "hint", _ if not view or view.seat != session.seat:
            raise _RefusalError(409, "It is not your turn.")
        case "move", {"actions": [*actions]} if all(isinstance(each, str) for each in actions):
            await session.move([Action(each) for each in actions])
        case "lay", {"cards": str(cards), "onto": str(onto)} if view:
            await session.move(way_to_lay(view, cards, onto or None))
        case "targets", {"cards": str(cards)} if view:
            return {"targets": targets(view, cards)}
        case "undo", _:
            session.undo()
        case "hint", _ if view and (hint := session.game.hint()):
            played = view.effect(hint.plan[0]).played
            return {"plan": hint.plan, "cards": played, "text": _describe_hint(hint, view)}
        case _:
            raise _RefusalError(400, "There is no such command.")
    return {}


def _describe_hint(hint: Hint, view: View) -> str:
    """Return a hint in the words of the log, because nobody types moves on this page."""
    views = accumulate(hint.plan[:-1], lambda now, action: now.after(action) or now, initial=view)
    texts = (describe_action(action, now, ()) for action, now in zip(hint.plan, views, strict=True))
    runs = [(text, len(list(run))) for text, run in groupby(texts)]
    moves = ", ".join(text if count == 1 else f"{text} ({count} times)" for text, count in runs)
    return f"Hint: a strong player {moves}." + (
        " It is a rough hint under these rules." if hint.is_rough else ""
    )


def _with_card_names(text: str) -> str:
    return _UNPRINTED_LETTERS.sub(lambda found: Card(found[0]).name.lower().replace("_", " "), text)
