"""This module defines the games of a check. Stacked decks force situations that are otherwise rare."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final

from handfoot import DUEL, PARTNERS, Kind, Rules, Step
from handfoot_harness.model.games import GameSpec

_SEED: Final = "check"
_SHORT_DUEL: Final = replace(DUEL, rounds=1)
_SHORT_PARTNERS: Final = replace(PARTNERS, rounds=1)
_CANNOT_OPEN: Final = "456789TJQKBBR"


@dataclass(frozen=True, slots=True)
class GameGroup:
    """This is a group of games that are played at once, with the checked bot in `seats`."""

    specs: tuple[GameSpec, ...]
    seats: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    """A scenario is one step of a check that is tested by playing games."""

    name: str
    groups: tuple[GameGroup, ...]
    pass_text: str
    """The step's text if it passes."""
    is_wanted_move: Callable[[Step], bool] | None = None
    """With this, the groups are attempts, which end once the bot has made such a move."""
    unseen_text: str = ""


def scenarios(other_rules: Rules | None) -> Iterator[Scenario]:
    yield _whole_game("duel", DUEL, (0,), "played a whole game")
    yield _whole_game("partners", PARTNERS, (1, 3), "played a whole game, as both partners")
    if other_rules and other_rules not in (DUEL, PARTNERS):
        yield _whole_game("your rules", other_rules, (1,), "played a whole game")
    yield Scenario(
        name="answering a partner",
        # Seat 0 opens with six aces, and asks about the seventh.
        groups=(GameGroup((_stacked(_SHORT_PARTNERS, 1, {0: "AAAAAAA456789"}, "TJ"),), (2,)),),
        is_wanted_move=lambda move: move.action.kind in (Kind.YES, Kind.NO),
        pass_text="answered when asked for permission to close a meld",
        unseen_text="its partner never asked",
    )
    # Three fours are discarded. Taking them does not open, so two stay due until the aces are laid.
    hands = {0: _CANNOT_OPEN, 1: _CANNOT_OPEN, 2: _CANNOT_OPEN, 3: "44789TJQKKAAA"}
    yield Scenario(
        name="taking a pile",
        groups=tuple(
            GameGroup((_stacked(_SHORT_PARTNERS, deal, hands, "567856"),), (3,)) for deal in (2, 3, 4)
        ),
        is_wanted_move=lambda move: move.action.kind is Kind.TAKE,
        pass_text="took a pile, and played on",
        unseen_text="it was offered the pile in each of 3 games, and always drew",
    )
    # The whole front hand can be laid in the first turn. A bot that does not lay it gets shorter hands.
    whole = _stacked(_SHORT_DUEL, 5, {0: "AAAAAKKKKQQQQ"}, "AK")
    short_rules, stock = replace(_SHORT_DUEL, hand_size=5), "AK78AK9TAKJQAKRRAK45AK67AK89"
    short = [_stacked(short_rules, deal, {0: "AAAKK", 1: "456BB"}, stock) for deal in range(6, 10)]
    yield Scenario(
        name="the back hand",
        groups=tuple(GameGroup((spec,), (0,)) for spec in (whole, *short)),
        is_wanted_move=lambda move: move.picked_up_back_hand,
        pass_text="picked it up, and played on",
        unseen_text="it could have laid its whole front hand in each of 5 games, and never emptied it",
    )


def batch_of(count: int) -> GameGroup:
    return GameGroup(tuple(_shuffled(_SHORT_DUEL, 100 + index) for index in range(count)), (1,))


def several_games() -> Scenario:
    groups = tuple(GameGroup((_shuffled(_SHORT_DUEL, 20 + seat),), (seat,)) for seat in (0, 1))
    return Scenario(name="several games", groups=groups, pass_text="played game after game in one process")


def _whole_game(name: str, rules: Rules, seats: tuple[int, ...], pass_text: str) -> Scenario:
    return Scenario(name=name, groups=(GameGroup((_shuffled(rules, 0),), seats),), pass_text=pass_text)


def _shuffled(rules: Rules, deal: int) -> GameSpec:
    return GameSpec.from_seed(_SEED, rules, number=deal + 1, pairing=f"{rules.players}", deal=deal)


def _stacked(rules: Rules, deal: int, hands: Mapping[int, str], stock: str) -> GameSpec:
    """Return a game of one round, with these front hands by seat and these cards on top of the stock."""
    spec, size = _shuffled(rules, deal), rules.hand_size
    runs: Sequence[tuple[int, str]] = [
        *((2 * size * seat, hand) for seat, hand in hands.items()),
        (2 * size * rules.players, stock),
    ]
    placed = sorted((start + offset, card) for start, cards in runs for offset, card in enumerate(cards))
    deck = list(spec.decks[0])
    for _, card in placed:
        deck.remove(card)
    for position, card in placed:
        deck.insert(position, card)
    return replace(spec, decks=("".join(deck),))
