"""This module finds the actions that lay a selection of cards, such as `555 TTT 44 2`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Final

from ._actions import LAYS, RED, Action, IllegalActionError
from ._cards import NATURALS, WILDS, Card, Cards
from ._counts import ALL_KINDS, ONE
from ._legal import ONLY_RED, may_follow
from ._refusal import missing, out_of_place, plural

if TYPE_CHECKING:
    from ._view import View

_MAX_WAYS: Final = 20
_MAX_POSITIONS: Final = 5000


def ways_to_lay(view: View, selected: Cards, onto: Card | None) -> list[tuple[Action, ...]]:
    """Return a list of actions for each result that the selection can have. See `View.ways_to_lay`."""
    if reason := _against_selection(view, selected, onto):
        raise IllegalActionError(reason)
    search = _Search(view, selected, onto)
    ways = list(islice(search.ways(view, 0, selected._counts, ()), _MAX_WAYS))
    if not ways:
        raise IllegalActionError(search.reason)
    return ways


def _against_selection(view: View, selected: Cards, onto: Card | None) -> str | None:
    if not selected:
        return "no cards are selected"
    if reason := out_of_place(view, RED if Card.RED_THREE in selected else Action("add K")):
        return reason
    if Card.BLACK_THREE in selected:
        return "threes are never melded"
    if onto and not onto.is_natural:
        return f"there is no meld of {plural(onto)}"
    return next(filter(None, (missing(view.hand, card, selected[card]) for card in selected)), None)


class _Search:
    """This tries the legal actions rank by rank, and lays red threes last."""

    def __init__(self, view: View, selected: Cards, onto: Card | None) -> None:
        ranks = [rank for rank in NATURALS if rank in selected or rank is onto]
        self._ranks = ranks or list(view.us.melds)
        self._wilds_go_on = [onto] if onto else self._ranks
        self._canastas = len(view.us.canastas)
        self._seen: set[object] = set()
        self._fewest_left = len(selected) + 1
        self.reason = ""
        """Why the attempt that came closest could not go on."""

    def ways(
        self, view: View, index: int, left: int, way: tuple[Action, ...]
    ) -> Iterator[tuple[Action, ...]]:
        """Yield the ways to lay the cards that are `left`, using the ranks from `index` on."""
        position = index, left, view._teams[view.seat & 1]
        if position in self._seen:
            return
        self._seen.add(position)
        if len(self._seen) > _MAX_POSITIONS:
            raise IllegalActionError("there are too many wilds to place at once: lay fewer cards at a time")
        if not left or (way and (view.legal == ONLY_RED or not may_follow(way[-1], view.rules))):
            yield way
            return
        rank = self._ranks[index] if index < len(self._ranks) else None
        for action in view.legal:
            if (counts := self._cards_of(action, rank)) and not (left - counts) & ALL_KINDS:
                yield from self.ways(view._played(action), index, left - counts, (*way, action))
        if rank and rank not in Cards._of(left):
            yield from self.ways(view, index + 1, left, way)
        elif len(cards := Cards._of(left)) < self._fewest_left:
            self._fewest_left, self.reason = len(cards), self._why_stuck(view, rank, cards)

    def _cards_of(self, action: Action, rank: Card | None) -> int:
        """Return the cards that an action lays, or 0 if this is not the moment for it."""
        if action is RED:
            return 0 if rank else ONE["R"]
        if action.card is not rank or action not in LAYS or (action.wild and rank not in self._wilds_go_on):
            return 0
        return LAYS[action].counts

    def _why_stuck(self, view: View, rank: Card | None, left: Cards) -> str:
        wild = next((wild for wild in WILDS if wild in left), None)
        if rank in view.us.melds:
            tried = [f"add {rank}"]
        elif rank and left[rank] >= 3:
            tried = [f"meld {rank}"]
        elif rank:
            tried = [f"meld {rank} {wild}"] if wild and left[rank] == 2 else []
        elif wild:
            tried = [f"add {each} {wild}" for each in self._wilds_go_on if each in view.us.melds]
        else:
            tried = [RED]
        if reason := next(filter(None, map(view.why_not, tried)), None):
            return reason
        closed = [each.rank for each in view.us.canastas[self._canastas :]]
        if full := next((each for each in closed if each in ([rank] if rank else self._wilds_go_on)), None):
            return f"the seventh card closes the {plural(full)}, and a canasta takes no more cards"
        if rank:
            return "a meld starts with three naturals, or two and a wild"
        return "wilds make no meld of their own, and there is no open meld for them"
