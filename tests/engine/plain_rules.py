"""The legal actions a second time, done plainly: try every way in which the turn could go on."""

from functools import cache, lru_cache
from typing import NamedTuple

from handfoot import Rules

NATURALS = "456789TJQKA"
POINTS = dict.fromkeys("4567", 5) | dict.fromkeys("89TJQK", 10) | {"A": 20, "2": 20, "X": 50}


class Turn(NamedTuple):
    rules: Rules
    hand: str
    melds: frozenset[str]
    """Each is sorted so that its rank is first."""
    short: int
    """The points that the opening still needs."""
    clean: int
    dirty: int
    red_threes: int
    due: str
    refused: str
    on_back_hand: bool
    has_stock: bool

    def meld(self, rank):
        for meld in self.melds:
            if meld[0] == rank:
                return meld
        return ""

    def may_go_out(self):
        return self.clean >= self.rules.out_clean and self.dirty >= self.rules.out_dirty


def legal(view):
    if view.phase == "answer":
        return {"yes", "no"}
    team = view.us
    turn = Turn(
        view.rules,
        str(view.hand),
        frozenset(map(str, team.melds.values())),
        max(team.threshold - team.points, 0),
        team.clean,
        team.dirty,
        team.red_threes,
        str(view.due),
        "".join(view.refused),
        not view.has_back_hand[view.seat],
        view.stock_size > 0,
    )
    if view.phase == "draw":
        return {"draw", "take"} if _may_take(turn, "".join(view.pile)) else {"draw"}
    if _must_lay_red_three(turn):
        return {"red"}
    actions = {action for action, after in _lays(turn) if _can_end(after)}
    if _may_discard(turn):
        actions |= {f"discard {card}" for card in turn.hand}
    if view.rules.players == 4 and view.rules.asking and not turn.short and len(turn.hand) >= 2:
        for meld in turn.melds:
            fits = any(_lay(turn, meld[0], card) for card in (meld[0], "2", "X"))
            if len(meld) == 6 and fits and meld[0] not in view.asked:
                actions.add(f"ask {meld[0]}")
    return actions


def _may_take(turn, pile):
    if not pile or pile[-1] not in NATURALS:
        return False
    below = pile[-2::-1][: (turn.rules.take_cards or len(pile)) - 1] if len(pile) > 1 else ""
    after = _lay(turn._replace(hand=turn.hand + pile[-1], due=below), pile[-1], pile[-1] * 3)
    return bool(after) and _can_end(after)


def _lay(turn, rank, cards):
    """None unless the cards are in hand and make a proper meld."""
    hand = turn.hand
    for card in cards:
        if card not in hand:
            return None
        hand = hand.replace(card, "", 1)
    old = turn.meld(rank)
    meld, points = _grow(old, rank, cards, turn.rules.wilds)
    if not meld or (len(meld) == 7 and rank in turn.refused):
        return None
    short = max(turn.short - points, 0)
    closed, clean = len(meld) == 7, meld.count(rank) == 7
    return turn._replace(
        hand=hand if short else hand + turn.due,
        due=turn.due if short else "",
        melds=turn.melds - {old} | (set() if closed else {meld}),
        short=short,
        clean=turn.clean + clean,
        dirty=turn.dirty + (closed and not clean),
    )


@cache
def _grow(old, rank, cards, wild_limit):
    """The meld with these cards added, or None if that is no proper meld; and their points."""
    meld = "".join(sorted(old + cards, key=lambda card: (card != rank, card)))
    naturals, wilds = meld.count(rank), len(meld) - meld.count(rank)
    too_many_wilds = 2 * wilds > naturals if wild_limit == "half" else wilds >= naturals
    return None if len(meld) > 7 or too_many_wilds else meld, sum(POINTS[card] for card in cards)


def _lays(turn):
    melded, wilds = [meld[0] for meld in turn.melds], [wild for wild in ("", "2", "X") if wild in turn.hand]
    for rank in NATURALS:
        if rank not in melded and turn.hand.count(rank) < 2:
            continue
        word, size = ("add", 1) if rank in melded else ("meld", 3)
        for wild in wilds:
            naturals = size - len(wild)
            if turn.hand.count(rank) >= naturals and (after := _lay(turn, rank, rank * naturals + wild)):
                yield f"{word} {rank} {wild}".strip(), after
    if (
        turn.rules.red_threes == "place"
        and "R" in turn.hand
        and not turn.short
        and turn.clean > turn.red_threes
    ):
        yield "red", turn._replace(hand=turn.hand.replace("R", "", 1), red_threes=turn.red_threes + 1)


def _must_lay_red_three(turn):
    return turn.rules.red_threes == "lay" and "R" in turn.hand and turn.has_stock


def _may_discard(turn):
    if turn.short and (turn.melds or turn.clean or turn.dirty):
        return False
    return len(turn.hand) > 1 or not turn.on_back_hand or turn.may_go_out()


def _most_conceivable(turn):
    """An upper limit on the points that can be laid, in which each wild also serves a pair.

    Without it, a large hand that cannot reach a high threshold takes minutes to search.
    """
    held = {card: turn.hand.count(card) for card in POINTS}
    pairs = [rank for rank in NATURALS if held[rank] == 2 and not turn.meld(rank)]
    usable = [rank for rank in NATURALS if held[rank] > 2 or turn.meld(rank)]
    usable += ["2", "X", *pairs[::-1][: held["2"] + held["X"]]]
    return sum(POINTS[card] * held[card] for card in usable)


def _can_end(turn):
    if not turn.hand:
        may_go_out = turn.may_go_out() and not turn.rules.final_discard
        return not turn.short and (not turn.on_back_hand or may_go_out)
    if _must_lay_red_three(turn):  # the replacement is unknown, so it counts as a card that cannot be laid
        return _can_end(turn._replace(hand=turn.hand.replace("R", "B")))
    return _may_discard(turn) or _can_end_by_laying(turn)


@lru_cache(maxsize=100_000)
def _can_end_by_laying(turn):
    return turn.short <= _most_conceivable(turn) and any(_can_end(after) for _, after in _lays(turn))
