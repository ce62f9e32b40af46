"""Define the organiser's commands, which start with `handfoot league`."""

import io
import json
import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from handfoot_harness.cli import options
from handfoot_harness.cli.league_invite import invite, print_in_utf8
from handfoot_harness.errors import UsageError, as_usage_error
from handfoot_harness.machine.commands import quote
from handfoot_harness.printing import printable

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Run a league for a club or a course.")

Cluster = Annotated[str | None, Option(metavar="local|ADDRESS", help="Play the games on Dask workers.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Games to play at once.", show_default="the cores, minus one")
]
TrustBots = Annotated[
    bool, Option("--trust-bots", help="Use no sandbox. Every member's bot then has all of your permissions.")
]


@app.callback()
def require_linux() -> None:
    if sys.platform != "linux":
        raise UsageError("Running a league needs Linux, though its members can use any system.")


@app.command()
def init(folder: options.LeagueFolder) -> None:
    """Create a league, with a commented league.toml."""
    from handfoot_harness.league.folder import create_league

    create_league(folder)
    quoted = printable(quote(str(folder)))
    print(f"Made a league. Its settings are in {printable(str(folder / 'league.toml'))}. Next:")
    print(f"  handfoot league invite {quoted} USER\n  handfoot league serve {quoted}")


app.command()(invite)


def _escape_unprintable_names() -> None:
    """Print a letter that the locale lacks as an escape, such as `\\xeb`, and not as a question mark."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@app.command()
def users(folder: options.LeagueFolder, as_json: options.AsJson = False) -> None:
    """List the users, with their teams and bots."""
    from handfoot_harness.league.accounts.member_tables import list_members, members_view
    from handfoot_harness.league.folder import open_league
    from handfoot_harness.terminal.console import open_console

    _escape_unprintable_names()
    with open_league(folder).database(write=False) as database:
        members = list_members(database)
    if as_json:
        print(json.dumps({"format": 1, "users": [member.to_json() for member in members]}))
    else:
        open_console().print(members_view(members))


@app.command()
def revoke(folder: options.LeagueFolder, user: Annotated[str, Argument(metavar="USER")]) -> None:
    """Cancel a user's token. Their team's bot continues to play until you retire it."""
    from handfoot_harness.league.accounts import invitations
    from handfoot_harness.league.db.submissions import active_versions
    from handfoot_harness.league.folder import open_league

    _escape_unprintable_names()
    with open_league(folder).database() as database:
        revoked = invitations.revoke(database, user)
        print(f"Revoked the token of {revoked.name}. `handfoot league invite` gives a new one.")
        for bot in (each for each in active_versions(database) if each.team == revoked.team):
            print(f"{bot.name} continues to play until you remove it with `handfoot league retire`.")


@app.command()
def retire(
    folder: options.LeagueFolder, bot: Annotated[str, Argument(metavar="NAME", help="The bot's name.")]
) -> None:
    """Remove a bot from the ladder. Its games are kept, and its owner may submit again."""
    from handfoot_harness.league.finals.calling import describe_retirement
    from handfoot_harness.league.folder import open_league
    from handfoot_harness.league.submissions import lifecycle

    _escape_unprintable_names()
    league = open_league(folder)
    with league.database() as database:
        retired = lifecycle.retire(database, bot)
        print(f"Retired {retired.name}, the bot of {retired.owner}.")
        if about_final := describe_retirement(database, league, retired.name):
            print(about_final)


@app.command()
def grades(
    folder: options.LeagueFolder,
    before: Annotated[
        str | None,
        Option(metavar="TIME", help="Count only the uploads before this time, as in '2030-03-01 18:00'."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the CSV to a file, marked as UTF-8 for Excel.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print a CSV of every user's grade at each milestone: pass, fail, copy or nothing."""
    from handfoot_files.times import parse_time, show_time
    from handfoot_harness.league.folder import open_league
    from handfoot_harness.league.milestones.grades import explain_unplayed, read_grades
    from handfoot_harness.machine.output_files import write_output
    from handfoot_harness.messages import log

    if out and as_json:
        raise UsageError("--out writes CSV, and --json prints JSON. Choose one.")
    league, limit = open_league(folder), math.inf
    if before is not None:
        with as_usage_error():
            limit = parse_time(before, "--before")
        log.info(f"Counting the uploads before {show_time(limit)}.")
    with league.database(write=False) as database:
        found = read_grades(database, [each.name for each in league.settings.milestones], limit)
        notes = [*explain_unplayed(database, league.settings.milestones), *found.explain()]
    if as_json:
        print(json.dumps(found.to_json()))
    elif out:
        found.write_csv(text := io.StringIO())
        write_output(out, text.getvalue().encode("utf-8-sig"), ".csv")
    else:
        print_in_utf8()
        found.write_csv(sys.stdout)
    for note in notes:
        log.info(note)


@app.command()
def freeze(
    folder: options.LeagueFolder,
    at: Annotated[
        str | None, Option(metavar="TIME", help="A deadline, as in '2030-03-01 18:00'.", show_default="now")
    ] = None,
    lift: Annotated[bool, Option("--lift", help="Open submissions again, with no deadline.")] = False,
) -> None:
    """Close submissions. An upload counts if its last byte arrives in time."""
    from handfoot_harness.league.db import finals
    from handfoot_harness.league.db.league import freeze_now, read_deadline, set_deadline
    from handfoot_harness.league.finals.seed import renew_seed_after_restore
    from handfoot_harness.league.folder import open_league
    from handfoot_harness.league.submissions import deadline
    from handfoot_harness.messages import log

    if at is not None and lift:
        raise UsageError("--at sets a deadline, and --lift removes it. Choose one.")
    league = open_league(folder)
    if notice := renew_seed_after_restore(league):  # before its hash is printed
        log.info(notice)
    with league.database() as database:
        final = finals.all_finals(database)[-1]
        if at is None and not lift:
            freeze_now(database)
        elif final.stage is finals.Stage.CALLED:
            raise UsageError(
                f"Final {final.number} is in progress. Submissions can open again once it is over."
            )
        else:
            set_deadline(database, None if at is None else deadline.parse_deadline(at))
        print(deadline.describe_deadline(read_deadline(database)))
    print(f"The seed of final {final.number} has the SHA-256 hash {final.seed_hash}")


@app.command()
def final(
    folder: options.LeagueFolder,
    games: Annotated[int, Option(metavar="N", help="Games per pairing, rounded up to even.")] = 100,
    no_house: Annotated[bool, Option("--no-house", help="Leave out the house bots.")] = False,
    top: Annotated[
        int | None,
        Option(metavar="N", min=2, max=10**6, help="Only the ladder's best N play.", show_default="all"),
    ] = None,
    hold: Annotated[
        bool, Option("--hold", help="Keep its games and results private until `league reveal`.")
    ] = False,
    again: Annotated[bool, Option("--again", help="Play another final between the same bots.")] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    trust_bots: TrustBots = False,
    in_process: options.RefusedInProcess = False,
    as_json: options.AsJson = False,
) -> None:
    """Play a round robin on fresh deals.

    It closes submissions first, and publishes its seed afterwards.
    A league that is being served plays the final itself. Otherwise this command plays it.
    Run the command again to continue an interrupted final.
    """
    from handfoot_harness.cli.report import print_report
    from handfoot_harness.league.finals.command import FinalOptions, run_final
    from handfoot_harness.league.folder import MEMBER_RESULTS, open_league
    from handfoot_harness.league.running import PlayOptions
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.messages import log
    from handfoot_harness.terminal.console import open_console

    league = open_league(folder)
    play = PlayOptions(jobs=jobs, cluster=cluster, trust_bots=trust_bots)
    wanted = FinalOptions(games=games, with_house=not no_house, top=top, hold=hold, again=again)
    played = run_trio(run_final, league, wanted, play, open_console(stderr=True))
    run = folder / league.final_folder(played.number).relative_to(league.folder)
    projector = league.settings.base_path + played.projector_path
    if as_json or not played.is_held:
        print_report(run, as_json=as_json)
        log.info(f"Each user's result is in {run / MEMBER_RESULTS}")
        log.info(f"To show it on a projector, open this private path of the league's pages: {projector}")
    else:
        log.info(
            f"Final {played.number} is held until `handfoot league reveal`. `handfoot report {run}` shows "
            "its results to you.\nTo show it on a projector, open this private path of the league's pages:"
        )
        print(projector)


@app.command()
def reveal(folder: options.LeagueFolder) -> None:
    """Publish the games, the results and the seed of a final that was played with --hold."""
    from handfoot_harness.league.finals.calling import reveal_finals
    from handfoot_harness.league.folder import open_league

    with open_league(folder).database() as database:
        numbers = reveal_finals(database)
    for number in numbers:
        print(f"Final {number} is public now.")


@app.command()
def backup(
    folder: options.LeagueFolder, target: Annotated[Path, Argument(metavar="TARGET", help="A new folder.")]
) -> None:
    """Copy a league, also while it runs. The copy can be served as it is."""
    from handfoot_harness.league.backup import back_up
    from handfoot_harness.league.folder import open_league

    back_up(open_league(folder), target)
    print(
        printable(f"Copied the league to {target}. Keep it private: it holds the seeds and everybody's code.")
    )


@app.command()
def serve(
    folder: options.LeagueFolder,
    listen: Annotated[str, Option(metavar="HOST:PORT", help="The address for members.")] = "127.0.0.1:7460",
    web: Annotated[str, Option(metavar="HOST:PORT", help="The address of the pages.")] = "127.0.0.1:7461",
    insecure: Annotated[bool, Option("--insecure", help="Listen beyond loopback without TLS.")] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    trust_bots: TrustBots = False,
    in_process: options.RefusedInProcess = False,
) -> None:
    """Run the league until it is stopped."""
    from handfoot_harness.league import server
    from handfoot_harness.league.folder import open_league
    from handfoot_harness.league.organiser_log import log_to_file
    from handfoot_harness.league.running import PlayOptions
    from handfoot_harness.machine.address import Address
    from handfoot_harness.machine.event_loop import run_trio

    def on_ready(address: str, url: str) -> None:
        print(f"League: {address}\nPages:  {url}", flush=True)

    league = open_league(folder)
    listen_options = server.ListenOptions(
        Address.parse(listen, "--listen"), Address.parse(web, "--web"), insecure
    )
    log_to_file(league)
    run_trio(
        server.serve,
        league,
        listen_options,
        PlayOptions(jobs=jobs, cluster=cluster, trust_bots=trust_bots),
        on_ready,
    )
