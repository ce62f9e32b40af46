"""Serve the manual that came with this release, so that a member needs nothing but the league's site."""

import re
from functools import cache
from itertools import pairwise
from typing import Final, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from handfoot_harness.bots.sources.samples import MANUAL
from handfoot_harness.league.pages.visitors import Page, url_of

_FIRST_PAGE: Final = "README"


class _Rendered(NamedTuple):
    title: str
    html: Markup


class ManualPages:
    """These routes serve each page of docs/ as `/manual/NAME`, and its pictures."""

    def __init__(self, page: Page) -> None:
        self._page, self._names = page, {path.stem for path in MANUAL.glob("*.md")}
        self.routes = [
            Route("/manual", self._first),
            Route("/manual/{name}", self._one),
            Mount("/manual/images", StaticFiles(directory=MANUAL / "images")),
        ]

    async def _first(self, request: Request) -> Response:
        return RedirectResponse(url_of(request, f"/manual/{_FIRST_PAGE}"), 303)

    def _one(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in self._names:
            raise HTTPException(404, "The manual has no such page.")
        return self._page(request, "manual.html", page=_render(name))


@cache
def _render(name: str) -> _Rendered:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse((MANUAL / f"{name}.md").read_text(encoding="utf-8"))
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", _text(following).lower()).replace(" ", "-"))
        if style := token.attrs.pop("style", None):  # the pages' policy allows no style attribute
            token.attrSet("class", str(style).removeprefix("text-align:"))
        _point_links_here(token.children or [])
    return _Rendered(_text(tokens[1]), Markup(markdown.renderer.render(tokens, markdown.options, {})))


def _text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or ())


def _point_links_here(tokens: list[Token]) -> None:
    """Make links lead to the served pages. A link to another file of the repository becomes plain text."""
    for token in tokens:
        if token.type == "link_open":
            if (target := str(token.attrs["href"])).startswith("../"):
                del token.attrs["href"]
            else:
                token.attrSet("href", re.sub(r"^([\w-]+)\.md", r"\1", target))
