"""Plays the first of its candidates, unless rollouts show that another is clearly better.

The candidates are the evaluator's best actions, so with one candidate it plays as `expert` does. Where a
league withholds the evaluator, they are the quick policy's action and then all the others.
"""

from handfoot import Action, Event, KnownCards, View
from handfoot.native import Round, rollouts
from handfoot.native.evaluator import EvaluatorOffError, evaluate
from handfoot_bot import Bot, param, run

CANDIDATES = param("candidates", 1, min=1, max=5)  # how many of the evaluator's best actions to compare
SAMPLES = param("samples", 200, min=20, max=1000)  # for each candidate; more play better, and take longer
CONFIDENCE = 2  # by how many standard errors a candidate must beat the first
RESERVE_SECONDS = 1  # with less than this on the clock, it plays no rollouts

try:
    HAS_EVALUATOR = bool(evaluate(View(hand="45")))  # this loads the weights while the clock is not running
except EvaluatorOffError:
    HAS_EVALUATOR = False
    print("Playing without the evaluator, which is withheld.")


class Searcher(Bot):
    def __init__(self) -> None:
        self.known = KnownCards()

    def on_event(self, event: Event) -> None:
        self.known.observe(event)

    def act(self, view: View) -> Action:
        if len(view.legal) == 1:
            return view.legal[0]
        known = self.known.known_to(view.seat)
        if HAS_EVALUATOR:
            candidates = [value.action for value in evaluate(view, known=known)[:CANDIDATES]]
        else:
            usual = Round.sample(view).choose("quick")
            candidates = [usual, *(action for action in view.legal if action != usual)]
        if len(candidates) == 1 or self.time_left < RESERVE_SECONDS:
            return candidates[0]

        results = rollouts(
            view,
            candidates,
            SAMPLES,
            seed=self.rng.getrandbits(64),
            known=known,
            policy="expert" if HAS_EVALUATOR else "quick",
            turns=view.rules.players if HAS_EVALUATOR else None,  # up to this seat's next turn
        )
        first = results[0]
        return max(results, key=lambda each: each.mean - CONFIDENCE * each.error_of_difference(first)).action


run(Searcher)
