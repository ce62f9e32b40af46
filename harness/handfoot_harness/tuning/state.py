"""Define what a tuning stores beside its games: its settings, and the stages that it has begun."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Final, Self

from handfoot_bot.internal import Param, ParamValue, read_declarations, values_text
from handfoot_harness.errors import UsageError
from handfoot_harness.store.errors import damaged
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.settings import TUNING_KEY, RunSettings
from handfoot_harness.tuning.budget import Budget

Values = dict[str, ParamValue]
_FORMAT: Final = 1


class StageKind(StrEnum):
    GENERATION = "generation"
    FINALIST = "finalist"
    """The best candidate plays a few deals, because the centre of the search may never have played."""
    TEST = "test"


@dataclass(frozen=True, slots=True)
class Candidate:
    """Holds one set of values, and how it did in its stage."""

    values: Values
    score: float | None = None
    """Its mean margin in points a game, with each of its forfeits as a heavy loss. None if nothing counts."""
    forfeits: int = 0
    """A candidate that cannot start forfeits all its games."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A stage is a set of candidates that all play the same fresh deals against each opponent."""

    kind: StageKind
    number: int
    """From 1."""
    first_game: int
    deals: int
    adjust_luck: bool
    candidates: tuple[Candidate, ...]
    points: list[list[float]] = field(default_factory=list)
    """What the optimiser proposed. Several points may give the same candidate."""
    is_finished: bool = False
    centre: Values | None = None
    """The centre of the search after this generation."""
    gain: float | None = None
    gain95: float | None = None

    def candidate_name(self, bot: str, index: int) -> str:
        """Return the name under which a candidate's games are stored, such as `steady-g3-12`."""
        if self.kind is StageKind.TEST:
            return f"{bot[:28]}-{('best', 'defaults')[index]}"
        return f"{bot[:28]}-g{self.number}-{index + 1}"

    def save(self, store: GameStore) -> None:
        store.save_settings({f"stage {self.number}": asdict(self)})


@dataclass(frozen=True, kw_only=True)
class TuningSettings:
    """Holds everything that decides a tuning's games."""

    run: RunSettings
    """Its entrants are the tuned bot and then any opponents, and its `games` is the whole budget."""
    written: str
    """The bot as the user named it, without its values."""
    given: Values
    """The values that the user gave with it. They count as its defaults."""
    params: Mapping[str, Param]
    """The parameters that are searched."""
    budget: Budget

    @property
    def defaults(self) -> Values:
        return {name: self.given.get(name, param.default) for name, param in self.params.items()}

    def bot_text(self, values: Values) -> str:
        """Return the BOT argument that plays with these values. It leaves out unchanged defaults."""
        changed = {
            name: value
            for name, value in values.items()
            if name in self.given or value != self.params[name].default
        }
        text = values_text(self.given | changed)
        return f"{self.written}:{text}" if text else self.written

    @property
    def opponents(self) -> list[str]:
        return self.run.names[1:] or self.run.names

    def to_json(self) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "run": self.run.to_json(),
            "written": self.written,
            "given": self.given,
            "params": {name: param.to_table() for name, param in self.params.items()},
            "budget": asdict(self.budget),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        if fields["format"] != _FORMAT:
            raise UsageError("This tuning was stored by a newer handfoot. Upgrade to open it.")
        return cls(
            run=RunSettings.from_json(fields["run"]),
            written=fields["written"],
            given=fields["given"],
            params=read_declarations(fields["params"]),
            budget=Budget(**fields["budget"]),
        )


def read_state(store: GameStore) -> tuple[TuningSettings, list[Stage]]:
    """Return a tuning's settings and its stages. Only the last stage can be unfinished."""
    stored = store.settings()
    stages: list[Stage] = []
    try:
        settings = TuningSettings.from_json(stored[TUNING_KEY])
        while fields := stored.get(f"stage {len(stages) + 1}"):
            # Older tunings left it to their first stage to decide whether the others take the luck out.
            if fields.pop("adjusting_saves_time", True) and fields["adjust_luck"] and not stages:
                settings = replace(settings, run=replace(settings.run, adjust_luck_from=0))
            candidates = tuple(Candidate(**each) for each in fields["candidates"])
            stages.append(Stage(**fields | {"kind": StageKind(fields["kind"]), "candidates": candidates}))
        return settings, stages
    except (AttributeError, LookupError, TypeError, ValueError):
        raise damaged(store.database.path, "its settings cannot be read") from None
