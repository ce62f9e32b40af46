"""Plays the action that the evaluator ranks first, and remembers the cards that others took with a pile."""

from handfoot import Action, Event, KnownCards, View, native
from handfoot.native.evaluator import evaluate
from handfoot_bot import Bot, run

LEAST_SECONDS_TO_THINK = 0.02  # a decision takes less than a millisecond on average


class Expert(Bot):
    def __init__(self) -> None:
        self.known = KnownCards()

    def on_game_start(self) -> None:
        evaluate(View(hand="45"))  # this loads the weights while the clock is not running

    def on_event(self, event: Event) -> None:
        self.known.observe(event)

    def act(self, view: View) -> Action:
        if len(view.legal) == 1:
            return view.legal[0]
        if self.time_left < LEAST_SECONDS_TO_THINK:
            return native.Round.sample(view).choose("quick")
        return evaluate(view, known=self.known.known_to(view.seat))[0].action


run(Expert)
