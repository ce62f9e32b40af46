"""This bot fills the other seats of a check. The decks in scenarios.py rely on its order of choices."""

from handfoot import Action, Kind, View
from handfoot_bot import Bot, run


class Sparring(Bot):
    def act(self, view: View) -> Action:
        # Only in a round's first turn, so that no other step puts a partner's question to the bot.
        may_ask = view.stock_size == self.rules.stock_size - 2 and not view.pile
        first = [Kind.ASK] if may_ask else []
        order = [*first, Kind.TAKE, Kind.MELD, Kind.ADD, Kind.RED, Kind.YES, Kind.DISCARD, Kind.DRAW]
        return next(action for kind in order for action in view.legal if action.kind is kind)


run(Sparring)
