"""Rules of thumb, quick enough for rollouts. They look at no hidden card but the acting seat's own hand."""

import math
from collections.abc import Iterator
from enum import Enum
from typing import Final

from handfoot import ACTIONS, NATURALS, Action, Card, Kind, Meld, Round, Team

CANASTA: Final = 7
MOST_WILDS: Final = 3  # in one meld
HIDDEN_CARD_POINTS: Final = 14  # what a card that it cannot see is likely to cost its holder
LEAD_TO_GO_OUT: Final = -300  # playing on risks the cards in hand, so it goes out even a little behind
_MERIT_OF_CLOSING: Final = 16  # any other use of a wild has less

DRAW, TAKE, RED = map(Action, ("draw", "take", "red"))
_DISCARD: Final = [Action(f"discard {card}") for card in Card]
_TWO, _JOKER, _RED_THREE, _BLACK_THREE = (Card(card).number for card in "2XRB")
_LAYS: Final = {action: action.card for action in ACTIONS if action.card and action.kind in ("meld", "add")}
_WITH_WILD: Final = frozenset(action for action in _LAYS if action.wild)
_PAIRS: Final = frozenset(action for action in _WITH_WILD if action.kind is Kind.MELD)
_WITHOUT_WILD: Final = frozenset({*_LAYS, RED} - _WITH_WILD)


class Plan(Enum):
    """The usual way to lay cards, and the departures from it that the search tries."""

    USUAL = "plays as usual"
    GO_OUT = "goes out"
    STAY = "keeps its last cards"
    SPEND = "spends its wilds"
    SAVE = "saves its wilds"
    CLOSE = "closes canastas with wilds"
    HOLD = "keeps its pairs for the pile"


USUAL, GO_OUT, STAY, SPEND, SAVE, CLOSE, HOLD = Plan


def play_out(state: Round) -> int:
    """Finish the round with every seat playing as usual. Returns the number of turns."""
    turns = 0
    apply = state.apply
    while legal := state.legal:
        if legal[0] is DRAW:
            apply(TAKE if len(legal) == 2 and wants_pile(state) else DRAW)
            turns += 1
        if state.legal and state.legal[0].kind is not Kind.DISCARD and not lay(state, USUAL, []):
            continue
        if state.legal:
            apply(next(discards(state)))
    return turns


def wants_pile(state: Round) -> bool:
    pile = state.pile
    threes = pile.count(Card.RED_THREE) + pile.count(Card.BLACK_THREE)
    return len(pile) - 1.5 * threes >= (3 if state.has_back_hand[state.turn] else 1)


def lay(state: Round, plan: Plan, laid: list[Action]) -> bool:
    """Lay cards, and add the actions to `laid`. Returns whether a discard comes next.

    It does not when the hand has run out, which brings the back hand or ends the round.
    """
    seat = state.turn
    in_front = state.has_back_hand[seat]
    size = len(state.hand(seat))
    may_empty = None  # decided only if it comes to that, and then once
    empties = False
    while True:
        team, legal = state.teams[seat & 1], state.legal
        must_lay = legal[-1].kind is not Kind.DISCARD
        action = _natural_lay(state, team, plan is HOLD and not must_lay)
        if not action:
            held = state.hand(seat).counts
            wilds = held[_TWO] + held[_JOKER]
            pairs = min(held[:_TWO].count(2), wilds)
            if wilds and not empties and size - wilds - 2 * pairs <= 1:
                empties = may_empty = _wants_to_empty(state, plan) if may_empty is None else may_empty
            if wilds:
                action = _wild_lay(state, team, plan, wilds, pairs if empties else None, must_lay)
        if not action:
            if not must_lay:
                return True
            action = legal[0]
        cards = 3 if action.kind is Kind.MELD else 1
        if size - cards < 2 and not (in_front or must_lay):
            may_empty = _wants_to_empty(state, plan) if may_empty is None else may_empty
            if not may_empty:
                return True
        state.apply(action)
        laid.append(action)
        if not state.legal or (size == cards and in_front and not state.has_back_hand[seat]):
            return False
        size = size - cards if team.opened else len(state.hand(seat))  # a taken pile may have joined it


def _natural_lay(state: Round, team: Team, keeps_pairs: bool) -> Action | None:
    lays = filter(_WITHOUT_WILD.__contains__, state.legal)
    if not (keeps_pairs and team.opened):
        return next(lays, None)
    hand = state.hand(state.turn)
    for action in lays:
        if action is RED:
            return action
        rank = _LAYS[action]
        size = team.melds[rank].size if rank in team.melds else 0
        if size + 3 > CANASTA or size + hand[rank] >= CANASTA:
            return action
    return None


def _wild_lay(
    state: Round, team: Team, plan: Plan, wilds: int, pairs: int | None, must_lay: bool
) -> Action | None:
    """`pairs` is how many pairs need a wild if the hand is being emptied, and otherwise None."""
    is_last_turn = plan is SPEND or (plan is not SAVE and _is_last_turn(state))
    spends_all = must_lay or is_last_turn or pairs is not None
    if not (spends_all or plan is CLOSE):
        return _meld_of_scarce_pair(state, team) if team.opened and plan is not SAVE else None
    melds = team.melds
    in_a_hurry = is_last_turn or not state.has_back_hand[state.turn] or plan is CLOSE
    best, best_merit = None, -math.inf if spends_all or not team.opened else _MERIT_OF_CLOSING
    for action in filter(_WITH_WILD.__contains__, state.legal):
        rank = _LAYS[action]
        meld = melds.get(rank)
        is_joker = action.wild is Card.JOKER
        if not team.opened:  # the most points soonest, sparing clean melds
            merit = rank.points + 30.0 * is_joker - (22 if meld and meld.is_clean else 0)
        else:
            merit = _merit_of_wild(meld, wilds, pairs or 0, in_a_hurry) + 0.01 * is_joker
        if merit > best_merit:
            best, best_merit = action, merit
    return best


def _merit_of_wild(meld: Meld | None, wilds: int, pairs: int, in_a_hurry: bool) -> float:
    """Best is a meld that the spare wilds can close, then a pair or a dirty meld, then a small clean one."""
    if not meld:
        return 15 if pairs else 5
    if meld.size + min(wilds - pairs, MOST_WILDS - meld.wilds) < CANASTA:
        return meld.wilds + meld.size / 2 if meld.wilds else -meld.size
    if meld.is_clean and not in_a_hurry:  # so near seven, it is the likeliest to close clean
        return -10 - meld.size
    return _MERIT_OF_CLOSING + meld.size - 2 + (1.5 if meld.wilds else 0)


def _meld_of_scarce_pair(state: Round, team: Team) -> Action | None:
    """A pair that is unlikely to grow is worth a wild while someone still has a front hand to get rid of."""
    has_back_hand = state.has_back_hand
    if not any(has_back_hand[state.turn & 1 :: 2]):
        return None
    melds = [action for action in state.legal if action in _PAIRS]
    if not melds:
        return None
    on_table = _on_table(state)
    scarcest = max(melds, key=lambda action: on_table.count(_LAYS[action]))
    dirty = sum([not meld.is_clean for meld in team.melds.values()])
    return scarcest if dirty + has_back_hand[state.turn] < 0.4 * on_table.count(_LAYS[scarcest]) else None


def _on_table(state: Round) -> str:
    return _melded(state.teams[0]) + _melded(state.teams[1])


def _melded(team: Team) -> str:
    return "".join(map(str, (*team.canastas, *team.melds.values())))


def _is_last_turn(state: Round) -> bool:
    """The stock will not last another turn each, or an opponent is down to the last card."""
    players = state.rules.players
    if state.stock_size < 2 * players:
        return True
    for seat in range(~state.turn & 1, players, 2):
        if len(state.hand(seat)) == 1 and not state.has_back_hand[seat]:
            return True
    return False


def _wants_to_empty(state: Round, plan: Plan) -> bool:
    seat, has_back_hand = state.turn, state.has_back_hand
    if plan is STAY:
        return False
    if plan is GO_OUT or has_back_hand[seat] or not state.stock_size:
        return True
    us, them = state.teams[seat & 1], state.teams[~seat & 1]
    lead = us.score - them.score
    if state.round == state.rules.rounds - 1:
        lead += us.total - them.total
    for other, size in enumerate(state.hand_sizes):
        if other != seat:
            cost = HIDDEN_CARD_POINTS * (size + state.rules.hand_size * has_back_hand[other])
            lead += cost if (other ^ seat) & 1 else -cost
    return lead > LEAD_TO_GO_OUT


def discards(state: Round) -> Iterator[Action]:
    """The best first: threes, then lone cards that the next player is unlikely to take, and wilds last."""
    held = state.hand(state.turn).counts
    for number in (_RED_THREE, _BLACK_THREE):
        if held[number]:
            yield _DISCARD[number]
    ours, theirs = state.teams[state.turn & 1].melds, state.teams[~state.turn & 1].melds
    seen = _on_table(state) + "".join(state.pile)
    costs = []
    for rank, count in zip(NATURALS, held, strict=False):
        if count:
            meld = theirs.get(rank)
            safety = 20 if meld and meld.size + 3 > CANASTA else seen.count(rank)
            costs.append((25 * count + 20 * (rank in ours) - safety, rank.number))
    for _, number in sorted(costs):
        yield _DISCARD[number]
    for number in (_TWO, _JOKER):
        if held[number]:
            yield _DISCARD[number]
