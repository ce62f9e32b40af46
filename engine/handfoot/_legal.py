"""The legal actions. Every argument here is something that the acting seat can see."""

from typing import Final, NamedTuple

from ._actions import ACTIONS, DRAW, NO, RED, TAKE, YES, Action, Kind
from ._cards import CARD, POINTS, Card
from ._counts import (
    ALL_KINDS,
    AT_LEAST_1,
    AT_LEAST_2,
    AT_LEAST_3,
    BIT,
    NATURAL_KINDS,
    ONE,
    SIZE_SHIFT,
    WILD_KINDS,
    pack,
    spell,
)
from ._opening import points_within_reach
from ._rules import Rules
from ._team import CANASTA_SIZE, Team

ANSWERS: Final = (YES, NO)
ONLY_DRAW: Final = (DRAW,)
_DRAW_OR_TAKE: Final = (DRAW, TAKE)
_RED_BIT: Final = BIT["R"]


class Lay(NamedTuple):
    """The cards that a `meld` or an `add` moves from the hand to the table."""

    rank: Card
    cards: str
    counts: int
    naturals: int
    wilds: int
    points: int


def _lay(action: Action, rank: Card) -> Lay:
    wilds = 1 if action.wild else 0
    naturals = (3 if action.kind is Kind.MELD else 1) - wilds
    cards = rank * naturals + (action.wild or "")
    return Lay(rank, cards, pack(cards), naturals, wilds, sum(POINTS[card] for card in cards))


LAYS: Final = {a: _lay(a, a.card) for a in ACTIONS if a.card and a.kind in (Kind.MELD, Kind.ADD)}


class _ByMask(dict[int, tuple[Action, ...]]):
    """The actions of one kind whose cards are all in a mask. Each entry is made when first asked for."""

    def __init__(self, kind: Kind, *, wild: bool = False) -> None:
        self._needs = [
            (action, BIT[action.card] | (BIT[action.wild] if action.wild else 0))
            for action in ACTIONS
            if action.kind is kind and action.card and bool(action.wild) == wild
        ]

    def __missing__(self, mask: int) -> tuple[Action, ...]:
        actions = self[mask] = tuple([action for action, needs in self._needs if mask & needs == needs])
        return actions


_MELDS, _WILD_MELDS = _ByMask(Kind.MELD), _ByMask(Kind.MELD, wild=True)
_ADDS, _WILD_ADDS = _ByMask(Kind.ADD), _ByMask(Kind.ADD, wild=True)
_ASKS, _DISCARDS = _ByMask(Kind.ASK), _ByMask(Kind.DISCARD)


def may_go_out(team: Team, rules: Rules) -> bool:
    return team.clean >= rules.out_clean and team.dirty >= rules.out_dirty


def before_drawing(hand: int, team: Team, pile: str, on_back_hand: bool, rules: Rules) -> tuple[Action, ...]:
    if not pile or not (hand + AT_LEAST_2) & NATURAL_KINDS & BIT[pile[-1]]:
        return ONLY_DRAW
    rank = CARD[pile[-1]]
    meld = team._melds.get(rank)
    if meld and meld.size + 3 > CANASTA_SIZE:
        return ONLY_DRAW
    hand -= 2 * ONE[rank]
    if not team.opened:
        if team.points + 3 * rank.points + points_within_reach(hand, team, rank, 3) < team.threshold:
            return ONLY_DRAW
    elif on_back_hand and not _turn_can_end(
        hand + pack(pile[:-1]), team._with_cards(rank, rank * 3), 0, rules
    ):
        return ONLY_DRAW
    return _DRAW_OR_TAKE


def after_drawing(
    hand: int, team: Team, asked: int, refused: int, on_back_hand: bool, rules: Rules
) -> tuple[Action, ...]:
    """`asked` and `refused` are masks of the ranks asked about in this turn, and of those answered `no`."""
    held = (hand + AT_LEAST_1) & ALL_KINDS
    free = NATURAL_KINDS ^ team._open
    fits = held & team._open
    if wilds := held & WILD_KINDS:
        lays = (
            _MELDS[(hand + AT_LEAST_3) & free]
            + _WILD_MELDS[(hand + AT_LEAST_2) & free | wilds]
            + _ADDS[fits ^ fits & refused]
            + _WILD_ADDS[team._room ^ team._room & refused | wilds]
        )
        fits |= team._room
    else:
        lays = _MELDS[(hand + AT_LEAST_3) & free] + _ADDS[fits ^ fits & refused]

    if not team.opened:
        lays = _that_can_open(lays, hand, team)
        return lays if team.points else lays + _DISCARDS[held]

    if held & _RED_BIT and team.clean > team.red_threes:
        lays += (RED,)
    # No action lays more than three cards, so five or more always leave two.
    if on_back_hand and hand >> SIZE_SHIFT < 5 and not may_go_out(team, rules):
        lays = tuple(a for a in lays if _turn_can_end(*after_laying(a, hand, team), refused, rules))
        if hand >> SIZE_SHIFT == 1:
            return lays
    if (sevenths := fits & team._sixes) and rules.players == 4 and hand >> SIZE_SHIFT >= 2:
        lays += _ASKS[sevenths & ~asked]
    return lays + _DISCARDS[held]


def after_laying(action: Action, hand: int, team: Team) -> tuple[int, Team]:
    if action is RED:
        return hand - ONE["R"], team._with_red_three()
    lay = LAYS[action]
    return hand - lay.counts, team._with_cards(lay.rank, lay.cards)


def _that_can_open(lays: tuple[Action, ...], hand: int, team: Team) -> tuple[Action, ...]:
    short = team.threshold - team.points
    if not lays or (not team.points and points_within_reach(hand, team) < short):
        return ()
    kept = []
    for action in lays:
        rank, _, counts, naturals, wilds, points = LAYS[action]
        if (
            points >= short
            or points + points_within_reach(hand - counts, team, rank, naturals, wilds) >= short
        ):
            kept.append(action)
    return tuple(kept)


def _turn_can_end(hand: int, team: Team, refused: int, rules: Rules) -> bool:
    """For a player on the back hand, who must keep a card unless the team may go out."""
    size = hand >> SIZE_SHIFT
    if size >= 2 or may_go_out(team, rules):
        return True
    if size == 0:
        return False
    last = CARD[spell(hand)]
    return any(
        may_go_out(team._with_cards(rank, last), rules)
        for rank, meld in team._melds.items()
        if (last is rank or (last.is_wild and meld.takes_wild)) and not refused & BIT[rank]
    )
