"""Define a member's commands: `handfoot submit`, `standings`, `logs`, `challenge` and `connect`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.machine.commands import quote
from handfoot_harness.printing import printable

if TYPE_CHECKING:
    from handfoot_harness.bots.sandbox import SandboxLimits
    from handfoot_harness.bots.sources.copies import BotCopy
    from handfoot_harness.league.client.connection import LeagueClient

LeagueAddress = Annotated[
    str | None,
    Option(
        "--league", metavar="ADDRESS", envvar="HANDFOOT_LEAGUE", help="The address on the league's Join page."
    ),
]
Token = Annotated[
    str | None, Option(metavar="T", envvar="HANDFOOT_LEAGUE_TOKEN", help="Your token, from the organiser.")
]
CaFile = Annotated[
    Path | None,
    Option(
        "--ca",
        metavar="FILE",
        envvar="HANDFOOT_LEAGUE_CA",
        help="The certificate to trust, if the league signs its own.",
    ),
]


def submit(
    bot: Annotated[
        str, Argument(metavar="BOT", help="A folder, an archive or a .py file. NAME=BOT renames it.")
    ],
    league: LeagueAddress = None,
    token: Token = None,
    ca: CaFile = None,
    no_wait: Annotated[bool, Option("--no-wait", help="Do not wait for the build and the check.")] = False,
) -> None:
    """Send a bot to a league, which builds it, checks it, and puts it on the ladder."""
    from handfoot_harness.bots.sources.bot_argument import split_name
    from handfoot_harness.bots.sources.names import is_generic
    from handfoot_harness.league.client.archive import pack_bot
    from handfoot_harness.messages import log
    from handfoot_protocol.v1 import league_pb2 as pb

    def show(progress: pb.FollowSubmissionResponse) -> None:
        if progress.ahead:
            log.info(f"It is number {progress.ahead + 1:,} in the queue.")
        print(printable(progress.log), end="", flush=True)

    with _client(league, ca, _require_token(token)) as client:
        with pack_bot(bot) as archive:
            answer = client.submit(archive)
        sent = answer.submission
        if answer.unchanged and sent.state == pb.SUBMISSION_STATE_ACTIVE:
            return print(
                printable(f"Nothing has changed: these files are version {sent.version} of {sent.bot_name}.")
            )
        later = f"`handfoot logs {printable(sent.bot_name)}` will show the result."
        log.info(f"The league has {sent.bot_name}, as submission {sent.id}.")
        if is_generic(sent.bot_name) and not split_name(bot)[0]:
            log.info(
                printable(
                    f"Everyone will see {bot} under the name {sent.bot_name!r}. "
                    f"To choose a name: handfoot submit {quote(f'NAME={bot}')}"
                )
            )
        if no_wait:
            log.info(later)
            return None
        try:
            final_status = client.follow(sent.id, show)
        except (KeyboardInterrupt, HandfootError):
            log.info(f"\nThe submission is kept, and {later}")
            raise
    if final_status.state == pb.SUBMISSION_STATE_REJECTED:
        raise HandfootError(f"{final_status.bot_name} was rejected. Any earlier version continues to play.")
    return print(
        printable(f"Accepted: {final_status.bot_name} is on the ladder as version {final_status.version}.")
    )


def standings(league: LeagueAddress = None, ca: CaFile = None, as_json: options.AsJson = False) -> None:
    """Show a league's standings."""
    from handfoot_harness.league.client.terminal_output import standings_json, standings_view
    from handfoot_harness.terminal.console import open_console

    with _client(league, ca) as client:
        answer = client.standings(with_pairings=as_json)
    if as_json:
        print(json.dumps(standings_json(answer), allow_nan=False))
    else:
        open_console().print(standings_view(answer))


def logs(
    name: Annotated[str, Argument(metavar="NAME", help="One of your bots.")],
    league: LeagueAddress = None,
    token: Token = None,
    ca: CaFile = None,
) -> None:
    """Show what your bot printed in a league, its faults, and the logs of its builds and checks."""
    from handfoot_harness.league.client.terminal_output import logs_text

    with _client(league, ca, _require_token(token)) as client:
        print(logs_text(client.logs(name)))


def challenge(
    rival: Annotated[str, Argument(metavar="RIVAL", help="The name of an active bot in the league.")],
    games: Annotated[
        int | None, Option(metavar="N", min=1, max=10**6, help="Rounded up to even.", show_default="20")
    ] = None,
    bot: Annotated[
        str | None, Option(metavar="BOT", help="Play this bot on your own machine, and upload nothing.")
    ] = None,
    out: options.Out = None,
    league: LeagueAddress = None,
    token: Token = None,
    ca: CaFile = None,
    trust_bots: options.TrustBots = False,
    as_json: options.AsJson = False,
) -> None:
    """Play unrated games against a league's bot, with your active version or a bot on this machine."""
    from handfoot_harness.cli.report import print_report
    from handfoot_harness.league.client.challenge import play_challenge, play_challenge_with_bot
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.messages import log
    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.terminal.progress import show_progress
    from handfoot_harness.tournament.folder import BOTS, new_run_folder

    console = open_console(stderr=True)
    show = partial(show_progress, console, animate=console.is_interactive)
    with _client(league, ca, _require_token(token)) as client, new_run_folder(out) as folder:
        try:
            if bot is None:
                run_trio(play_challenge, client, folder, rival, games or 0, show)
            else:
                copy, sandbox = _local_bot(bot, folder / BOTS, trust_bots)
                run_trio(play_challenge_with_bot, client, folder, rival, games or 0, show, copy, sandbox)
        except KeyboardInterrupt:
            if bot is None:
                log.info("\nThe league plays on. Its Challenges page will have the result.")
            raise
        print_report(folder, as_json=as_json)


def connect(
    bot: Annotated[
        str, Argument(metavar="BOT", help="A folder, an archive or a .py file. NAME=BOT renames it.")
    ],
    league: LeagueAddress = None,
    token: Token = None,
    ca: CaFile = None,
    trust_bots: options.TrustBots = False,
) -> None:
    """Keep a bot on a league's ladder from this machine, until Ctrl-C."""
    from handfoot_harness.league.client.ladder import play_on_ladder
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.machine.scratch import scratch_folder

    with _client(league, ca, _require_token(token)) as client, scratch_folder() as scratch:
        run_trio(play_on_ladder, client, *_local_bot(bot, scratch / "bots", trust_bots))


def _local_bot(written: str, store: Path, trust_bots: bool) -> tuple["BotCopy", "SandboxLimits | None"]:
    """Copy a bot and check its parameters, as a match would. Also return the sandbox that it needs."""
    from handfoot_harness.bots.sources.bot_argument import copy_bot
    from handfoot_harness.tournament.bot_params import check_run_params
    from handfoot_harness.tournament.settings import parse_settings

    settings, copy = parse_settings([written], trust_bots=trust_bots), copy_bot(written, store)
    return check_run_params([copy], settings, store.parent)[copy.name], settings.sandbox


def _client(league: str | None, ca: Path | None, token: str = "") -> "LeagueClient":
    from handfoot_harness.league.client.connection import LeagueClient
    from handfoot_harness.league.client.target import GrpcTarget

    if not league:
        raise UsageError(
            "Name the league with --league HOST:PORT, or in HANDFOOT_LEAGUE. Its Join page has it."
        )
    return LeagueClient(GrpcTarget.parse(league, ca), token)


def _require_token(token: str | None) -> str:
    if not (token and token.strip()):
        raise UsageError(
            "Give your token with --token, or in HANDFOOT_LEAGUE_TOKEN. The organiser hands them out."
        )
    return token
