"""These settings decide a run's games. They are stored with it, so that `resume` plays the same games."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Final, Self

from handfoot import PARTNERS, Rules
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.model.rules_files import load_rules
from handfoot_harness.model.time_control import TimeControl, check_seconds
from handfoot_harness.ratings import Requirement, Sprt, StoppingRule, UntilSure
from handfoot_harness.store.errors import damaged
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.trust import sandbox_for

TUNING_KEY: Final = "tuning"
"""A tuning stores its settings under this key, where a run uses "run"."""
MAX_GAMES: Final = 100_000_000
MAX_BOTS: Final = 1000
MAX_BATCH: Final = 256
MAX_SEED_LENGTH: Final = 1000
_POINTS_THAT_DO_NOT_MATTER: Final = 200


def new_seed() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True, slots=True)
class Entrant:
    """An entrant is one bot of a run."""

    name: str
    hash: str
    position: int
    """Its position on the command line, from 0. A pairing's deals depend on it."""
    evaluator: bool = True
    """Whether it may use the evaluator. A league's members may not, by default."""
    commit: str | None = None
    """The Git commit that it was copied from, if it was written as PATH@REVISION."""
    added_at: str | None = None
    """When `resume --add` added it, in ISO 8601."""
    deals_before: int | None = None
    """The number of deals that had begun by then. The numbers of the run's games depend on it."""

    @classmethod
    def of(cls, copy: BotCopy, position: int) -> Self:
        return cls(copy.name, copy.hash, position, commit=copy.commit)


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """This holds everything that decides a run's games and results."""

    entrants: tuple[Entrant, ...] = ()
    rules: Rules = PARTNERS
    seed: str = field(default_factory=new_seed)
    games: int | None = 100
    """For each pairing. None plays until the stopping rule decides."""
    time: TimeControl = field(default_factory=TimeControl)
    start_seconds: float = 60.0
    gauntlet: bool = False
    same_deals: bool = False
    """Every pairing plays the same deals."""
    stopping: StoppingRule | None = None
    adjust_luck_from: int | None = None
    """The number of deals that had begun when luck adjustment was turned on, or None while it is off."""
    anchor: tuple[str, float] | None = None
    batch: int | None = 1
    """None lets the run choose batches where they give the same games."""
    skip_broken: bool = False
    """Drop the bots that cannot start. It is cleared once every start has been tried."""
    sandbox: SandboxLimits | None = None
    one_game: bool = False
    """The game of `handfoot play`. Its entrants are seats 0 and 1, and it has no second game to its deal."""

    def __post_init__(self) -> None:
        if self.games is None and self.stopping is None:
            raise UsageError("A run needs a number of games, or a rule for when to stop.")
        if self.games is not None and not 1 <= self.games <= MAX_GAMES:
            raise UsageError(f"--games needs a number from 1 to {MAX_GAMES:,}; got {self.games}.")
        if self.batch is not None:
            check_batch(self.batch)
        check_seconds("--start-time", self.start_seconds)
        check_seed(self.seed)

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def commits(self) -> dict[str, str]:
        return {entrant.name: entrant.commit for entrant in self.entrants if entrant.commit}

    @property
    def adjust_luck(self) -> bool:
        return self.adjust_luck_from is not None

    @property
    def deals(self) -> int | None:
        return None if self.games is None else (self.games + 1) // 2

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self) | {"sandbox": self.sandbox and self.sandbox.to_json()}
        stopping = fields.pop("stopping")
        if stopping:
            fields["sprt" if isinstance(self.stopping, Sprt) else "until_sure"] = stopping
        return fields

    @classmethod
    def read(cls, store: GameStore) -> Self:
        stored, folder = store.settings(), store.database.path.parent
        if TUNING_KEY in stored:
            raise UsageError(f"{folder} holds a tuning, not a run. See it with `handfoot report`.")
        if "run" not in stored:
            raise UsageError(f"{folder} holds a league, not a run. See `handfoot league`.")
        return cls._from_stored(stored, store)

    @classmethod
    def find(cls, store: GameStore) -> Self | None:
        """Return the settings by which a run or a tuning played its games, or None for a league's games."""
        stored = store.settings()
        holder = stored.get(TUNING_KEY, stored)
        return cls._from_stored(holder, store) if TUNING_KEY in stored or "run" in stored else None

    @classmethod
    def _from_stored(cls, holder: Any, store: GameStore) -> Self:
        try:
            return cls.from_json(holder["run"])
        except (AttributeError, LookupError, TypeError, ValueError):
            raise damaged(store.database.path, "its settings cannot be read") from None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        fields = dict(stored)
        sprt, until_sure = fields.pop("sprt", None), fields.pop("until_sure", None)
        until_sure = until_sure and {"may_drop_stored_deals": False} | until_sure
        if until_sure and until_sure.get("require"):
            until_sure["require"] = Requirement(until_sure["require"])
        parsed: dict[str, Any] = {
            "entrants": tuple(Entrant(**entrant) for entrant in fields["entrants"]),
            "rules": Rules.from_json(fields["rules"]),
            "time": TimeControl(**fields["time"]),
            "stopping": Sprt(**sprt) if sprt else UntilSure(**until_sure) if until_sure else None,
            "anchor": fields["anchor"] and tuple(fields["anchor"]),
            "sandbox": fields.get("sandbox") and SandboxLimits.from_json(fields["sandbox"]),
        }
        return cls(**fields | parsed)


def parse_settings(
    bots: Iterable[str] = (),
    *,
    games: int | None = None,
    stopping: StoppingRule | None = None,
    gauntlet: bool = False,
    same_deals: bool | None = None,
    adjust_luck: bool = True,
    rules: Rules | str | os.PathLike[str] = PARTNERS,
    seed: str | None = None,
    time: str = "20+0.1",
    move_time: float | None = None,
    start_time: float = 60.0,
    batch: int | None = None,
    anchor: tuple[str, float] | None = None,
    skip_broken: bool = False,
    sandbox: bool | SandboxLimits = False,
    build_network: bool = False,
    trust_bots: bool = False,
) -> RunSettings:
    """Return the settings for playing `bots`, from values that are named and written as the flags are."""
    return RunSettings(
        rules=rules if isinstance(rules, Rules) else load_rules(rules),
        seed=new_seed() if seed is None else seed,
        games=100 if games is None and stopping is None else games,
        time=TimeControl.parse(time, move_time),
        start_seconds=start_time,
        gauntlet=gauntlet,
        same_deals=gauntlet if same_deals is None else same_deals,
        adjust_luck_from=0 if adjust_luck else None,
        stopping=stopping,
        anchor=anchor,
        batch=batch,
        skip_broken=skip_broken,
        sandbox=sandbox_for(bots, sandbox=sandbox, build_network=build_network, trust_bots=trust_bots),
    )


def stopping_rule(
    sprt: tuple[float, float] | None, until_sure: bool, within: float | None, require: str | None = None
) -> StoppingRule | None:
    """Return the stopping rule that the flags ask for, or None."""
    if require is not None and require not in list(Requirement):
        raise UsageError(f"--require needs {' or '.join(Requirement)}; got {require[:40]!r}.")
    if sprt and require:
        raise UsageError("--require stops as --until-sure does, and cannot be used with --sprt. Choose one.")
    if sprt and until_sure:
        raise UsageError("--sprt and --until-sure are two rules for when to stop. Choose one.")
    if until_sure or require:
        points = _POINTS_THAT_DO_NOT_MATTER if within is None else within
        return UntilSure(points, require=Requirement(require) if require else None)
    if within is not None:
        raise UsageError("--within works only with --until-sure or --require. Add one of them.")
    return Sprt(*sprt) if sprt else None


def check_batch(batch: int) -> None:
    if not 1 <= batch <= MAX_BATCH:
        raise UsageError(f"--batch needs a number from 1 to {MAX_BATCH}; got {batch}.")


def check_seed(seed: str) -> None:
    if not 0 < len(seed) <= MAX_SEED_LENGTH or any("\ud800" <= character <= "\udfff" for character in seed):
        raise UsageError(f"--seed needs 1 to {MAX_SEED_LENGTH:,} characters of valid text.")
