"""The games of a check. Stacked decks bring about the situations that shuffled ones may never reach."""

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
class Sitting:
    """Games that are played at once, with the bot in `seats`."""

    setups: tuple[GameSpec, ...]
    seats: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    name: str
    sittings: tuple[Sitting, ...]
    shown: str
    """What the bot has done, if all goes well."""
    sought: Callable[[Step], bool] | None = None
    """With this, the sittings are attempts, which end once the bot has made such a move."""
    unseen: str = ""


def scenarios(other_rules: Rules | None) -> Iterator[Scenario]:
    yield _whole_game("duel", DUEL, (0,), "played a whole game")
    yield _whole_game("partners", PARTNERS, (1, 3), "played a whole game, as both partners")
    if other_rules and other_rules not in (DUEL, PARTNERS):
        yield _whole_game("your rules", other_rules, (1,), "played a whole game")
    yield Scenario(
        name="answering a partner",
        # Seat 0 opens with six aces, and asks about the seventh.
        sittings=(Sitting((_stacked(_SHORT_PARTNERS, 1, {0: "AAAAAAA456789"}, "TJ"),), (2,)),),
        sought=lambda move: move.action.kind in (Kind.YES, Kind.NO),
        shown="answered when asked for leave to close a meld",
        unseen="its partner never asked",
    )
    # Three fours are discarded. Taking them does not open, so two stay due until the aces are laid.
    hands = {0: _CANNOT_OPEN, 1: _CANNOT_OPEN, 2: _CANNOT_OPEN, 3: "44789TJQKKAAA"}
    yield Scenario(
        name="taking a pile",
        sittings=tuple(
            Sitting((_stacked(_SHORT_PARTNERS, deal, hands, "567856"),), (3,)) for deal in (2, 3, 4)
        ),
        sought=lambda move: move.action.kind is Kind.TAKE,
        shown="took a pile, and played on",
        unseen="it was offered the pile in each of 3 games, and always drew",
    )
    # The whole front hand can be laid in the first turn. A bot that dawdles then gets shorter hands.
    whole = _stacked(_SHORT_DUEL, 5, {0: "AAAAAKKKKQQQQ"}, "AK")
    short_rules, stock = replace(_SHORT_DUEL, hand_size=5), "AK78AK9TAKJQAKRRAK45AK67AK89"
    short = [_stacked(short_rules, deal, {0: "AAAKK", 1: "456BB"}, stock) for deal in range(6, 10)]
    yield Scenario(
        name="the back hand",
        sittings=tuple(Sitting((setup,), (0,)) for setup in (whole, *short)),
        sought=lambda move: move.picked_up_back_hand,
        shown="picked it up, and played on",
        unseen="it could have laid its whole front hand in each of 5 games, and never emptied it",
    )


def batch_of(count: int) -> Sitting:
    return Sitting(tuple(_shuffled(_SHORT_DUEL, 100 + index) for index in range(count)), (1,))


def several_games() -> Scenario:
    sittings = tuple(Sitting((_shuffled(_SHORT_DUEL, 20 + seat),), (seat,)) for seat in (0, 1))
    return Scenario(name="several games", sittings=sittings, shown="played game after game in one process")


def _whole_game(name: str, rules: Rules, seats: tuple[int, ...], shown: str) -> Scenario:
    return Scenario(name=name, sittings=(Sitting((_shuffled(rules, 0),), seats),), shown=shown)


def _shuffled(rules: Rules, deal: int) -> GameSpec:
    return GameSpec.from_seed(_SEED, rules, number=deal + 1, pairing=f"{rules.players}", deal=deal)


def _stacked(rules: Rules, deal: int, hands: Mapping[int, str], stock: str) -> GameSpec:
    """A game of one round, with these front hands by seat and these cards on top of the stock."""
    setup, size = _shuffled(rules, deal), rules.hand_size
    runs: Sequence[tuple[int, str]] = [
        *((2 * size * seat, hand) for seat, hand in hands.items()),
        (2 * size * rules.players, stock),
    ]
    placed = sorted((start + offset, card) for start, cards in runs for offset, card in enumerate(cards))
    deck = list(setup.decks[0])
    for _, card in placed:
        deck.remove(card)
    for position, card in placed:
        deck.insert(position, card)
    return replace(setup, decks=("".join(deck),))
