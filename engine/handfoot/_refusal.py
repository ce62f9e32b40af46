"""This module explains in plain words which rule an illegal action breaks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._actions import RED, Action, IllegalActionError, Kind
from ._cards import Card, Cards
from ._legal import ONLY_RED, after_laying, may_go_out
from ._phase import Phase
from ._team import CANASTA_SIZE, Team

if TYPE_CHECKING:
    from ._state import State


def refusal(state: State, action: Action) -> IllegalActionError:
    """Return the error to raise for an action that is illegal in this state."""
    return IllegalActionError(f"'{action}' is not allowed: {broken_rule(state, action)}")


def out_of_place(state: State, action: Action) -> str | None:
    """Return why this is not the moment for an action of this kind, or None if it is."""
    starts_turn = action.kind in (Kind.DRAW, Kind.TAKE)
    if state.phase is Phase.OVER:
        return "the round is over"
    if not state.legal:
        return f"it is for seat {state.to_act} to act"
    if action.kind in (Kind.ASK, Kind.YES, Kind.NO) and not state.rules.asking:
        return "these rules have no asking"
    if state.question:
        return f"the partner has asked about the {plural(state.question)}, and the answer is yes or no"
    if action.kind in (Kind.YES, Kind.NO):
        return "the partner has not asked anything"
    if state.phase is Phase.DRAW and not starts_turn:
        return "a turn starts with drawing or taking the pile"
    if state.phase is Phase.PLAY and starts_turn:
        return "a player draws or takes the pile only once, at the start of a turn"
    if state.legal == ONLY_RED and action is not RED:
        return "a red three must be laid and replaced first"
    return None


def broken_rule(state: State, action: Action) -> str:
    """Return the rule that an illegal action breaks."""
    if rule := out_of_place(state, action):
        return rule
    hand, team = Cards._of(state._hands[state.turn]), state._teams[state.turn % 2]
    if action.kind is Kind.TAKE:
        rule = _against_taking(state, hand, team)
    elif action.card is None:
        rule = _against_red_three(state, hand, team)
    elif action.kind is Kind.DISCARD:
        rule = _against_discarding(action.card, hand, team)
    elif action.kind is Kind.ASK:
        rule = _against_asking(state, action.card, hand, team)
    else:
        rule = _against_laying(state, action, action.card, hand, team)
    return rule or _dead_end(state, action, team)


def missing(hand: Cards, card: Card, needed: int) -> str | None:
    if hand[card] >= needed:
        return None
    if needed == 1:
        return f"there is no {card_name(card)} in the hand"
    return f"it needs {needed} {plural(card)}, and the hand has {hand[card] or 'none'}"


def plural(card: Card) -> str:
    return "sixes" if card is Card.SIX else f"{card_name(card)}s"


def card_name(card: Card) -> str:
    return card.name.lower().replace("_", " ")


def _against_taking(state: State, hand: Cards, team: Team) -> str | None:
    if not state.pile:
        return "the pile is empty"
    top = state.pile[-1]
    if not top.is_natural:
        return f"the pile can be taken only with a natural on top, not a {card_name(top)}"
    if hand[top] >= 2 and top in team.melds and team.melds[top].size + 3 > CANASTA_SIZE:
        return f"the open meld of {plural(top)} has more than four cards, so three more do not fit"
    lack = missing(hand, top, 2)
    return lack and f"to take the pile, {lack}"


def _against_red_three(state: State, hand: Cards, team: Team) -> str | None:
    if state.rules.red_threes == "dead":
        return "under these rules a red three can only be discarded"
    if Card.RED_THREE not in hand:
        return "there is no red three in the hand"
    if state.rules.red_threes == "lay":
        return "the stock is empty, so a red three cannot be replaced, and can only be discarded"
    if not team.opened:
        return "the team has not opened"
    if team.clean <= team.red_threes:
        return "a red three needs a clean canasta that has none on it"
    return None


def _against_discarding(card: Card, hand: Cards, team: Team) -> str | None:
    if card not in hand:
        return missing(hand, card, 1)
    if not team.opened:
        return f"the opening must be completed first: {team.points} of {team.threshold} points are melded"
    return None


def _against_asking(state: State, rank: Card, hand: Cards, team: Team) -> str:
    if state.rules.players != 4:
        return "with two players there is no partner to ask"
    if not team.opened:
        return "the team has not opened"
    if rank not in team.melds or team.melds[rank].size != CANASTA_SIZE - 1:
        return f"the team has no meld of {plural(rank)} with six cards"
    if rank in state.asked:
        return f"the {plural(rank)} have been asked about in this turn"
    if len(hand) < 2:
        return "the asker must hold two cards or more"
    seventh = "the asker must hold a card that could be the seventh"
    return f"{seventh}, and {_wild_limit(state)}" if hand.wilds else seventh


def _against_laying(state: State, action: Action, rank: Card, hand: Cards, team: Team) -> str | None:
    meld = team.melds.get(rank)
    no_wild = missing(hand, action.wild, 1) if action.wild else None
    if action.kind is Kind.MELD:
        if meld:
            return f"the team already has an open meld of {plural(rank)}; add to it"
        return missing(hand, rank, 2 if action.wild else 3) or no_wild
    if not meld:
        return f"the team has no open meld of {plural(rank)}"
    if rank in state.refused:
        return f"the partner said no to closing the {plural(rank)} in this turn"
    if action.wild and not meld.takes_wild:
        return _wild_limit(state)
    return no_wild if action.wild else missing(hand, rank, 1)


def _wild_limit(state: State) -> str:
    if state.rules.wilds == "half":
        return "a meld may have at most half as many wilds as naturals"
    return "naturals must outnumber wilds in a meld"


def _dead_end(state: State, action: Action, team: Team) -> str:
    """Explain the refusal of an action after which the turn could not end legally."""
    rules = state.rules
    if not team.opened:
        return f"the hand could not then reach the opening threshold of {team.threshold} points"
    if rules.final_discard and action.kind is not Kind.DISCARD:
        lay = Action(f"meld {state._pile[-1]}") if action.kind is Kind.TAKE else action
        if may_go_out(after_laying(lay, state._hands[state.turn], team)[1], rules):
            return "going out needs a final discard, so the last card of the back hand cannot be laid"
    kept = "keep one card to discard and one to hold" if rules.final_discard else "end the turn with a card"
    return (
        f"going out needs {rules.out_clean} clean and {rules.out_dirty} dirty canastas, "
        f"and until then a player on the back hand must {kept}"
    )
