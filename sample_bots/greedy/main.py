"""Takes every pile and lays whatever it can. The starters in other languages play the same way."""

from handfoot import Action, Kind, View
from handfoot_bot import Bot, param, run

EAGER = {Kind.TAKE, Kind.MELD, Kind.ADD, Kind.RED, Kind.YES}
# Set a parameter as BOT:name=value, or search for its best value with `handfoot tune`.
TAKE_FROM = param("take_from", 0, min=0, max=20)  # the smallest pile that it takes


class Greedy(Bot):
    def act(self, view: View) -> Action:
        if len(view.pile) < TAKE_FROM and view.legal[0].kind is Kind.DRAW:
            return view.legal[0]
        for action in view.legal:
            if action.kind in EAGER:
                return action

        discards = [action for action in view.legal if action.kind is Kind.DISCARD]
        if not discards:
            return view.legal[0]  # draw
        # The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
        return min(reversed(discards), key=lambda action: view.hand[action.card])


run(Greedy)
