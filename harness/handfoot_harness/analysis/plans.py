"""This module builds and compares plans.

A plan is the actions that a seat plays in a row, until its turn ends or it must see a hidden card.
"""

from collections.abc import Mapping
from typing import TypeAlias

from handfoot import Action, Card, Kind, View
from handfoot.internal import CANASTA_SIZE, cards_played
from handfoot.native.evaluator import ActionValue, evaluate

Plan: TypeAlias = tuple[Action, ...]
Known: TypeAlias = Mapping[int, str]
"""By seat, the cards that it is known to hold."""


def ranked_actions(view: View, known: Known) -> list[ActionValue]:
    """Return the legal actions, best first. Questions to the partner are left out, as they move no card."""
    return [each for each in evaluate(view, known=known) if each.action.kind is not Kind.ASK]


def complete_plan(view: View, first: Action, known: Known) -> Plan:
    """Return the plan that starts with this action, and goes on as the evaluator would."""
    plan = [first]
    now = view.after(first)
    while now:
        plan.append(now.legal[0] if len(now.legal) == 1 else ranked_actions(now, known)[0].action)
        now = now.after(plan[-1])
    return tuple(plan)


def remainder(view: View, plan: Plan, played: Action) -> Plan | None:
    """Return what is left of a plan once one of its actions is played first.

    Return None if the action is not in the plan, or if playing it first changes the result.
    """
    if played not in plan:
        return None
    index = plan.index(played)
    rest = plan[:index] + plan[index + 1 :]
    if index and played.kind is Kind.DISCARD:  # it would end the turn before the lays
        return None
    return rest if have_same_result(view, plan, (played, *rest)) else None


def have_same_result(view: View, first: Plan, second: Plan) -> bool:
    """Return whether two plans leave the same cards in the same places."""
    return first == second or _result(view, first) == _result(view, second)


def goes_out(view: View, plan: Plan) -> bool:
    """Return whether a plan plays the last card of the back hand."""
    played = len(cards_of_plan(view, plan))
    gained = len(view.due) + (len(view.pile) - 1 if plan[0].kind is Kind.TAKE else 0)
    return not view.has_back_hand[view.seat] and played == len(view.hand) + gained


def cards_of_plan(view: View, plan: Plan) -> str:
    """Return the cards that a plan takes out of the hand."""
    pile = view.pile
    return "".join(card for action in plan for card in cards_played(action, pile))


def _melds_after(view: View, plan: Plan) -> list[str]:
    """Return the melds to which a plan lays cards, as they end up. Each has its cards in sorted order."""
    open_melds: dict[Card, str] = {}
    canastas = []
    for action in plan:
        rank = view.pile[-1] if action.kind is Kind.TAKE else action.card
        if rank and action.kind in (Kind.TAKE, Kind.MELD, Kind.ADD):
            laid = rank * 3 if action.kind is Kind.TAKE else cards_of_plan(view, (action,))
            open_melds[rank] = open_melds.get(rank, str(view.us.melds.get(rank, ""))) + laid
            if len(open_melds[rank]) >= CANASTA_SIZE:
                canastas.append(open_melds[rank])
                open_melds[rank] = ""
    return sorted("".join(sorted(meld)) for meld in (*canastas, *open_melds.values()) if meld)


def _result(view: View, plan: Plan) -> object:
    """Return a value that is equal for plans with the same result."""
    return _melds_after(view, plan), sorted(
        action for action in plan if action.kind not in (Kind.MELD, Kind.ADD)
    )
