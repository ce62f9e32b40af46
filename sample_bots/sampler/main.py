"""Plays by habit, unless rollouts over samples of the hidden cards show that another turn is better."""

from search import candidates, race

from handfoot import Action, Event, KnownCards, Round, View
from handfoot_bot import Bot, run


class Sampler(Bot):
    work = 4_400
    """The most turns to play in rollouts for one decision. A count, so that games can be repeated."""

    def __init__(self) -> None:
        self.memory = KnownCards()
        self.planned: list[Action] = []
        self.reason = ""

    def on_event(self, event: Event) -> None:
        self.memory.observe(event)

    def act(self, view: View) -> Action | str:
        if view.question:
            can_close_clean = view.question in view.hand and view.us.melds[view.question].is_clean
            return "no" if can_close_clean and view.stock_size > 2 else "yes"
        if not self.planned:
            self.plan(view)
        if len(self.planned) == 1 and self.reason:
            self.note(self.reason)
        return self.planned.pop(0)

    def plan(self, view: View) -> None:
        known = self.memory.known_to(view.seat)

        def sample() -> Round:
            return view.sample(self.rng, known)

        # One decision may use a seventh of the clock, and none of its last half second.
        stop_at = max(self.time_left * 6 / 7, 0.5)
        usual, *others = candidates(sample())
        better = race(usual, others, sample, self.work, lambda: self.time_left >= stop_at)
        self.planned = list((better.candidate if better else usual).actions)
        self.reason = (
            f"{better.candidate.idea}: {better.gain():+.0f} in {better.samples} samples" if better else ""
        )


run(Sampler)
