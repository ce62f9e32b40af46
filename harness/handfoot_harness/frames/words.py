"""This module describes cards and actions in plain words."""

from collections.abc import Sequence
from functools import cache
from typing import Final

from handfoot import Action, Card, Kind, Round, Team, View
from handfoot.internal import card_name
from handfoot.internal import plural as plural
from handfoot_harness.printing import printable, quantity

_COUNTS: Final = ("no", "one", "two", "three")


def one_line(text: str, limit: int) -> str:
    """Return untrusted text as one short line that cannot control a terminal."""
    line = " ".join(printable(text[: limit + 1]).split())
    return line + "…" if len(text) > limit + 1 else line


def refusal_text(error: Exception) -> str:
    """Return the engine's reason for a refusal as a sentence."""
    text = str(error)
    return f"{text[0].upper()}{text[1:]}."


@cache
def describe_count(card: Card, count: int = 1) -> str:
    """Return a number of equal cards in words, such as "an ace" or "two kings"."""
    if count == 1:
        return f"{'an' if card in (Card.EIGHT, Card.ACE) else 'a'} {card_name(card)}"
    return f"{_COUNTS[count]} {plural(card)}"


def describe_cards(cards: Sequence[Card]) -> str:
    """Return a few cards in words, such as "two kings and a joker"."""
    return " and ".join(describe_count(card, cards.count(card)) for card in dict.fromkeys(cards))


def by_team(names: Sequence[str], points: Sequence[int]) -> str:
    return ", ".join(f"{name} {each:,}" for name, each in zip(names, points, strict=True))


def describe_action(action: Action, before: Round | View, drawn: Sequence[Card]) -> str:
    """Return the words that follow a seat's name. `drawn` is empty if the viewer may not see the draw."""
    if action.kind not in (Kind.DRAW, Kind.TAKE, Kind.RED):
        return action_words(action)
    effect = before.effect(action)
    if effect.draws:
        return describe_draw(action, effect.draws, drawn)
    if action.kind is Kind.TAKE:
        taken, pile = len(effect.taken), quantity(len(before.pile), "card")
        what = f"the pile of {pile}" if taken == len(before.pile) else f"the top {taken} of the pile's {pile}"
        return f"takes {what} with {describe_cards([*effect.played])}"
    return "puts a red three on a clean canasta"


def describe_draw(action: Action, count: int, drawn: Sequence[Card] = ()) -> str:
    """Return the words for an action that got `count` cards from the stock, naming those in `drawn`."""
    if action.kind is Kind.RED:
        return f"lays a red three and draws {describe_cards(drawn) or 'a card'} in its place"
    return f"draws {describe_cards(drawn) or ('two cards' if count > 1 else 'the last card')}"


@cache
def action_words(action: Action) -> str:
    """Return the words that follow a seat's name, without any detail that depends on the position."""
    match action.kind, action.card, action.wild:
        case Kind.DRAW, _, _:
            return "draws"
        case Kind.TAKE, _, _:
            return "takes the pile"
        case Kind.MELD, Card() as rank, wild:
            return f"melds {describe_cards([rank, rank, wild or rank])}"
        case Kind.ADD, Card() as rank, wild:
            return (
                f"adds {describe_count(wild)} to the {plural(rank)}"
                if wild
                else f"adds {describe_count(rank)}"
            )
        case Kind.RED, _, _:
            return "puts a red three on the table"
        case Kind.ASK, Card() as rank, _:
            return f"asks for permission to close the {plural(rank)}"
        case Kind.DISCARD, Card() as card, _:
            return f"discards {describe_count(card)}"
    return f"says {action}"


def achievements(before: Team, after: Team, due: int) -> list[str]:
    """Describe a canasta or an opening that laying cards has completed.

    `due` is the number of cards from a taken pile that waited for the opening.
    """
    done = []
    if len(after.canastas) > len(before.canastas):
        canasta = after.canastas[-1]
        done.append(f"closes a {'clean' if canasta.is_clean else 'dirty'} canasta of {plural(canasta.rank)}")
    if after.opened and not before.opened:
        rest = f" and picks up the {quantity(due, 'card')} due from the pile" if due else ""
        done.append(f"opens with {after.points} points{rest}")
    return done
