"""This module defines the arguments and flags that several commands share."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from handfoot_harness.errors import UsageError

_MAX_ANCHOR_ELO = 1_000_000


def _refuse_in_process(is_given: bool) -> None:
    if is_given:
        raise UsageError(
            "A league cannot use --in-process: it runs other people's code, and a bot inside the harness "
            "could read the cards. Leave the flag out."
        )


RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
LeagueFolder = Annotated[Path, Argument(metavar="DIR", help="The league's folder.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
RulesName = Annotated[
    str,
    Option("--rules", metavar="NAME|FILE.toml", help="partners, duel, family, family-duel, or a rules file."),
]
Seed = Annotated[
    str | None, Option(metavar="TEXT", help="The same seed gives the same deals.", show_default="random")
]
Time = Annotated[
    str, Option(metavar="BANK+INC", help="Each seat's seconds for a game, plus seconds for each turn.")
]
MoveTime = Annotated[float | None, Option(metavar="S", help="The most seconds that one answer may take.")]
StartTime = Annotated[
    float, Option(metavar="S", help="Seconds that a bot may take to start. Its clock does not run.")
]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Games to play at once.", show_default="the usable cores")
]
Cluster = Annotated[
    str | None,
    Option(metavar="local|ADDRESS", help="Play on Dask workers, started here or at a scheduler's address."),
]
InProcess = Annotated[
    bool,
    Option("--in-process", help="Play trusted Python bots inside the harness, without gRPC. It is faster."),
]
RefusedInProcess = Annotated[bool, Option("--in-process", hidden=True, callback=_refuse_in_process)]
Batch = Annotated[
    int | None,
    Option(
        metavar="N",
        help="Games that one bot process may play at once.",
        show_default="up to 32, where that changes no game",
    ),
]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="The folder for the database and logs.", show_default="a new one in runs/"),
]
Anchor = Annotated[str | None, Option(metavar="NAME=ELO", help="Fix one bot's rating.")]
Log = Annotated[bool, Option("--log", help="Print each action as a plain line; with --json, on stderr.")]
SkipBroken = Annotated[
    bool, Option("--skip-broken", help="Leave out bots that cannot start, instead of stopping.")
]
AdjustLuck = Annotated[
    bool, Option("--adjust-luck", help="Take the luck of the cards out of the margins of a run that did not.")
]
AdjustNewLuck = Annotated[
    bool, Option("--adjust-luck/--no-adjust-luck", help="Take the luck of the cards out of the margins.")
]
Pace = Annotated[
    float | None,
    Option(
        metavar="S", help="Seconds for which each action is shown.", show_default="0.5; 0 with plain output"
    ),
]
ListenForWeb = Annotated[
    str | None,
    Option(
        "--listen",
        metavar="HOST:PORT",
        help="For --web: listen here, such as 0.0.0.0:0, so that other machines can open it.",
        show_default="this machine only",
    ),
]
PlainLines = Annotated[bool, Option("--log", help="Print plain lines instead of drawing the card table.")]
Sandboxed = Annotated[bool, Option("--sandbox", help="Run builds and bots in a sandbox, as a league does.")]
TrustBots = Annotated[
    bool, Option("--trust-bots", help="Use no sandbox, even for a bot from an archive or a league's folder.")
]
BuildNetwork = Annotated[
    bool, Option("--build-network", help="In the sandbox, let builds fetch their dependencies.")
]


def parse_sprt(text: str) -> tuple[float, float]:
    """Parse `ELO0,ELO1` into the two hypotheses of an SPRT."""
    from handfoot_harness.ratings import Sprt

    try:
        elo0, elo1 = map(float, text.replace("−", "-").split(","))
    except ValueError:
        raise UsageError(f"--sprt needs two Elo differences, as in --sprt 0,20; got {text!r}.") from None
    rule = Sprt(elo0, elo1)
    return rule.elo0, rule.elo1


def parse_anchor(text: str | None) -> tuple[str, float] | None:
    """Parse `NAME=ELO` into a bot's name and its rating."""
    if text is None:
        return None
    name, _, written = text.rpartition("=")
    try:
        elo = float(written.replace("−", "-"))
    except ValueError:
        elo = math.nan
    if not (name.strip() and abs(elo) <= _MAX_ANCHOR_ELO):
        raise UsageError(f"--anchor needs a bot and its rating, as in --anchor greedy=1000; got {text!r}.")
    return name.strip(), elo
