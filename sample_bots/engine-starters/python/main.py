"""Plays by the core's quick policy, unless rollouts show that another action is clearly better."""

from handfoot import Action, Event, KnownCards, View
from handfoot.native import Round, rollouts
from handfoot_bot import Bot, param, run

# The samples for each legal action. More play better, and take longer.
SAMPLES = param("samples", 200, min=20, max=1000)
CONFIDENCE = 2  # by how many standard errors an action must beat the quick policy's
RESERVE_SECONDS = 1  # with less than this on the clock, it does not search


class Searcher(Bot):
    def __init__(self) -> None:
        self.known = KnownCards()

    def on_event(self, event: Event) -> None:
        self.known.observe(event)

    def act(self, view: View) -> Action:
        usual = Round.sample(view).choose("quick")
        if len(view.legal) == 1 or self.time_left < RESERVE_SECONDS:
            return usual
        known = self.known.known_to(view.seat)
        results = rollouts(view, view.legal, SAMPLES, seed=self.rng.getrandbits(64), known=known)
        baseline = results[view.legal.index(usual)]
        best, best_gain = usual, 0.0
        for result in results:
            gain = result.mean - baseline.mean - CONFIDENCE * result.error_of_difference(baseline)
            if gain > best_gain:
                best, best_gain = result.action, gain
        return best


run(Searcher)
