"""This package serves the standings, the games and a card table to a browser, for a run or a league.

    site = Site(source, routes=[Route("/bots", bots)], links=[Link("Bots", "/bots")], templates=loader)
    async with serve_site(site, Address("127.0.0.1", 0)) as url:
        ...

An added route returns `site.page(request, "bots.html", ...)`, and its template extends "base.html".
The pages allow no inline script and no `style` attribute.
"""

from handfoot_harness.store.listing import GameFilter, GameList, find_games
from handfoot_harness.web.server.serving import Tls, serve_private_sites, serve_site
from handfoot_harness.web.site import Link, Site
from handfoot_harness.web.source import Replay, RunSource, Source

__all__ = [
    "GameFilter",
    "GameList",
    "Link",
    "Replay",
    "RunSource",
    "Site",
    "Source",
    "Tls",
    "find_games",
    "serve_private_sites",
    "serve_site",
]
