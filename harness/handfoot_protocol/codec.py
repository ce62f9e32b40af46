"""Convert between the messages of bot.proto and the engine's types.

The referee's outgoing messages are in `encoder`, which a bot has no need to import.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Final

from handfoot import (
    ACTIONS,
    Action,
    BackHandPickedUp,
    Card,
    Event,
    Forfeit,
    GameResult,
    Meld,
    Phase,
    Played,
    Reason,
    RoundEnded,
    RoundStarted,
    Rules,
    Team,
    View,
)
from handfoot.internal import CANASTA_SIZE, SETTINGS, Answer
from handfoot_protocol.raw_pb2 import RawTeam, RawView
from handfoot_protocol.v1 import bot_pb2 as pb

PROTOCOL_REVISION: Final = 2
RULES_REVISION: Final = 2
PLAY_METHOD: Final = "/handfoot.v1.RefereeService/Play"
NOTE_LIMIT: Final = 200
_MAX_ACTIONS: Final = 1000  # more than there are cards to lay, so the rest of an answer need not be read
_MAX_FOLLOW_UPS: Final = 100

CARD_NUMBER: Final = {card: pb.Card.Value(f"CARD_{card.name}") for card in Card}
PHASE_NUMBER: Final = {phase: pb.Phase.Value(f"PHASE_{phase.name}") for phase in Phase if phase != "over"}
REASON_NUMBER: Final = {reason: pb.Reason.Value(f"REASON_{reason.name}") for reason in Reason}
ACTION_MESSAGE: Final = {
    action: pb.Action(
        kind=pb.ActionKind.Value(f"ACTION_KIND_{action.kind.name}"),
        card=CARD_NUMBER[action.card] if action.card else pb.CARD_UNSPECIFIED,
        wild=CARD_NUMBER[action.wild] if action.wild else pb.CARD_UNSPECIFIED,
    )
    for action in ACTIONS
}

_ENUM_SETTINGS: Final[dict[str, Any]] = {"red_threes": pb.RedThrees, "wilds": pb.Wilds}

CARD_BY_NUMBER: Final[dict[int, Card]] = {number: card for card, number in CARD_NUMBER.items()}
_LETTERS: Final = bytes.maketrans(bytes(CARD_BY_NUMBER), "".join(CARD_BY_NUMBER.values()).encode())
PHASE_BY_NUMBER: Final = {number: phase for phase, number in PHASE_NUMBER.items()}
REASON_BY_NUMBER: Final = {number: reason for reason, number in REASON_NUMBER.items()}
_ACTION: Final = {(made.kind, made.card, made.wild): action for action, made in ACTION_MESSAGE.items()}


def read_action(action: pb.Action) -> Action | None:
    """Return the action, or None if the fields make none of the 97 actions."""
    return _ACTION.get((action.kind, action.card, action.wild))


def read_answer(answer: pb.Answer) -> Answer:
    """Read an answer's actions, up to the first message that is no action."""
    actions: list[Action] = []
    note = answer.note[:NOTE_LIMIT]
    for written in answer.actions[: _MAX_ACTIONS + 1]:
        action = _ACTION.get((written.kind, written.card, written.wild))
        if action is None:
            # With no kind, the note says what went wrong: see `write_answers`.
            why = (not written.kind and " ".join(note.split())) or _describe_non_action(written)
            return Answer(actions, not_an_action=why)
        actions.append(action)
    if not (patterns := answer.follow_ups[:_MAX_FOLLOW_UPS]):
        return Answer(actions, note, "", [])
    answer.DiscardUnknownFields()  # or they would make the cache's keys large
    return Answer(actions, note, "", [_matching(pattern.SerializeToString()) for pattern in patterns])


@lru_cache(maxsize=1024)
def _matching(pattern: bytes) -> frozenset[Action]:
    """Return the actions that match a serialized pattern."""
    fields = pb.ActionPattern.FromString(pattern).ListFields()
    return frozenset(
        action
        for values, action in _ACTION.items()
        if all(values[field.number - 1] == value for field, value in fields)
    )


def _describe_non_action(written: pb.Action) -> str:
    fields = ", ".join(str(written).splitlines()[:3])[:NOTE_LIMIT]
    return f"{{{fields}}} is none of the 97 actions: pick one from the question's legal list"


def write_rules(rules: Rules) -> pb.Rules:
    settings = {key: getattr(rules, key) for key in SETTINGS}
    for key in _ENUM_SETTINGS:
        settings[key] = f"{key}_{settings[key]}".upper()
    return pb.Rules(**settings)


def read_rules(rules: pb.Rules) -> Rules:
    """Read the rules. A setting that an older referee does not send keeps its value in `partners`."""
    return _rules(rules.SerializeToString())


@lru_cache(maxsize=16)
def _rules(data: bytes) -> Rules:
    settings: dict[str, Any] = {field.name: value for field, value in pb.Rules.FromString(data).ListFields()}
    for key, enum in _ENUM_SETTINGS.items():
        if key in settings:
            settings[key] = enum.Name(settings[key]).lower().removeprefix(f"{key}_")
    settings["thresholds"] = tuple(settings.get("thresholds", ()))
    settings.setdefault("out_bonus", 0)  # a zero is not sent, and this is not its default in `Rules`
    return Rules(**settings)


def write_team(team: Team) -> pb.Team:
    return pb.Team(
        melds=map(write_meld, team.melds.values()),
        canastas=map(write_meld, team.canastas),
        red_threes=team.red_threes,
        total=team.total,
        threshold=team.threshold,
        points=team.points,
        opened=team.opened,
    )


def write_meld(meld: Meld) -> pb.Meld:
    return pb.Meld(rank=CARD_NUMBER[meld.rank], naturals=meld.naturals, twos=meld.twos, jokers=meld.jokers)


def read_team(team: pb.Team) -> Team:
    return _team(team.SerializeToString())


def read_view(written: pb.View, rules: Rules) -> View:
    view = RawView.FromString(written.SerializeToString())
    first, second = view.teams
    return View(
        rules=rules,
        seat=view.seat,
        round=view.round,
        phase=PHASE_BY_NUMBER[written.phase],
        turn=view.turn,
        hand=_letters(view.hand),
        teams=(_team(first), _team(second)),
        pile=_letters(view.pile),
        stock_size=view.stock_size,
        hand_sizes=view.hand_sizes[:],
        has_back_hand=view.has_back_hand[:],
        due=_letters(view.due),
        asked=_letters(view.asked),
        refused=_letters(view.refused),
        question=CARD_BY_NUMBER.get(view.question),
    )


def _letters(cards: bytes) -> str:
    return cards.translate(_LETTERS).decode() if cards else ""


def read_cards(cards: Iterable[int]) -> tuple[Card, ...]:
    return tuple(map(CARD_BY_NUMBER.__getitem__, cards))


@lru_cache(maxsize=512)
def _team(data: bytes) -> Team:
    team = RawTeam.FromString(data)
    melds = map(_meld, team.canastas[:] + team.melds[:])
    read = Team(melds, red_threes=team.red_threes, total=team.total, threshold=team.threshold)
    read.opened = team.opened
    return read


@lru_cache(maxsize=4096)
def _meld(data: bytes) -> Meld:
    meld = pb.Meld.FromString(data)
    if meld.naturals + meld.twos + meld.jokers > CANASTA_SIZE:  # checked first, as the counts may be huge
        raise ValueError("a meld has at most seven cards")
    return Meld(CARD_BY_NUMBER[meld.rank] * meld.naturals + "2" * meld.twos + "X" * meld.jokers)


def read_event(event: pb.Event) -> Event | None:
    """Return the event, or None if it is of a kind from a later revision."""
    match event.WhichOneof("kind"):
        case "played":
            action = read_action(event.played.action)
            return Played(event.played.seat, action, read_cards(event.played.cards)) if action else None
        case "round_started":
            return RoundStarted(event.round_started.round, read_cards(event.round_started.hand))
        case "back_hand_picked_up":
            return BackHandPickedUp(
                event.back_hand_picked_up.seat, read_cards(event.back_hand_picked_up.cards)
            )
        case "round_ended":
            ended = event.round_ended
            went_out = ended.went_out if ended.HasField("went_out") else None
            return RoundEnded(ended.round, (ended.scores[0], ended.scores[1]), went_out)
    return None


def read_result(end: pb.GameEnd) -> GameResult:
    forfeit = None
    if end.HasField("forfeit"):
        forfeit = Forfeit(end.forfeit.seat, REASON_BY_NUMBER[end.forfeit.reason], end.forfeit.detail)
    return GameResult((end.totals[0], end.totals[1]), end.winner if end.HasField("winner") else None, forfeit)


def write_answers(request_id: int, game_ids: Sequence[int], answers: Sequence[Answer]) -> bytes:
    """Serialize a bot's reply, with an answer for each game."""
    message = pb.PlayRequest(request_id=request_id)
    add = message.answers.answers.add
    for game_id, answer in zip(game_ids, answers, strict=True):
        written = add(game_id=game_id)
        written.actions.extend([ACTION_MESSAGE[action] for action in answer.actions])
        if answer.not_an_action:
            written.actions.add()  # no kind: the referee calls it illegal, and quotes the note
        if note := answer.not_an_action or answer.note:
            written.note = note[:NOTE_LIMIT].encode(errors="replace").decode()
    return message.SerializeToString()
