"""This module explains a rule set in plain words, for the `rules` command, the web pages and every help."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple

from handfoot import NATURALS, Card, Rules
from handfoot_harness.printing import quantity

_TOTALS: Final = range(0, 10_001, 500)
"""The totals at which the engine is asked for the threshold."""


class Section(NamedTuple):
    heading: str
    rows: Sequence[tuple[str, str]]
    """Each row is a topic of a word or two, and its text."""


def explain_rules(rules: Rules) -> list[Section]:
    """Return the rules for a newcomer, with this rule set's values and without what it leaves out."""
    return [
        Section("The game", list(_game(rules))),
        Section("A turn", list(_turn(rules))),
        Section("The end of a round", list(_end(rules))),
        Section("The score of a round", list(_score(rules))),
    ]


def _game(rules: Rules) -> Iterator[tuple[str, str]]:
    who = "Two teams of two players" if rules.players == 4 else "Two players, each a team of one,"
    yield (
        "The aim",
        f"{who} lay sets of one rank, called melds. A meld of seven cards is a canasta, and canastas earn "
        f"most of the points. The higher total after {quantity(rules.rounds, 'round')} wins.",
    )
    yield (
        "Cards",
        f"{rules.decks} decks with jokers. Suits do not matter. Fours up to aces are naturals. Twos and "
        "jokers are wild. Threes are never melded.",
    )
    pile = "with an upcard from the stock, never a wild or a red three" if rules.upcard else "empty"
    yield (
        "The deal",
        f"Each player gets a front hand and a back hand (the foot) of {rules.hand_size} cards each, and "
        "picks up the back hand when the front hand is empty. Nobody sees another player's cards. "
        f"The other cards are the stock. The discard pile starts {pile}.",
    )


def _turn(rules: Rules) -> Iterator[tuple[str, str]]:
    taken = {0: "the whole pile", 1: "the top card of the pile"}.get(
        rules.take_cards, f"the top {rules.take_cards} cards of the pile, or all if it has fewer"
    )
    others = " The other cards that you take join your hand once your team has opened."
    yield "1. Draw", f"Draw two cards from the stock, or take {taken}."
    yield (
        "Taking",
        "You need two naturals that match the top card, so a three or a wild blocks the pile. The three "
        "cards are melded at once, so your team's meld of that rank may have at most four cards."
        + others
        * (rules.take_cards != 1),
    )
    wilds = {"fewer": "fewer wilds than naturals", "half": "at most half as many wilds as naturals"}
    yield (
        "2. Lay",
        "Start melds with three naturals, or two and a wild, and add to your team's melds. A meld always "
        f"has {wilds[rules.wilds]}. A team has one open meld of each rank, and the seventh card closes it.",
    )
    yield "Opening", f"In each round, a team's first melds must be laid in one turn. {_thresholds(rules)}"
    yield (
        "Red threes",
        {
            "place": "You may put one on each of your team's clean canastas.",
            "lay": "After you draw or take, each one in your hand is laid on the table for you, and replaced "
            "from the stock. "
            "It does not count toward opening. With an empty stock, it can only be discarded.",
            "dead": "They can only be discarded, like black threes.",
        }[rules.red_threes],
    )
    if rules.asking and rules.players == 4:
        yield "Asking", "You may ask your partner before closing a meld. A no holds for the rest of the turn."
    yield "3. Discard", "Put one card on the pile."


def _thresholds(rules: Rules) -> str:
    if rules.thresholds:
        rounds = range(1, rules.rounds + 1)
        runs = [(points, list(run)) for points, run in groupby(rounds, lambda n: rules.threshold(n - 1, 0))]
        if len(runs) == 1:
            return f"Their cards must be worth {runs[0][0]} points."
        steps = (
            f"{points} in " + (f"rounds {run[0]} to {run[-1]}" if run[1:] else f"round {run[0]}")
            for points, run in runs
        )
        return f"They need this many card points: {_listed(steps)}."
    (first, _), *later = ((n, next(run)) for n, run in groupby(_TOTALS, lambda t: rules.threshold(0, t)))
    rises = _listed(f"to {points} at {total:,}" for points, total in later)
    return f"Their cards must be worth {first} points. That rises with the team's total: {rises}."


def _end(rules: Rules) -> Iterator[tuple[str, str]]:
    how = "discarding" if rules.final_discard else "laying or discarding"
    counts = (rules.out_clean, "clean canasta"), (rules.out_dirty, "dirty canasta")
    needed = _listed(quantity(count, noun) for count, noun in counts if count)
    yield (
        "Going out",
        f"You end the round by {how} the last card of your back hand. "
        + (f"Your team first needs {needed}." if needed else "It needs no canastas."),
    )
    yield "Empty stock", "The round also ends when a player discards and the stock is empty."


def _score(rules: Rules) -> Iterator[tuple[str, str]]:
    yield "Canastas", f"{rules.clean_bonus:,} if clean (no wilds), and {rules.dirty_bonus:,} if dirty."
    if rules.red_threes != "dead":
        where = "on a clean canasta" if rules.red_threes == "place" else "laid, even if the team never opens"
        yield "Red threes", f"{rules.red_three_points:,} for each one {where}."
    yield "Going out", f"{rules.out_bonus:,}."
    runs = [list(run) for _, run in groupby(NATURALS, lambda card: card.points)]
    values = [*runs, [Card.TWO], [Card.JOKER]]
    names = (" to ".join(dict.fromkeys(card.name.lower() for card in (run[0], run[-1]))) for run in values)
    each = ", ".join(f"{name} {run[0].points}" for name, run in zip(names, values, strict=True))
    yield "Melded cards", f"Each card counts: {each}."
    yield (
        "Cards left",
        "Each card in a hand or a back hand counts against its team, at the same value. A red three costs "
        f"{rules.red_three_points:,}, and a black three {rules.black_three_points:,}.",
    )


def _listed(items: Iterable[str]) -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last
