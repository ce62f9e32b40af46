"""Read and check league.toml."""

import os
import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, Final

from msgspec import Meta

from handfoot import Rules
from handfoot_files import InputError
from handfoot_files.settings import Switch, Text, Texts, between, check_fields, check_value
from handfoot_files.toml import read_toml
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.archives import ArchiveLimits
from handfoot_harness.errors import UsageError, as_usage_error
from handfoot_harness.model.rules_files import load_rules
from handfoot_harness.model.time_control import LONGEST_SECONDS, TimeControl, check_seconds
from handfoot_harness.printing import printable
from handfoot_harness.starters.language import Language

FILE_NAME: Final = "league.toml"
TEMPLATE: Final = Path(__file__).with_name("league.toml.template")
MIB: Final = 2**20

_WholeNumber = Annotated[int, Meta(description="a whole number")]
_Seconds = Annotated[float, Meta(description="a number of seconds, such as 2")]
_Share = Annotated[
    float, Meta(gt=0, le=1, description="a share of the games, above 0 and at most 1, such as 0.6")
]
_Tables = Annotated[
    list[dict[str, Any]], Meta(description="tables that each start with [[milestones]], with double brackets")
]


@dataclass(frozen=True, kw_only=True)
class MilestoneSettings:
    """These are the settings of one `[[milestones]]` table."""

    name: Text
    against: Text
    score: _Share
    games: Annotated[int, between(1, 10_000)] = 200


@dataclass(frozen=True, kw_only=True)
class LeagueSettings:
    """These are the settings of league.toml. The template explains each one."""

    name: Text = ""
    announcement: Text = ""
    public_address: Text = ""
    base_path: Text = ""
    requests_per_minute: Annotated[int, between(0, 10**9)] = 20_000
    failed_sign_ins_per_minute: Annotated[int, between(0, 10**9)] = 60
    install_instructions: Text = ""
    start_time: Annotated[int, between(1, 3600)] = 60
    house: Texts = ("random", "greedy", "steady")
    anchor: Text = ""
    anchor_elo: Annotated[int, between(-100_000, 100_000)] = 1000
    games_per_pairing: Annotated[int, between(0, 100_000_000)] = 1000
    challenge_games_per_day: Annotated[int, between(0, 10**9)] = 400
    tables_for_people: Annotated[int, between(0, 1000)] = 10
    review_minutes_per_hour: Annotated[int, between(0, 60)] = 5
    bots_per_user: Annotated[int, between(1, 1000)] = 1
    uploads_per_hour: Annotated[int, between(1, 100_000)] = 20
    upload_mib: Annotated[int, between(1, 4096)] = 64
    unpacked_mib: Annotated[int, between(1, 8192)] = 512
    files: Annotated[int, between(2, 200_000)] = 20_000
    stored_mib: Annotated[int, between(1, 10**9)] = 8192
    nice: Annotated[int, between(0, 19)] = 10
    checks_at_once: Annotated[int, between(1, 64)] = 2
    check_time: Annotated[int, between(1, 86_400)] = 1200
    evaluator: Switch = False
    remote_bots: Switch = False
    remote_wait: Annotated[int, between(1, 10**6)] = 600
    # These are written in another form than they are used, so each has a function that reads it.
    starters: tuple[Language, ...]
    milestones: tuple[MilestoneSettings, ...]
    rules: Rules
    time: TimeControl
    sandbox: SandboxLimits
    tls_certificate: Path | None
    tls_key: Path | None

    @property
    def archive_limits(self) -> ArchiveLimits:
        return ArchiveLimits(self.upload_mib * MIB, self.unpacked_mib * MIB, self.files)

    @property
    def default_challenge_games(self) -> int:
        """Return the usual size of a challenge: 20 games, or as many whole deals as a day allows."""
        return min(20, self.challenge_games_per_day // 2 * 2)


def read_settings(folder: Path) -> LeagueSettings:
    path = folder / FILE_NAME
    keys = [field.name for field in (*fields(LeagueSettings), *fields(SandboxLimits))]
    with as_usage_error():
        written = read_toml(path, [*(key for key in keys if key not in ("sandbox", "hidden")), "move_time"])
    try:
        return _parse(written, folder)
    except (InputError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def _parse(written: dict[str, Any], folder: Path) -> LeagueSettings:
    rules = check_value("rules", written.get("rules", "partners"), Text)
    settings = LeagueSettings(
        **check_fields(written, LeagueSettings),
        starters=_starters(written),
        milestones=_milestones(written),
        rules=load_rules(folder / rules if os.path.isfile(folder / rules) else rules),
        time=_time(written),
        sandbox=_sandbox(written, folder),
        tls_certificate=_file(written, "tls_certificate", folder),
        tls_key=_file(written, "tls_key", folder),
    )
    if (settings.tls_certificate is None) != (settings.tls_key is None):
        raise InputError("TLS needs both tls_certificate and tls_key. Set the other too.")
    if settings.remote_bots and settings.rules.players != 2:
        raise InputError(
            'remote_bots needs rules for two players, such as rules = "duel", because two remote partners '
            "could show each other their hands."
        )
    if not settings.house:
        raise InputError('house needs at least one bot, to fix the scale, as in house = ["greedy"].')
    base_path = f"/{settings.base_path.strip('/')}".removesuffix("/")
    if not re.fullmatch(r"(/[A-Za-z0-9_~-][A-Za-z0-9_.~-]*)*", base_path):
        raise InputError('base_path must be only the path of a URL, as in base_path = "/canasta".')
    return replace(
        settings,
        name=printable(" ".join(settings.name.split()))[:100] or "Hand and Foot league",
        announcement=printable(settings.announcement.strip()),
        public_address=printable(settings.public_address),
        install_instructions=printable(settings.install_instructions),
        base_path=base_path,
        house=tuple(bot.strip() for bot in settings.house),
    )


def _file(written: dict[str, Any], key: str, folder: Path) -> Path | None:
    path: str = check_value(key, written.get(key, ""), Text)
    return folder / os.path.expanduser(path) if path else None


def _time(written: dict[str, Any]) -> TimeControl:
    move = None
    if "move_time" in written:
        check_seconds("move_time", move := check_value("move_time", written["move_time"], _Seconds))
    bank = written.get("time", "20+0.1")
    text = str(bank) if isinstance(bank, int | float) else check_value("time", bank, Text)
    try:
        return TimeControl.parse(text, move)
    except UsageError:
        raise InputError(
            f"time needs BANK+INC in seconds from 0 to {LONGEST_SECONDS:,}, not both 0, "
            f'as in time = "20+0.1"; got {text[:60]!r}.'
        ) from None


def _starters(written: dict[str, Any]) -> tuple[Language, ...]:
    if "starters" not in written:
        return tuple(Language)
    names = {name.strip().lower() for name in check_value("starters", written["starters"], Texts)}
    if not names <= set(Language):
        raise InputError(f"starters can list only these languages: {', '.join(Language)}.")
    return tuple(language for language in Language if language in names)


def _sandbox(written: dict[str, Any], folder: Path) -> SandboxLimits:
    numbers = [field.name for field in fields(SandboxLimits) if field.type is int]
    runtimes = check_value("runtimes", written.get("runtimes", []), Texts)
    return SandboxLimits(
        **{key: check_value(key, written[key], _WholeNumber) for key in numbers if key in written},
        build_network=check_value("build_network", written.get("build_network", False), Switch),
        runtimes=tuple(folder.resolve() / os.path.expanduser(each.strip()) for each in runtimes),
        hidden=(folder.resolve(),),
    )


def _milestones(written: dict[str, Any]) -> tuple[MilestoneSettings, ...]:
    milestones: dict[str, MilestoneSettings] = {}
    for number, table in enumerate(check_value("milestones", written.get("milestones", []), _Tables), 1):
        try:
            milestone = _milestone({key.lower(): value for key, value in table.items()})
        except InputError as error:
            raise InputError(f"milestone {number}: {error}") from None
        if milestones.setdefault(milestone.name.lower(), milestone) is not milestone:
            raise InputError(f"two milestones are called {milestone.name}. Rename one.")
    return tuple(milestones.values())


def _milestone(written: dict[str, Any]) -> MilestoneSettings:
    keys = [field.name for field in fields(MilestoneSettings)]
    if unknown := [key for key in written if key not in keys]:
        raise InputError(
            f"{unknown[0][:60]!r} is not one of its keys, which are {', '.join(keys)}. "
            "The league's other settings must come before the first [[milestones]]."
        )
    values = check_fields(written, MilestoneSettings)
    if not all(values.get(key) for key in ("name", "against", "score")):
        raise InputError(
            'it needs a name, an opponent and a score, as in name = "beats-greedy", against = "greedy" '
            "and score = 0.6."
        )
    milestone = MilestoneSettings(**values)
    if not re.fullmatch(r"\w[\w .-]{0,59}", milestone.name) or milestone.name.lower() == "user":
        raise InputError(
            f"{milestone.name[:60]!r} cannot be its name. Use up to 60 letters, digits, spaces and _ . -, "
            "and not 'user'."
        )
    return replace(milestone, games=milestone.games + milestone.games % 2)
