"""This module reads moves as a person types them: `meld K 2`, but also `m kkk2, d 10`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from handfoot import WILDS, Action, Card, IllegalActionError, Kind, View
from handfoot_harness.frames.words import one_line, plural
from handfoot_harness.play.selection import UnclearWildsError, way_to_lay

MAX_LINE_LENGTH: Final = 200

_VERBS: Final = {str(kind): kind for kind in Kind} | {
    "t": Kind.TAKE,
    "m": Kind.MELD,
    "a": Kind.ADD,
    "r": Kind.RED,
    "y": Kind.YES,
    "n": Kind.NO,
    "d": Kind.DISCARD,
}
_WITH_CARDS: Final = (Kind.MELD, Kind.ADD, Kind.ASK, Kind.DISCARD)
_CARD_WORDS: Final = {word: str(card) for card in Card for word in (card.name.lower(), plural(card))}
_CARDS: Final = r"(?:10|[2-9tjqkaxrb])+"


def read_moves(typed: str, view: View) -> list[Action]:
    """Return the actions on a typed line. If any is refused, `IllegalActionError` says why."""
    actions: list[Action] = []
    now: View | None = view
    for part in filter(str.strip, re.split("[,;]", typed)):
        if now is None:
            raise _nothing_can_follow(actions[-1])
        for action in _expand(part, now):
            if now is None:
                raise _nothing_can_follow(actions[-1])
            now = now.after(action)
            actions.append(action)
    if not actions:
        raise IllegalActionError("type a move, or ? for help")
    return actions


def _nothing_can_follow(last: Action) -> IllegalActionError:
    return IllegalActionError(f"nothing can follow '{last}' on the same line")


def _expand(typed: str, view: View) -> Iterator[Action]:
    """Yield the actions that one typed move stands for."""
    verb, *words = typed.lower().split()
    if verb not in _VERBS and re.fullmatch(f"[dma]{_CARDS}", verb):
        verb, words = verb[0], [verb[1:], *words]
    kind = Kind.DRAW if verb == "d" and not words and "draw" in view.legal else _VERBS.get(verb)
    cards = "".join(_CARD_WORDS.get(word, word) for word in words).lower()
    if kind is None or (cards and not (kind in _WITH_CARDS and re.fullmatch(_CARDS, cards))):
        raise IllegalActionError(f"'{one_line(typed, 30)}' is not a move; type ? for help")
    cards = cards.replace("10", "t").upper()
    if kind not in _WITH_CARDS:
        yield Action(kind)
    elif kind in (Kind.MELD, Kind.ADD) and cards:
        yield from _lay(kind, cards, view)
    elif len(cards) != 1:
        raise IllegalActionError(f"name one card, as in '{kind} K'")
    else:
        yield Action(f"{kind} {_which_three(view) if (kind, cards) == (Kind.DISCARD, '3') else cards}")


def _which_three(view: View) -> Card:
    if Card.RED_THREE in view.hand and Card.BLACK_THREE in view.hand:
        raise IllegalActionError("say which three: B is black, R is red")
    return Card.RED_THREE if Card.RED_THREE in view.hand else Card.BLACK_THREE


def _lay(kind: Kind, cards: str, view: View) -> Iterator[Action]:
    """Yield the actions that lay these cards.

    A rank that is written once only names the meld, as in the rules. If it is written more often, each one is
    a card to lay.
    """
    wilds = "".join(card for card in cards if card in WILDS)
    others = "".join(card for card in cards if card not in WILDS)
    if len(others) == 1:
        yield Action(f"{kind} {others} {wilds[:1]}")
        yield from (Action(f"add {others} {wild}") for wild in wilds[1:])
    elif kind is Kind.MELD and not others:
        yield Action(f"meld {wilds[0]}")  # which is refused, with the reason
    else:
        try:
            yield from way_to_lay(view, cards.replace("3", "B"))
        except UnclearWildsError as error:
            example = (
                "with commas between melds, as in 'm KKK, m 992'" if others else f"as in 'add K {wilds[0]}'"
            )
            raise IllegalActionError(f"{error}, {example}") from None


def brief_choices(view: View) -> list[str]:
    """Return the legal actions in short form, in which `meld 9/K 2/X` stands for four actions."""
    ranks: defaultdict[tuple[Kind, str], list[str]] = defaultdict(list)
    for action in view.legal:
        ranks[action.kind, action.wild or ""].append(action.card or "")
    wilds: defaultdict[tuple[Kind, bool, str], list[str]] = defaultdict(list)
    for (kind, wild), cards in ranks.items():
        wilds[kind, bool(wild), "any card" if kind is Kind.DISCARD else "/".join(cards)].append(wild)
    return [f"{kind} {cards} {'/'.join(each)}".strip() for (kind, _, cards), each in wilds.items()]
