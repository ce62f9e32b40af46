"""Plays the action that the evaluator ranks first, and remembers the cards that others took with a pile."""

from handfoot import Action, Event, KnownCards, View
from handfoot.native.evaluator import evaluate
from handfoot_bot import Bot, run


class Expert(Bot):
    def __init__(self) -> None:
        self.known = KnownCards()

    def on_event(self, event: Event) -> None:
        self.known.observe(event)

    def act(self, view: View) -> Action:
        if len(view.legal) == 1:
            return view.legal[0]
        return evaluate(view, known=self.known.known_to(view.seat))[0].action


run(Expert)
