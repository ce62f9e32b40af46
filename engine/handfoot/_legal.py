"""This module lists the legal actions. Every argument here is something that the acting seat can see."""

from itertools import combinations
from typing import Final

from ._actions import ACTIONS, DRAW, LAYS, NO, RED, TAKE, YES, Action, Kind
from ._cards import CARD, NATURALS
from ._counts import (
    ALL_KINDS,
    AT_LEAST_1,
    AT_LEAST_2,
    AT_LEAST_3,
    BIT,
    FOLD,
    NATURAL_KINDS,
    ONE,
    SHIFT,
    SIZE_SHIFT,
    by_ranks,
    pack,
    spell,
)
from ._opening import lays_that_can_open
from ._rules import Rules
from ._team import CANASTA_SIZE, Team

ANSWERS: Final = (YES, NO)
ONLY_DRAW: Final = (DRAW,)
ONLY_RED: Final = (RED,)
FORCED: Final = (ONLY_DRAW, ONLY_RED)
"""The lists of legal actions about which a seat is not asked."""
_DRAW_OR_TAKE: Final = (DRAW, TAKE)
_FIVE_CARDS: Final = 5 << SIZE_SHIFT
_PAST_NATURALS: Final = SHIFT["2"] + 7  # what is left of a mask is then a small number, and so quicker
_TWO, _JOKER, _RED_THREE = (BIT[card] >> _PAST_NATURALS for card in "2XR")
_WILD: Final = _TWO | _JOKER
PAIR_OF: Final = {card: 0xFE << shift if CARD[card].is_natural else 0 for card, shift in SHIFT.items()}
"""`hand & PAIR_OF[card]` is not 0 if the card is a natural and the hand holds two or more."""


def _by_ranks(kind: Kind, wild: str | None = None) -> list[tuple[Action, ...]]:
    """Return a table with the actions of one kind for each mask of ranks, at `mask % FOLD`."""
    return by_ranks([a for a in ACTIONS if a.kind is kind and a.wild == wild and a.card in NATURALS])


_MELDS, _MELDS_WITH_TWO, _MELDS_WITH_JOKER = (_by_ranks(Kind.MELD, wild) for wild in (None, "2", "X"))
_ADDS, _ADDS_OF_TWO, _ADDS_OF_JOKER = (_by_ranks(Kind.ADD, wild) for wild in (None, "2", "X"))
_ASKS, _DISCARDS = _by_ranks(Kind.ASK), _by_ranks(Kind.DISCARD)
_OTHER_DISCARDS: Final = {
    sum(BIT[card] for card in cards) >> _PAST_NATURALS: tuple(Action(f"discard {card}") for card in cards)
    for size in range(5)
    for cards in combinations("2XRB", size)
}


def may_go_out(team: Team, rules: Rules) -> bool:
    """Return whether the team has the canastas that the rules require for going out."""
    return team.clean >= rules.out_clean and team.dirty >= rules.out_dirty


def may_ask(rules: Rules) -> bool:
    """Return whether the action `ask` exists under these rules."""
    return rules.asking and rules.players == 4


def may_follow(action: Action, rules: Rules) -> bool:
    """Return whether one answer may go on after this action, provided that the hand is not emptied."""
    return action in LAYS or action is TAKE or (action is RED and rules.red_threes != "lay")


def before_drawing(hand: int, team: Team, pile: str, on_back_hand: bool, rules: Rules) -> tuple[Action, ...]:
    """Return the legal actions at the start of a turn."""
    if not pile or not hand & PAIR_OF[pile[-1]]:
        return ONLY_DRAW
    rank = CARD[pile[-1]]
    meld = team._melds.get(rank)
    if meld and meld.size + 3 > CANASTA_SIZE:
        return ONLY_DRAW
    if not team.opened:
        # For the opening, taking is the same as holding the top card and melding three.
        if not lays_that_can_open(_MELDS[BIT[rank] % FOLD], hand + ONE[rank], team):
            return ONLY_DRAW
    elif on_back_hand and (rules.final_discard or not may_go_out(team, rules)):
        rest = hand - 2 * ONE[rank] + pack(pile[-rules.take_cards : -1])
        if not _turn_can_end(rest, team._with_cards(rank, rank * 3), 0, rules):
            return ONLY_DRAW
    return _DRAW_OR_TAKE


def after_drawing(
    hand: int, team: Team, asked: int, refused: int, on_back_hand: bool, stock: str, rules: Rules
) -> tuple[Action, ...]:
    """Return the legal actions after the seat has drawn or taken the pile.

    `asked` and `refused` are masks of the ranks asked about in this turn, and of those answered `no`.
    Of the stock, it matters only whether it is empty.
    """
    held = (hand + AT_LEAST_1) & ALL_KINDS
    others = held >> _PAST_NATURALS
    if rules.red_threes == "lay" and others & _RED_THREE and stock:
        return ONLY_RED
    discards = _DISCARDS[(held & NATURAL_KINDS) % FOLD] + _OTHER_DISCARDS[others]
    free = NATURAL_KINDS ^ team._open
    fits = held & team._open
    lays = _MELDS[triples % FOLD] if (triples := (hand + AT_LEAST_3) & free) else ()
    adds = _ADDS[(fits & ~refused if refused else fits) % FOLD] if fits else ()
    if others & _WILD:
        fits |= team._room
        pairs = ((hand + AT_LEAST_2) & free) % FOLD
        room = (team._room & ~refused if refused else team._room) % FOLD
        if others & _TWO:
            lays += _MELDS_WITH_TWO[pairs]
            adds += _ADDS_OF_TWO[room]
        if others & _JOKER:
            lays += _MELDS_WITH_JOKER[pairs]
            adds += _ADDS_OF_JOKER[room]
    lays += adds

    if not team.opened:
        lays = lays and lays_that_can_open(lays, hand, team)
        return lays if team.points else lays + discards

    if others & _RED_THREE and team.clean > team.red_threes and rules.red_threes == "place":
        lays += (RED,)
    # No action lays more than three cards, so five or more always leave two.
    if on_back_hand and hand < _FIVE_CARDS and (rules.final_discard or not may_go_out(team, rules)):
        lays = tuple(a for a in lays if _turn_can_end(*after_laying(a, hand, team), refused, rules))
        if hand >> SIZE_SHIFT == 1 and not may_go_out(team, rules):
            return lays
    if fits and (sevenths := fits & team._sixes) and may_ask(rules) and hand >> SIZE_SHIFT >= 2:
        lays += _ASKS[(sevenths & ~asked) % FOLD]
    return lays + discards


def after_laying(action: Action, hand: int, team: Team) -> tuple[int, Team]:
    """Return the hand and the team after a `meld`, an `add` or a `red`."""
    if action is RED:
        return hand - ONE["R"], team._with_red_three()
    lay = LAYS[action]
    return hand - lay.counts, team._with_cards(lay.rank, lay.cards)


def _turn_can_end(hand: int, team: Team, refused: int, rules: Rules) -> bool:
    """Return whether a player on the back hand can still end the turn legally.

    That player must keep a card unless the team may go out. With `final_discard`, they must also keep
    one to discard.
    """
    size = hand >> SIZE_SHIFT
    if rules.final_discard:
        return size >= 2 or (size == 1 and may_go_out(team, rules))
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
