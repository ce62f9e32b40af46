"""Plays by rules of thumb, and remembers nothing. Each method is one habit: change it and run a match."""

from collections.abc import Iterator

from handfoot import NATURALS, Action, Card, Kind, View
from handfoot_bot import Bot, param, run

CANASTA = 7
MOST_WILDS = {"fewer": 3, "half": 2}  # in one canasta, by the setting `wilds`

# Try other values with `handfoot match steady:take_from=2 steady`, or search with `handfoot tune steady`.
TAKE_FROM = param("take_from", 4, min=0, max=16)  # the smallest pile that it takes on its front hand
TAKE_FROM_BACK = param("take_from_back", 1, min=0, max=16)  # the same, on its back hand
THREE_COST = param("three_cost", 1.5, min=0, max=6)  # how many cards smaller a pile counts for each three
KEEP_PAIRS_FROM = param("keep_pairs_from", 5, min=0, max=30)  # the smallest pile for which it keeps a pair
OUT_LEAD = param("out_lead", 1000, min=-2000, max=4000)  # the lead in points that it needs to go out
LAST_OUT_LEAD = param("last_out_lead", 500, min=-2000, max=4000)  # the same, in the last round
HIDDEN_CARD_POINTS = param("hidden_card_points", 14, min=0, max=50)  # what an unseen card costs its holder
KEEP_WEIGHT = param("keep_weight", 10.0, min=-10, max=30)  # how much it values each card of a rank it holds
RISK_WEIGHT = param("risk_weight", 0.4, min=-2, max=4)  # how much it fears giving the pile away


class Steady(Bot):
    def act(self, view: View) -> Action | str:
        if view.question:
            return "yes" if self.lets_partner_close(view) else "no"
        if "draw" in view.legal:
            return "take" if "take" in view.legal and self.wants_pile(view) else "draw"

        lays = [action for action in view.legal if action.kind in (Kind.MELD, Kind.ADD, Kind.RED)]
        discards = [action for action in view.legal if action.kind is Kind.DISCARD]
        for lay in self.in_order(view, lays):
            # With no discard allowed, an opening is under way or the last card has to be laid.
            if not discards or self.wants_to_lay(view, lay):
                ask = f"ask {lay.card}"
                return ask if ask in view.legal and self.should_ask(view, lay) else lay
        return min(discards, key=lambda discard: self.cost_of_discard(view, discard.card))

    def wants_pile(self, view: View) -> bool:
        """Threes clog a hand, and on the front hand any small pile only delays the back hand."""
        taken = view.effect("take").taken
        threes = taken.count(Card.RED_THREE) + taken.count(Card.BLACK_THREE)
        enough = TAKE_FROM if self.is_in_front(view) else TAKE_FROM_BACK
        return len(taken) - THREE_COST * threes >= enough or self.take_closes_needed_canasta(view)

    def take_closes_needed_canasta(self, view: View) -> bool:
        meld = view.effect("take").meld
        clean, dirty = self.missing_canastas(view)
        return meld.size == CANASTA and bool(clean if meld.is_clean else dirty)

    def in_order(self, view: View, lays: list[Action]) -> Iterator[Action]:
        """Naturals come first, from the rank with the most points in hand. Wilds follow."""
        naturals, hand = [lay for lay in lays if not lay.wild], view.hand
        yield from sorted(naturals, key=lambda lay: -hand[lay.card] * lay.card.points if lay.card else 0)
        yield from sorted((lay for lay in lays if lay.wild), key=lambda lay: self.wild_order(view, lay))

    def wild_order(self, view: View, lay: Action) -> tuple[int, ...]:
        """Wilds go where they spoil least."""
        meld = view.us.melds.get(lay.card)
        if self.spoils_needed_canasta(view, lay):
            return 5, meld.size
        if not view.us.opened:
            return 1, -lay.wild.points, bool(meld and meld.is_clean), -lay.card.points
        if not meld:
            return 3 if self.is_last_turn(view) else 1, -lay.wild.points
        if self.builds_needed_canasta(view, lay):
            return 0, meld.is_clean, -meld.size, -lay.wild.points
        if self.wilds_can_close(view, lay.card) and (self.is_last_turn(view) or not self.is_in_front(view)):
            return 2, CANASTA - meld.size, meld.is_clean, -lay.wild.points
        return 4, meld.is_clean, meld.size if meld.is_clean else -meld.size, -lay.wild.points

    def wants_to_lay(self, view: View, lay: Action) -> bool:
        cards_left = len(view.hand) - (3 if lay.kind is Kind.MELD else 1)
        if cards_left < 2 and not self.is_in_front(view) and not self.wants_to_go_out(view):
            return False
        if lay.kind is Kind.RED or self.is_last_turn(view):
            return True
        if self.spoils_needed_canasta(view, lay):
            return False
        if self.wants_to_empty_hand(view):
            return True
        return self.wants_to_spend_wild(view, lay) if lay.wild else not self.keeps_for_pile(view, lay.card)

    def wants_to_spend_wild(self, view: View, lay: Action) -> bool:
        """A wild is saved for emptying the hand, unless its canasta is needed or loses no bonus."""
        meld = view.us.melds.get(lay.card)
        dirty_is_as_good = view.rules.dirty_bonus >= view.rules.clean_bonus
        closes_well = meld and meld.size == CANASTA - 1 and (meld.wilds or dirty_is_as_good)
        return bool(closes_well) or self.builds_needed_canasta(view, lay)

    def missing_canastas(self, view: View) -> tuple[int, int]:
        """How many more clean canastas, and how many more dirty ones, the team needs to go out."""
        return max(view.rules.out_clean - view.us.clean, 0), max(view.rules.out_dirty - view.us.dirty, 0)

    def spoils_needed_canasta(self, view: View, lay: Action) -> bool:
        """The largest clean melds stay clean, one for each clean canasta that is missing."""
        if not (lay.wild and view.us.clean < view.rules.out_clean):
            return False
        clean, _ = self.missing_canastas(view)
        melds = view.us.melds
        ranks = [rank for rank in NATURALS if rank in melds and melds[rank].is_clean]
        return lay.card in sorted(ranks, key=lambda rank: -melds[rank].size)[:clean]

    def builds_needed_canasta(self, view: View, lay: Action) -> bool:
        """On the back hand, wilds that can make a missing dirty canasta are not saved any longer."""
        if view.us.dirty >= view.rules.out_dirty or self.is_in_front(view):
            return False
        return lay.card in view.us.melds and self.wilds_can_close(view, lay.card)

    def keeps_for_pile(self, view: View, rank: Card) -> bool:
        """On the back hand there is no hurry, and a pair may take a pile while its meld has room."""
        on_offer = min(len(view.pile), view.rules.take_cards or len(view.pile))
        if self.is_in_front(view) or on_offer < KEEP_PAIRS_FROM or self.smallest_back_hand(view) <= 2:
            return False
        laid = view.us.melds[rank].size if rank in view.us.melds else 0
        return laid + 3 <= CANASTA and laid + view.hand[rank] < CANASTA

    def wants_to_empty_hand(self, view: View) -> bool:
        """Whether every card but a discard can be laid, to reach the back hand or to go out."""
        hand, us = view.hand, view.us
        without_meld = [hand[rank] for rank in NATURALS if rank not in us.melds]
        places = us.clean - us.red_threes if view.rules.red_threes == "place" else 0
        threes = hand["B"] + max(hand["R"] - places, 0)
        stuck = threes + without_meld.count(1) + 2 * max(without_meld.count(2) - hand.wilds, 0)
        if stuck > 1 or self.is_in_front(view):
            return stuck <= 1
        return not any(self.missing_canastas(view)) and self.wants_to_go_out(view)

    def wants_to_go_out(self, view: View) -> bool:
        """Only when well ahead: in the round, or in the game if this round is the last."""
        lead = view.us.score + view.rules.out_bonus - view.them.score
        for seat, size in enumerate(view.hand_sizes):
            if seat != view.seat:
                cost = HIDDEN_CARD_POINTS * (size + view.rules.hand_size * view.has_back_hand[seat])
                lead += -cost if seat % 2 == view.seat % 2 else cost
        if view.round == view.rules.rounds - 1:
            return lead + view.us.total - view.them.total > LAST_OUT_LEAD or not view.stock_size
        return lead > OUT_LEAD or not view.stock_size

    def should_ask(self, view: View, lay: Action) -> bool:
        """Before spoiling a clean meld: the partner may hold the natural that closes it."""
        return bool(lay.wild) and view.us.melds[lay.card].is_clean and not self.wants_to_empty_hand(view)

    def lets_partner_close(self, view: View) -> bool:
        can_close_clean = view.question in view.hand and view.us.melds[view.question].is_clean
        gets_a_turn = view.stock_size > 2
        return not (can_close_clean and gets_a_turn)

    def cost_of_discard(self, view: View, card: Card) -> float:
        """Threes go first and wilds last. In between: lone cards that the next player is unlikely to take."""
        if not card.is_natural:
            return 1000 + card.points if card.is_wild else -view.rules.points(card)
        theirs = view.them.melds.get(card)
        risk = view.unseen[card]
        if not theirs:  # most players lay the cards that fit their melds, and so hold no pair of those
            risk += 7
        elif theirs.size + 3 > CANASTA:
            risk = 0
        return KEEP_WEIGHT * view.hand[card] + 4 * (card in view.us.melds) + RISK_WEIGHT * risk

    def wilds_can_close(self, view: View, rank: Card) -> bool:
        meld = view.us.melds[rank]
        return meld.size + min(view.hand.wilds, MOST_WILDS[view.rules.wilds] - meld.wilds) >= CANASTA

    def is_in_front(self, view: View) -> bool:
        return view.has_back_hand[view.seat]

    def is_last_turn(self, view: View) -> bool:
        """The stock will not last another turn each, or an opponent is about to go out."""
        return view.stock_size < 2 * view.rules.players or self.smallest_back_hand(view) <= 1

    def smallest_back_hand(self, view: View) -> float:
        """The fewest cards held by an opponent who is on the back hand and has the canastas to go out."""
        them, opponents = view.them, slice(1 - view.seat % 2, None, 2)
        in_front = view.has_back_hand[opponents]
        if all(in_front) or them.clean < view.rules.out_clean or them.dirty < view.rules.out_dirty:
            return float("inf")
        return min(
            size for size, front in zip(view.hand_sizes[opponents], in_front, strict=True) if not front
        )


run(Steady)
