"""This module defines the game record and its JSON form."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Final, TypeVar, cast

from ._actions import Action, IllegalActionError
from ._round import Round
from ._rules import Rules

FORMAT: Final = 1
_LARGEST: Final = 2**63 - 1

_T = TypeVar("_T")
_TYPE_NAMES: Final = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    bool: "true or false",
}


class RecordError(ValueError):
    """This is raised for a record that is malformed or breaks the rules. The message says where."""


class Reason(StrEnum):
    ILLEGAL = "illegal"
    TIMEOUT = "timeout"
    CRASH = "crash"
    PROTOCOL = "protocol"


@dataclass(frozen=True, slots=True)
class Forfeit:
    seat: int
    reason: Reason
    detail: str = ""


@dataclass(frozen=True, slots=True)
class RoundRecord:
    deck: str
    actions: tuple[Action, ...]
    scores: tuple[int, int] | None = None
    """By team. None if the round was not finished."""
    legal: tuple[tuple[Action, ...], ...] | None = None
    """The legal actions before each action, if the record that was read listed them."""


def winning_team(totals: tuple[int, int], forfeit: Forfeit | None) -> int | None:
    if forfeit:
        return 1 - forfeit.seat % 2
    return None if totals[0] == totals[1] else int(totals[1] > totals[0])


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A record holds all that happened in one game.

    Only a record from a run has the fields from `game` on.
    """

    rules: Rules
    rounds: tuple[RoundRecord, ...]
    totals: tuple[int, int]
    forfeit: Forfeit | None = None
    seats: tuple[str, ...] | None = None
    game: int | None = None
    pairing: str | None = None
    deal: int | None = None
    swapped: bool | None = None
    hashes: tuple[str, ...] | None = None
    """The content hash of the bot in each seat."""
    deck_key: str | None = None
    """Takes the place of `pairing` in deriving the decks, in a run whose pairings play the same deals."""

    @property
    def is_finished(self) -> bool:
        """Return whether the game has a result. The record of a game in progress has none."""
        return bool(self.forfeit) or not self.rounds or self.rounds[-1].scores is not None

    @property
    def winner(self) -> int | None:
        """Return the winning team, or None for a draw or an unfinished game."""
        return winning_team(self.totals, self.forfeit) if self.is_finished else None

    def to_json(self, *, legal: bool = False) -> dict[str, Any]:
        """Return the record as JSON data.

        With `legal`, each round lists the legal actions before each action.
        """
        forfeit = self.forfeit
        fields = {
            "format": FORMAT,
            "game": self.game,
            "pairing": self.pairing,
            "deck_key": self.deck_key,
            "deal": self.deal,
            "swapped": self.swapped,
            "rules": self.rules.to_json(),
            "seats": self.seats and list(self.seats),
            "hashes": self.hashes and list(self.hashes),
            "rounds": [self._round_to_json(number, legal) for number in range(len(self.rounds))],
            "totals": list(self.totals),
            "forfeit": forfeit
            and {"seat": forfeit.seat, "reason": str(forfeit.reason), "detail": forfeit.detail},
        }
        return {key: value for key, value in fields.items() if value is not None}

    def _round_to_json(self, number: int, legal: bool) -> dict[str, Any]:
        played = self.rounds[number]
        fields: dict[str, Any] = {"deck": played.deck, "actions": list(map(str, played.actions))}
        if played.scores is not None:
            fields["scores"] = list(played.scores)
        if legal:
            earlier = [before.scores or (0, 0) for before in self.rounds[:number]]
            totals = (sum(scores[0] for scores in earlier), sum(scores[1] for scores in earlier))
            state = Round(self.rules, played.deck, round=number, totals=totals)
            fields["legal"] = []
            for action in played.actions:
                fields["legal"].append(sorted(map(str, state.legal)))
                state.apply(action)
        return fields

    @classmethod
    def from_json(cls, data: object) -> Record:
        """Read a record from JSON data. This checks only its shape; `verify` checks the play."""
        fields = _read_object(data, "a record")
        if (version := _typed(fields.get("format"), int, "format")) != FORMAT:
            raise RecordError(
                f"format {version} is not known to this version of handfoot, which reads {FORMAT}"
            )
        settings = _typed(fields.get("rules", {}), dict, "rules")
        try:
            rules = Rules.from_json(settings)
        except ValueError as error:
            raise RecordError(f"rules: {error}") from None
        rounds = _typed(fields.get("rounds"), list, "rounds")
        return cls(
            rules=rules,
            rounds=tuple(_read_round(played, f"round {number}") for number, played in enumerate(rounds)),
            totals=_read_pair(fields.get("totals"), "totals"),
            forfeit=_read_forfeit(fields.get("forfeit"), rules),
            seats=_read_by_seat(fields, "seats", rules),
            game=_optional(fields, "game", int),
            pairing=_optional(fields, "pairing", str),
            deck_key=_optional(fields, "deck_key", str),
            deal=_optional(fields, "deal", int),
            swapped=_optional(fields, "swapped", bool),
            hashes=_read_by_seat(fields, "hashes", rules),
        )


def _typed(value: object, kind: type[_T], what: str) -> _T:
    """Return the value if it has this JSON type, and otherwise raise `RecordError`."""
    if type(value) is not kind:
        raise RecordError(f"{what} is missing" if value is None else f"{what} must be {_TYPE_NAMES[kind]}")
    if isinstance(value, int) and abs(value) > _LARGEST:
        raise RecordError(f"{what} must fit in 64 bits")
    if isinstance(value, str) and not value.isascii():
        # JSON can spell half of a surrogate pair, which could be neither printed nor stored.
        return cast(_T, value.encode(errors="replace").decode())
    return value


def _read_object(value: object, what: str) -> dict[str, object]:
    """Read a JSON object, accepting keys in any letter case.

    If a key such as "Rules" were ignored, the game would be replayed under the wrong rules.
    """
    fields = _typed(value, dict, what)
    return {key.strip().lower(): item for key, item in fields.items() if isinstance(key, str)} | fields


def _optional(fields: dict[str, object], key: str, kind: type[_T]) -> _T | None:
    return None if fields.get(key) is None else _typed(fields[key], kind, key)


def _read_strings(value: object, what: str) -> tuple[str, ...]:
    return tuple(_typed(item, str, f"each of {what}") for item in _typed(value, list, what))


def _read_pair(value: object, what: str) -> tuple[int, int]:
    pair = _typed(value, list, what)
    if len(pair) != 2:
        raise RecordError(f"{what} must have one number for each of the two teams")
    return _typed(pair[0], int, f"each of {what}"), _typed(pair[1], int, f"each of {what}")


def _read_by_seat(fields: dict[str, object], key: str, rules: Rules) -> tuple[str, ...] | None:
    if fields.get(key) is None:
        return None
    names = _read_strings(fields[key], key)
    if len(names) != rules.players:
        raise RecordError(f"{key} must have one entry for each of the {rules.players} seats")
    return names


def _read_round(value: object, where: str) -> RoundRecord:
    fields = _read_object(value, where)
    actions = []
    for number, text in enumerate(_typed(fields.get("actions"), list, f"{where}: actions")):
        try:
            actions.append(Action(text))
        except IllegalActionError as error:
            raise RecordError(f"{where}, action {number}: {error}") from None
    scores, legal = fields.get("scores"), fields.get("legal")
    if legal is not None:
        lists = enumerate(_typed(legal, list, f"{where}: legal"))
        legal = tuple(_read_legal(listed, f"{where}, action {number}: legal") for number, listed in lists)
    return RoundRecord(
        deck="".join(_typed(fields.get("deck"), str, f"{where}: deck").upper().split()),
        actions=tuple(actions),
        scores=None if scores is None else _read_pair(scores, f"{where}: scores"),
        legal=legal,
    )


def _read_legal(value: object, what: str) -> tuple[Action, ...]:
    try:
        return tuple(map(Action, _typed(value, list, what)))
    except IllegalActionError as error:
        raise RecordError(f"{what}: {error}") from None


def _read_forfeit(value: object, rules: Rules) -> Forfeit | None:
    if value is None:
        return None
    fields = _read_object(value, "forfeit")
    seat = _typed(fields.get("seat"), int, "forfeit: seat")
    if not 0 <= seat < rules.players:
        raise RecordError(f"forfeit: seat must be from 0 to {rules.players - 1}")
    reason = _typed(fields.get("reason"), str, "forfeit: reason").strip().lower()
    if reason not in tuple(Reason):
        raise RecordError(f"forfeit: reason must be one of {', '.join(Reason)}")
    return Forfeit(seat, Reason(reason), _optional(fields, "detail", str) or "")
