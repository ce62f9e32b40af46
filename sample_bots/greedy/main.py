"""Takes every pile and lays whatever it can. The starters in other languages play the same way."""

from handfoot import Action, Kind, View
from handfoot_bot import Bot, param, run

EAGER = {Kind.TAKE, Kind.MELD, Kind.ADD, Kind.RED, Kind.YES}
KEEP_CLEAN_FROM = 4  # the smallest meld that may become a clean canasta
# Set a parameter as BOT:name=value, or search for its best value with `handfoot tune`.
TAKE_FROM = param("take_from", 0, min=0, max=20)  # the smallest pile that it takes


class Greedy(Bot):
    def act(self, view: View) -> Action:
        if "take" in view.legal and len(view.effect("take").taken) < TAKE_FROM:
            return view.legal[0]  # draw
        for action in view.legal:
            if action.kind in EAGER and not self.spoils_needed_canasta(view, action):
                return action

        discards = [action for action in view.legal if action.kind is Kind.DISCARD]
        if not discards:
            return view.legal[0]  # a draw, or a card that it has to lay
        # The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
        return min(reversed(discards), key=lambda action: view.hand[action.card])

    def spoils_needed_canasta(self, view: View, action: Action) -> bool:
        """Whether it adds a wild to a clean meld, while the team needs a clean canasta to go out."""
        if view.us.clean >= view.rules.out_clean or action.kind is not Kind.ADD or not action.wild:
            return False
        meld = view.us.melds[action.card]
        return meld.is_clean and meld.size >= KEEP_CLEAN_FROM


run(Greedy)
