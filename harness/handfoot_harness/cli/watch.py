"""The `handfoot watch` command follows a run or a league while it plays."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.cli.league_member import CaFile
from handfoot_harness.cli.report import print_report
from handfoot_harness.errors import UsageError
from handfoot_harness.machine.commands import quote
from handfoot_harness.printing import printable

if TYPE_CHECKING:
    from handfoot_harness.live.feed import Ending, Feed

_ADDRESS = re.compile(r"\w+://.*|[^/]+:\d+")


def watch(
    target: Annotated[str, Argument(metavar="DIR|ADDRESS", help="A run's folder, or a league's HOST:PORT.")],
    game: Annotated[
        int | None, Option(metavar="N", min=1, max=2**63, help="Follow this running game first.")
    ] = None,
    pace: options.Pace = None,
    as_json: Annotated[bool, Option("--json", help="Print every event as a line of JSON.")] = False,
    web: Annotated[bool, Option("--web", help="Serve the run's pages to a browser, until Ctrl-C.")] = False,
    listen: options.ListenForWeb = None,
    ca: CaFile = None,
) -> None:
    """Follow a run or a league live."""
    from handfoot_harness.terminal.playback import check_pace

    check_pace(pace)
    if listen is not None and not web:
        raise UsageError("--listen works only with --web. Add that flag.")
    if web and as_json:
        raise UsageError("--web and --json are two ways to watch. Choose one, or run the command twice.")
    if (web or as_json) and (game, pace) != (None, None):
        raise UsageError("--game and --pace are for the card table in the terminal. Leave them out.")
    is_league = _ADDRESS.fullmatch(target) and not os.path.exists(target)
    if is_league and web:
        raise UsageError("A league serves its own pages: ask its organiser for their address.")
    if web:
        _serve(Path(target), listen)
    elif is_league:
        _watch_league(target, ca, game, pace, as_json)
    else:
        _watch_run(Path(target), game, pace, as_json)


def _show(feed: "Feed", title: str, game: int | None, pace: float | None, as_json: bool) -> "Ending | None":
    from handfoot_harness.live.json_lines import print_feed_events
    from handfoot_harness.live.watch_screen import show_feed
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.terminal.console import open_console

    if as_json:
        return run_trio(lambda: feed.watch(print_feed_events, moves=True))
    return run_trio(show_feed, open_console(), feed, title, pace, game or 0).ending


def _watch_run(folder: Path, game: int | None, pace: float | None, as_json: bool) -> None:
    from handfoot_harness.live.feed import Ending
    from handfoot_harness.live.run import RunFeed

    ending = _show(RunFeed(folder), folder.resolve().name, game, pace, as_json)
    if ending:
        print_report(folder, as_json=False)
        quoted = printable(quote(str(folder)))
        if ending is Ending.FINISHED:
            print(f"\nThis run has finished. To see its games: handfoot replay {quoted}")
        else:
            print(f"\nThis run has stopped before its end. To go on: handfoot resume {quoted}")


def _watch_league(address: str, ca: Path | None, game: int | None, pace: float | None, as_json: bool) -> None:
    from handfoot_harness.league.client.target import GrpcTarget
    from handfoot_harness.live.client import RemoteFeed

    target = GrpcTarget.parse(address, ca)
    _show(RemoteFeed(address, target.connect, target.explain_unreachable), address, game, pace, as_json)


def _serve(folder: Path, listen: str | None) -> None:
    import trio

    from handfoot_harness.machine.address import Address
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.messages import log
    from handfoot_harness.web import RunSource, Site, serve_private_sites

    address = Address.parse(listen or "127.0.0.1:0", "--listen")
    site = Site(RunSource(folder), only_localhost=address.is_loopback, private=True)

    async def serve() -> None:
        async with serve_private_sites([site], address) as [url]:
            print(url, flush=True)
            if listen:
                log.info("Whoever you give this address to sees every card and note.")
            log.info("Open that in a browser. Ctrl-C stops the pages, and not the run.")
            await trio.sleep_forever()

    run_trio(serve)
