"""This module serves the page on which people play, and receives their moves."""

import json
from collections.abc import Awaitable, Callable
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, Final

import trio
from jinja2 import PackageLoader
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from handfoot import Action, IllegalActionError, View
from handfoot_harness.frames.words import describe_action, refusal_text
from handfoot_harness.play.selection import UnclearWildsError, targets, way_to_lay
from handfoot_harness.play.web.screen import Screen
from handfoot_harness.reviews.hints import Hint
from handfoot_harness.web.server.events import Emit, EventStream, is_poll
from handfoot_harness.web.server.origins import is_from_another_site
from handfoot_harness.web.server.parameters import number_parameter

PLAY_STATIC: Final = Mount("/static/play", StaticFiles(directory=Path(__file__).with_name("static")))
PLAY_TEMPLATES: Final = PackageLoader(__package__)
_MAX_BODY_BYTES: Final = 8192


class _RefusalError(Exception):
    """A command cannot be carried out. The message is shown to the person."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def screen_routes(
    prefix: str, find_screen: Callable[[Request], Awaitable[Screen]], page: Callable[..., Response]
) -> list[Route]:
    """Return the routes of a screen's page at `prefix/`. The site also needs the two constants above.

    `find_screen` may raise `HTTPException`, and `page` is the site's method of that name.
    """

    async def table(request: Request) -> Response:
        await find_screen(request)
        return page(request, "play.html", prefix=prefix.format_map(request.path_params))

    async def events(request: Request) -> Response:
        screen = await find_screen(request)
        first = request.query_params.get("version", ""), number_parameter(request, "start")

        async def produce(emit: Emit) -> None:
            version, start = first
            sent: dict[str, Any] = {}
            while True:
                changed, state = screen.changed, screen.state(version, start)
                version, start = state["version"], state["start"] + len(state["frames"])
                if state != sent:  # even an empty message would tell that another seat has tried a move
                    await emit("state", state)
                    sent = state | {"start": start, "frames": []}
                if is_poll(request):
                    return await emit("pause", "")
                await changed.wait()

        return EventStream(produce)

    async def command(request: Request) -> Response:
        screen = await find_screen(request)
        try:
            _check_origin(request)
            return JSONResponse(await _carry_out(screen, request.path_params["name"], await _read(request)))
        except _RefusalError as refusal:
            return JSONResponse({"refusal": str(refusal)}, refusal.status)

    return [
        Route(f"{prefix}/", table),
        Route(f"{prefix}/play/events", events),
        Route(f"{prefix}/play/{{name}}", command, methods=["POST"]),
    ]


def _check_origin(request: Request) -> None:
    """Refuse a request that another web site has made a browser send.

    A browser names the sending page's origin in every POST. It also asks before it sends JSON to another
    origin, and this server never agrees.
    """
    media_type = request.headers.get("content-type", "").partition(";")[0].strip()
    if is_from_another_site(request) or media_type != "application/json":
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


async def _carry_out(screen: Screen, name: str, body: dict[str, Any]) -> dict[str, Any]:
    if body.get("position") != screen.position:
        raise _RefusalError(409, "The table has just changed. Look again, and repeat your move.")
    screen.last_command_at = trio.current_time()
    try:
        return await _command(screen, name, body)
    except UnclearWildsError:
        raise _RefusalError(422, "Choose a meld for the wilds, or lay one rank at a time.") from None
    except (IllegalActionError, ValueError) as error:
        raise _RefusalError(422, refusal_text(error)) from None


async def _command(screen: Screen, name: str, body: dict[str, Any]) -> dict[str, Any]:
    view = screen.question
    match name, body:
        case "again", _:
            screen.play_again()
        case "reveal", _:
            screen.reveal()
        case "move" | "lay" | "targets" | "undo" | "hint", _ if not view:
            raise _RefusalError(409, "It is not your turn.")
        case "move", {"actions": [*actions]} if view and all(isinstance(each, str) for each in actions):
            if actions and (rule := view.why_not(actions[0])):  # the error would quote the bots' notation
                raise IllegalActionError(rule)
            await screen.move([Action(each) for each in actions])
        case "lay", {"cards": str(cards), "onto": str(onto)} if view:
            await screen.move(way_to_lay(view, cards, onto or None))
        case "targets", {"cards": str(cards)} if view:
            return {"targets": targets(view, cards)}
        case "undo", _:
            screen.game.undo()
        case "hint", _ if view and (hint := screen.game.hint()):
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
    return f"Hint: a strong player {moves}."
