"""Read and check league.toml."""

import os
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Final

from handfoot import Rules
from handfoot_harness.bots.archives import ArchiveLimits
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.errors import UsageError
from handfoot_harness.model.time_control import LONGEST_SECONDS, TimeControl, check_seconds
from handfoot_harness.printing import printable
from handfoot_harness.starters.language import Language
from handfoot_harness.textfiles import read_toml
from handfoot_harness.tournament.rules_files import load_rules

FILE_NAME: Final = "league.toml"
TEMPLATE: Final = Path(__file__).with_name("league.toml.template")
MIB: Final = 2**20


@dataclass(frozen=True, kw_only=True)
class MilestoneSettings:
    """These are the settings of one `[[milestones]]` table."""

    name: str
    against: str
    score: float
    games: int


@dataclass(frozen=True, kw_only=True)
class LeagueSettings:
    """These are the settings of league.toml. The template explains each one and gives its default."""

    name: str
    public_address: str
    base_path: str
    requests_per_minute: int
    failed_sign_ins_per_minute: int
    install_instructions: str
    starters: tuple[Language, ...]
    milestones: tuple[MilestoneSettings, ...]
    rules: Rules
    time: TimeControl
    start_time: int
    house: tuple[str, ...]
    anchor: str
    anchor_elo: int
    games_per_pairing: int
    bots_per_user: int
    uploads_per_hour: int
    upload_mib: int
    unpacked_mib: int
    files: int
    stored_mib: int
    nice: int
    checks_at_once: int
    check_time: int
    evaluator: bool
    sandbox: SandboxLimits
    tls_certificate: Path | None
    tls_key: Path | None

    @property
    def archive_limits(self) -> ArchiveLimits:
        return ArchiveLimits(self.upload_mib * MIB, self.unpacked_mib * MIB, self.files)


def read_settings(folder: Path) -> LeagueSettings:
    path = folder / FILE_NAME
    keys = [field.name for field in (*fields(LeagueSettings), *fields(SandboxLimits))]
    written = read_toml(path, [*(key for key in keys if key not in ("sandbox", "hidden")), "move_time"])
    try:
        return _parse(_Values(written), folder)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


@dataclass(frozen=True)
class _Values:
    """This class reads typed values from a TOML table, and raises `UsageError` for a wrong one."""

    written: dict[str, Any]

    def text(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.written.get(key, default), str) or "\0" in value:
            raise UsageError(f'{key} must be text in quotes, as in {key} = "{default or "…"}".')
        return value.strip()

    def number(self, key: str, default: int, least: int, most: int) -> int:
        value = self.written.get(key, default)
        if type(value) not in (int, float) or not least <= value <= most or value != int(value):
            raise UsageError(
                f"{key} must be a whole number from {least:,} to {most:,}, without quotes, "
                f"as in {key} = {default}."
            )
        return int(value)

    def switch(self, key: str) -> bool:
        if not isinstance(value := self.written.get(key, False), bool):
            raise UsageError(f"{key} must be true or false, without quotes.")
        return value

    def file(self, key: str, folder: Path) -> Path | None:
        return folder / os.path.expanduser(written) if (written := self.text(key)) else None

    def time(self) -> TimeControl:
        move = self.written.get("move_time")
        if move is not None and type(move) not in (int, float):
            raise UsageError("move_time must be a number of seconds, without quotes, as in move_time = 2.")
        if move is not None:
            check_seconds("move_time", move)
        bank = self.written.get("time")
        text = str(bank) if type(bank) in (int, float) else self.text("time", "20+0.1")
        try:
            return TimeControl.parse(text, move)
        except UsageError:
            raise UsageError(
                f"time needs BANK+INC in seconds from 0 to {LONGEST_SECONDS:,}, not both 0, "
                f'as in time = "20+0.1"; got {text!r}.'
            ) from None

    def texts(self, key: str, default: list[str], example: str) -> tuple[str, ...]:
        value = self.written.get(key, default)
        items = [value] if isinstance(value, str) else value
        if not (
            isinstance(items, list) and all(isinstance(item, str) and "\0" not in item for item in items)
        ):
            raise UsageError(f"{key} must be a list of texts in quotes, as in {key} = {example}.")
        return tuple(item.strip() for item in items)

    def base_path(self) -> str:
        path = f"/{self.text('base_path').strip('/')}".removesuffix("/")
        if not re.fullmatch(r"(/[A-Za-z0-9_~-][A-Za-z0-9_.~-]*)*", path):
            raise UsageError('base_path must be only the path of a URL, as in base_path = "/canasta".')
        return path

    def starters(self) -> tuple[Language, ...]:
        names = [name.lower() for name in self.texts("starters", list(Language), '["python", "go"]')]
        if not set(names) <= set(Language):
            raise UsageError(f"starters can list only these languages: {', '.join(Language)}.")
        return tuple(language for language in Language if language in names)

    def sandbox(self, folder: Path) -> SandboxLimits:
        numbers = [field.name for field in fields(SandboxLimits) if field.type is int]
        runtimes = self.texts("runtimes", [], '["/opt/ghc"]')
        return SandboxLimits(
            **{key: self.written[key] for key in numbers if key in self.written},
            build_network=self.switch("build_network"),
            runtimes=tuple(folder.resolve() / os.path.expanduser(each) for each in runtimes),
            hidden=(folder.resolve(),),
        )


def _parse(values: _Values, folder: Path) -> LeagueSettings:
    rules = values.text("rules", "partners")
    certificate, key = values.file("tls_certificate", folder), values.file("tls_key", folder)
    if (certificate is None) != (key is None):
        raise UsageError("TLS needs both tls_certificate and tls_key. Set the other too.")
    if not (house := values.texts("house", ["random", "greedy", "steady"], '["random", "greedy"]')):
        raise UsageError('house needs at least one bot, to fix the scale, as in house = ["greedy"].')
    return LeagueSettings(
        name=printable(" ".join(values.text("name").split()))[:100] or "Hand and Foot league",
        public_address=printable(values.text("public_address")),
        base_path=values.base_path(),
        requests_per_minute=values.number("requests_per_minute", 20_000, 0, 10**9),
        failed_sign_ins_per_minute=values.number("failed_sign_ins_per_minute", 60, 0, 10**9),
        install_instructions=printable(values.text("install_instructions")),
        starters=values.starters(),
        milestones=_parse_milestones(values.written.get("milestones", [])),
        rules=load_rules(folder / rules if os.path.isfile(folder / rules) else rules),
        time=values.time(),
        start_time=values.number("start_time", 60, 1, 3600),
        house=house,
        anchor=values.text("anchor"),
        anchor_elo=values.number("anchor_elo", 1000, -100_000, 100_000),
        games_per_pairing=values.number("games_per_pairing", 1000, 0, 100_000_000),
        bots_per_user=values.number("bots_per_user", 1, 1, 1000),
        uploads_per_hour=values.number("uploads_per_hour", 20, 1, 100_000),
        upload_mib=values.number("upload_mib", 64, 1, 4096),
        unpacked_mib=values.number("unpacked_mib", 512, 1, 8192),
        files=values.number("files", 20_000, 2, 200_000),
        stored_mib=values.number("stored_mib", 8192, 1, 10**9),
        nice=values.number("nice", 10, 0, 19),
        checks_at_once=values.number("checks_at_once", 2, 1, 64),
        check_time=values.number("check_time", 1200, 1, 86_400),
        evaluator=values.switch("evaluator"),
        sandbox=values.sandbox(folder),
        tls_certificate=certificate,
        tls_key=key,
    )


def _parse_milestones(tables: object) -> tuple[MilestoneSettings, ...]:
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise UsageError("each milestone must start with the line [[milestones]], with double brackets.")
    milestones: dict[str, MilestoneSettings] = {}
    for number, table in enumerate(tables, start=1):
        try:
            milestone = _parse_milestone(_Values({key.lower(): value for key, value in table.items()}))
        except UsageError as error:
            raise UsageError(f"milestone {number}: {error}") from None
        if milestones.setdefault(milestone.name.lower(), milestone) is not milestone:
            raise UsageError(f"two milestones are called {milestone.name}. Rename one.")
    return tuple(milestones.values())


def _parse_milestone(values: _Values) -> MilestoneSettings:
    keys = [field.name for field in fields(MilestoneSettings)]
    if unknown := [key for key in values.written if key not in keys]:
        raise UsageError(
            f"{unknown[0][:60]!r} is not one of its keys, which are {', '.join(keys)}. "
            "The league's other settings must come before the first [[milestones]]."
        )
    name, against, score = values.text("name"), values.text("against"), values.written.get("score")
    if not (name and against):
        raise UsageError(
            'it needs a name and an opponent, as in name = "beats-greedy" and against = "greedy".'
        )
    if not re.fullmatch(r"\w[\w .-]{0,59}", name) or name.lower() == "user":
        raise UsageError(
            f"{name[:60]!r} cannot be its name. Use up to 60 letters, digits, spaces and _ . -, "
            "and not 'user'."
        )
    if isinstance(score, bool) or not isinstance(score, int | float) or not 0 < score <= 1:
        raise UsageError("score must be a share of the games, above 0 and at most 1, as in score = 0.6.")
    games = values.number("games", 200, 1, 10_000)
    return MilestoneSettings(name=name, against=against, score=score, games=games + games % 2)
