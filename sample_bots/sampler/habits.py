"""Rules of thumb, quick enough for rollouts. They look at no hidden card but the acting seat's own hand."""

import math
from collections.abc import Iterator
from enum import Enum
from typing import Final

from handfoot import ACTIONS, NATURALS, Action, Card, Kind, Meld, Round, Rules, Team

CANASTA: Final = 7
MOST_WILDS: Final = {"fewer": 3, "half": 2}  # in one canasta, by the setting `wilds`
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
    effect = state.effect(TAKE)
    taken, meld = effect.taken, effect.meld
    clean, dirty = _missing_canastas(state, state.turn)
    if meld and meld.size == CANASTA and (clean if meld.is_clean else dirty):
        return True
    threes = taken.count(Card.RED_THREE) + taken.count(Card.BLACK_THREE)
    return len(taken) - 1.5 * threes >= (3 if state.has_back_hand[state.turn] else 1)


def _missing_canastas(state: Round, seat: int) -> tuple[int, int]:
    """How many more clean canastas, and how many more dirty ones, the seat's team needs to go out."""
    team = state.teams[seat & 1]
    return max(state.rules.out_clean - team.clean, 0), max(state.rules.out_dirty - team.dirty, 0)


def lay(state: Round, plan: Plan, laid: list[Action]) -> bool:
    """Lay cards, and add the actions to `laid`. Returns whether a discard comes next.

    It does not when the hand has run out, which brings the back hand or ends the round,
    or when a red three has been replaced.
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
            has_few_left = wilds and not empties and size - wilds - 2 * pairs <= 1
            if has_few_left and (in_front or _can_go_out(state, seat)):
                empties = may_empty = _wants_to_empty(state, plan) if may_empty is None else may_empty
            if wilds:
                action = _wild_lay(state, team, plan, wilds, pairs if empties else None, must_lay)
        if not action:
            if not must_lay:
                return True
            action = legal[0]
        if action is RED and state.rules.red_threes == "lay":
            state.apply(action)
            laid.append(action)
            return False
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
    kept_clean: list[Card] = []
    clean, dirty = _missing_canastas(state, state.turn)
    if clean:
        by_size = sorted(team.melds.values(), key=lambda meld: -meld.size)
        kept_clean = [meld.rank for meld in by_size if meld.is_clean][:clean]
    if dirty and plan is not SAVE and (closing := _wild_toward_canasta(state, team, wilds, kept_clean)):
        return closing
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
            merit = _merit_of_wild(meld, wilds, pairs or 0, in_a_hurry, state.rules) + 0.01 * is_joker
        if rank in kept_clean and not is_last_turn:
            if not must_lay:
                continue
            merit -= 100
        if merit > best_merit:
            best, best_merit = action, merit
    return best


def _wild_toward_canasta(state: Round, team: Team, wilds: int, kept_clean: list[Card]) -> Action | None:
    """A wild for the largest meld that the wilds in hand can close."""
    best, best_size = None, 0
    for action in filter(_WITH_WILD.__contains__, state.legal):
        meld = team.melds.get(_LAYS[action])
        if (
            meld
            and meld.size >= best_size
            and meld.rank not in kept_clean
            and _can_close(meld, wilds, state.rules)
        ):
            best, best_size = action, meld.size
    return best


def _can_close(meld: Meld, wilds: int, rules: Rules) -> bool:
    return meld.size + min(wilds, MOST_WILDS[rules.wilds] - meld.wilds) >= CANASTA


def _merit_of_wild(meld: Meld | None, wilds: int, pairs: int, in_a_hurry: bool, rules: Rules) -> float:
    """Best is a meld that the spare wilds can close, then a pair or a dirty meld, then a small clean one."""
    if not meld:
        return 15 if pairs else 5
    if not _can_close(meld, wilds - pairs, rules):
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
    """The stock will not last another turn each, or an opponent may go out with its last card."""
    players = state.rules.players
    if state.stock_size < 2 * players:
        return True
    for seat in range(~state.turn & 1, players, 2):
        if len(state.hand(seat)) == 1 and _can_go_out(state, seat):
            return True
    return False


def _can_go_out(state: Round, seat: int) -> bool:
    return not (state.has_back_hand[seat] or any(_missing_canastas(state, seat)))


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
    red_costs_more = state.rules.red_three_points >= state.rules.black_three_points
    for number in (_RED_THREE, _BLACK_THREE) if red_costs_more else (_BLACK_THREE, _RED_THREE):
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
