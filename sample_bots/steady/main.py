"""Plays by rules of thumb, and remembers nothing. Each method is one habit: change it and run a match."""

from handfoot import Action, Card, Kind, View
from handfoot_bot import Bot, run

CANASTA = 7


class Steady(Bot):
    last_turns = 2
    """With this many turns left in the stock, wilds are no longer worth saving."""
    hidden_card_points = 14
    """What a card that it cannot see is likely to cost its holder."""

    def act(self, view: View) -> Action | str:
        if view.question:
            return "yes" if self.lets_partner_close(view) else "no"
        if "draw" in view.legal:
            return "take" if "take" in view.legal and self.wants_pile(view) else "draw"

        lays = [action for action in view.legal if action.kind in (Kind.MELD, Kind.ADD, Kind.RED)]
        discards = [action for action in view.legal if action.kind is Kind.DISCARD]
        lays.sort(key=lambda lay: self.lay_order(view, lay))
        for lay in lays:
            # With no discard allowed, an opening is under way or the last card has to be laid.
            if not discards or self.wants_to_lay(view, lay):
                ask = f"ask {lay.card}"
                return ask if ask in view.legal and self.spoils_clean_meld(view, lay) else lay
        return min(discards, key=lambda discard: self.cost_of_discard(view, discard.card))

    def wants_pile(self, view: View) -> bool:
        """A pile is good unless its threes cost more than the rest is likely to bring."""
        pile = view.pile
        reds, blacks = pile.count(Card.RED_THREE), pile.count(Card.BLACK_THREE)
        worth_of_card = 10 if self.round_is_ending(view) else 40
        return worth_of_card * (len(pile) + 2 - reds - blacks) > 60 * reds + 20 * blacks

    def lay_order(self, view: View, lay: Action) -> tuple[int, int]:
        """Naturals come before wilds, and a wild goes first to the meld nearest to a canasta."""
        if not lay.wild:
            return 0, -view.hand[lay.card] if lay.card else 0
        if not view.us.opened:
            return 1, -lay.wild.points - lay.card.points
        meld = view.us.melds.get(lay.card)
        return (1, -meld.size - 2 * meld.wilds) if meld else (2, -lay.card.points)

    def wants_to_lay(self, view: View, lay: Action) -> bool:
        on_back_hand = not view.has_back_hand[view.seat]
        cards_left = len(view.hand) - (3 if lay.kind is Kind.MELD else 1)
        if on_back_hand and cards_left < 2 and not self.wants_to_go_out(view):
            return False
        return not lay.wild or self.wants_to_spend_wild(view, lay)

    def wants_to_spend_wild(self, view: View, lay: Action) -> bool:
        """Wilds are saved for opening, for finishing dirty canastas and for emptying the hand."""
        hand = view.hand
        if not view.us.opened or self.round_is_ending(view):
            return True
        cards_left = len(hand) - hand.wilds - (2 if lay.kind is Kind.MELD else 0)
        if cards_left <= 1 and (view.has_back_hand[view.seat] or self.wants_to_go_out(view)):
            return True
        meld = view.us.melds.get(lay.card)
        if not meld or meld.size + min(hand.wilds, 3 - meld.wilds) < CANASTA:
            return False
        return not meld.is_clean or not self.can_finish_clean(view, lay.card)

    def can_finish_clean(self, view: View, rank: Card) -> bool:
        return view.unseen[rank] >= 3 * (CANASTA - view.us.melds[rank].size)

    def spoils_clean_meld(self, view: View, lay: Action) -> bool:
        """Then it asks first: the partner may hold the natural that would close the meld clean."""
        return bool(lay.wild) and view.us.melds[lay.card].is_clean

    def lets_partner_close(self, view: View) -> bool:
        can_close_clean = view.question in view.hand and view.us.melds[view.question].is_clean
        gets_a_turn = view.stock_size > 2
        return not (can_close_clean and gets_a_turn)

    def wants_to_go_out(self, view: View) -> bool:
        """Only when that would leave the team ahead in the game."""
        lead = view.us.total + view.us.score + view.rules.out_bonus - view.them.total - view.them.score
        for seat, size in enumerate(view.hand_sizes):
            if seat != view.seat:
                cost = self.hidden_card_points * (size + view.rules.hand_size * view.has_back_hand[seat])
                lead += -cost if seat % 2 == view.seat % 2 else cost
        return lead > 0 or view.stock_size == 0

    def round_is_ending(self, view: View) -> bool:
        return view.stock_size < 2 * view.rules.players * self.last_turns

    def cost_of_discard(self, view: View, card: Card) -> float:
        """Threes go first and wilds last. In between: lone cards that the next player is unlikely to take."""
        if card is Card.RED_THREE:
            has_hope = view.has_back_hand[view.seat] and len(view.hand) > 6 and view.hand[card] == 1
            return 5 if has_hope and not self.round_is_ending(view) else -2
        if card is Card.BLACK_THREE:
            return -1
        if card.is_wild:
            return 100 + card.points
        theirs = view.them.melds.get(card)
        cannot_be_taken = (theirs and theirs.size > 4) or view.unseen[card] < 2
        risk = 0 if cannot_be_taken else 3 if theirs else 2
        return 10 * (view.hand[card] - 1) + risk + card.points / 20


run(Steady)
