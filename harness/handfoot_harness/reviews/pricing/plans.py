"""This module builds and compares plans.

A plan is the actions that a seat plays in a row, until its turn ends or it must see a hidden card.
"""

from collections.abc import Mapping
from typing import TypeAlias

from handfoot import Action, Effect, IllegalActionError, Kind, Meld, View
from handfoot.internal import CANASTA_SIZE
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
    try:
        return rest if have_same_result(view, plan, (played, *rest)) else None
    except IllegalActionError:
        return None


def have_same_result(view: View, first: Plan, second: Plan) -> bool:
    """Return whether two plans leave the same cards in the same places."""
    return first == second or _result(view, first) == _result(view, second)


def effects_of_plan(view: View, plan: Plan) -> list[Effect]:
    """Return the effect of each action of a plan, up to the one after which a plan must end."""
    effects = []
    now: View | None = view
    for action in plan:
        if now:
            effects.append(now.effect(action))
            now = now.after(action)
    return effects


def goes_out(view: View, plan: Plan) -> bool:
    """Return whether a plan plays the last card of the back hand."""
    if view.has_back_hand[view.seat]:
        return False
    change = sum(each.draws + len(each.taken[:-1]) - len(each.played) for each in effects_of_plan(view, plan))
    return len(view.hand) + len(view.due) + change == 0


def cards_of_plan(view: View, plan: Plan) -> str:
    """Return the cards that a plan takes out of the hand."""
    return "".join(card for effect in effects_of_plan(view, plan) for card in effect.played)


def _result(view: View, plan: Plan) -> object:
    """Return a value that is equal for plans with the same result."""
    melds: list[Meld] = []
    for meld in filter(None, (effect.meld for effect in effects_of_plan(view, plan))):
        melds = [*(each for each in melds if each.rank is not meld.rank or each.size == CANASTA_SIZE), meld]
    return sorted(map(str, melds)), sorted(each for each in plan if each.kind not in (Kind.MELD, Kind.ADD))
