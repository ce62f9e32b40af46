"""Picks any legal action, each as likely as the next."""

from handfoot import Action, View
from handfoot_bot import Bot, run


class Random(Bot):
    def act(self, view: View) -> Action:
        return self.rng.choice(view.legal)


run(Random)
