"""This module advises a person who is playing. It uses only what their seat can see."""

from dataclasses import dataclass

from handfoot import View
from handfoot_harness.reviews.pricing.plans import Known, Plan, complete_plan, ranked_actions


@dataclass(frozen=True, slots=True)
class Hint:
    """What the evaluator would play."""

    plan: Plan
    """The actions up to the end of the turn, or up to the first hidden card."""

    @property
    def text(self) -> str:
        """Return the hint as a sentence, with the moves in the form in which they are typed."""
        return f"Hint: {', '.join(self.plan)}"


def hint(view: View, known: Known) -> Hint:
    """Return the evaluator's plan for a view that has a legal action."""
    return Hint(complete_plan(view, ranked_actions(view, known)[0].action, known))
