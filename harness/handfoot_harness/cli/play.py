"""The `handfoot play` command plays one game between bots or people."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.errors import UsageError
from handfoot_harness.machine.commands import quote

if TYPE_CHECKING:
    from handfoot_harness.tournament.settings import RunSettings

_SEATS_HELP = "Two or four seats, in playing order: a bot, `human`, or `attach` for a bot that you start."
_RULES_DEFAULT = "duel for two seats, partners for four"


def play(
    seats: Annotated[list[str], Argument(metavar="SEAT...", help=_SEATS_HELP)],
    rules: Annotated[
        str | None,
        Option(metavar="NAME|FILE.toml", help="A preset, or a rules file.", show_default=_RULES_DEFAULT),
    ] = None,
    seed: options.Seed = None,
    time: options.Time = "20+0.1",
    move_time: options.MoveTime = None,
    start_time: options.StartTime = 60,
    out: options.Out = None,
    sandbox: options.Sandboxed = False,
    build_network: options.BuildNetwork = False,
    trust_bots: options.TrustBots = False,
    pace: options.Pace = None,
    log: options.PlainLines = False,
    web: Annotated[bool, Option("--web", help="Play in a browser. Prints the address to open.")] = False,
    listen: options.ListenForWeb = None,
    one_screen: Annotated[
        bool,
        Option("--one-screen", help="For --web: print one address, for people who pass a screen around."),
    ] = False,
) -> None:
    """Play one game, shown move by move."""
    from handfoot_harness import messages
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.play.game import create_game
    from handfoot_harness.play.terminal.screens import GameScreens
    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.terminal.playback import check_pace
    from handfoot_harness.tournament.settings import parse_settings

    check_pace(pace)
    if web and (log or pace is not None):
        raise UsageError("--log and --pace are for the terminal. With --web, choose the speed on the page.")
    if not web and (listen is not None or one_screen):
        raise UsageError("--listen and --one-screen work only with --web. Add that flag.")
    settings = parse_settings(
        seats,
        rules=("duel" if len(seats) == 2 else "partners") if rules is None else rules,
        seed=seed,
        time=time,
        move_time=move_time,
        start_time=start_time,
        sandbox=sandbox,
        build_network=build_network,
        trust_bots=trust_bots,
        adjust_luck=False,
    )
    if web:
        _play_in_browser(seats, settings, out, listen, one_screen)
        return

    screens = GameScreens(open_console(), pace, plain=log)
    with create_game(seats, settings, out) as game:
        try:
            run_trio(game.play, screens.show, screens.is_passed_around(game.specs))
            if not game.played:
                raise KeyboardInterrupt
        except KeyboardInterrupt:
            messages.log.info(
                _how_to_replay(game.run.folder) if game.played else _how_to_deal_again(settings.seed)
            )
            raise
        screens.show_end()
        if crash := game.played.fault_output:
            messages.log.info(f"The end of its output:\n{crash}")
        messages.log.info(_how_to_replay(game.run.folder))


def _play_in_browser(
    seats: list[str], settings: "RunSettings", out: Path | None, listen: str | None, one_screen: bool
) -> None:
    import trio

    from handfoot_harness.machine.address import Address
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.messages import log
    from handfoot_harness.play.web.session import PlaySession
    from handfoot_harness.web import serve_private_sites

    address = Address.parse(listen or "127.0.0.1:0", "--listen")
    session = PlaySession(seats, settings, out, one_screen=one_screen)

    async def serve() -> None:
        async with trio.open_nursery() as nursery:
            await nursery.start(session.run, lambda folder: log.info(_how_to_replay(folder)))
            screens = session.screens
            sites = [session.site(each, only_localhost=address.is_loopback) for each in screens.values()]
            async with serve_private_sites(sites, address) as urls:
                for label, url in zip(screens, urls, strict=True):
                    print(f"{label}: {url}" if label else url, flush=True)
                if len(urls) == 1:
                    log.info("Open that in a browser.")
                else:
                    log.info("Give each person only their own address. It shows their cards.")
                if address.is_loopback:
                    log.info("For a phone or another computer on this network, add --listen 0.0.0.0:0.")
                log.info("Ctrl-C stops the server, and drops an unfinished game.")
                await trio.sleep_forever()

    run_trio(serve)


def _how_to_replay(folder: Path) -> str:
    quoted = quote(str(folder))
    return (
        f"To step through it: handfoot replay {quoted}\nFor the moves that mattered: handfoot review {quoted}"
    )


def _how_to_deal_again(seed: str) -> str:
    return f"The game is left unfinished, and not stored.\nFor the same cards: --seed {quote(seed)}"
