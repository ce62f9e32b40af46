"""This module converts between Python's `View` and the core's `hf_view`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, TypeAlias

from .._cards import Card, Cards
from .._counts import ORDER
from .._phase import Phase
from .._quote import quote
from .._rules import Rules
from .._team import Team
from .._view import View
from ._arguments import LARGEST_INT32, card_numbers, rules_struct, whole_number
from ._library import check, hf_sampler_init, hf_view_of
from ._structs import (
    MAX_CARDS,
    MAX_MELDS,
    MAX_TOTAL,
    NONE,
    SamplerStruct,
    StateStruct,
    TeamViewStruct,
    ViewStruct,
)

Known: TypeAlias = Mapping[int, Iterable[str]]

PHASES: Final = tuple(Phase)  # in the order of the HF_PHASE_ values


def view_struct(view: View, known: Known | None = None) -> ViewStruct:
    """Copy a view into a struct. This checks only that each number fits; the core checks the rest."""
    if not isinstance(view, View):
        raise TypeError(f"view must be a handfoot.View, not {quote(view)}")
    struct = ViewStruct()
    struct.rules = rules_struct(view.rules)
    struct.round = whole_number("the round", view.round, 0, LARGEST_INT32)
    struct.seat, struct.turn, struct.phase = view.seat, view.turn, PHASES.index(view.phase)
    struct.question = view.question.number if view.question else NONE
    struct.asked, struct.refused = _mask(view.asked), _mask(view.refused)
    struct.stock_size = whole_number("the size of the stock", view.stock_size, 0, MAX_CARDS)
    for seat, (size, has_back_hand) in enumerate(zip(view.hand_sizes, view.has_back_hand, strict=True)):
        struct.hand_sizes[seat] = whole_number("the size of a hand", size, 0, MAX_CARDS)
        struct.has_back_hand[seat] = has_back_hand
    struct.hand[: len(Card)] = view.hand.counts
    struct.due[: len(Card)] = view.due.counts
    pile = card_numbers("".join(view.pile))
    struct.pile_size = whole_number("the size of the pile", len(pile), 0, MAX_CARDS)
    struct.pile[: len(pile)] = pile
    for team, team_struct in zip(view.teams, struct.teams, strict=True):
        if team.threshold != view.rules.threshold(view.round, team.total):
            raise ValueError(
                f"no game reaches this view: its rules do not give a threshold of {team.threshold}"
            )
        _copy_team(team, team_struct)
    if known is not None:
        _copy_known(known, view, struct)
    return struct


def sampler_struct(view: View, known: Known | None = None) -> SamplerStruct:
    """Prepare to sample from a view. A view that no game reaches raises `ValueError`."""
    sampler = SamplerStruct()
    check(hf_sampler_init(sampler, view_struct(view, known)))
    return sampler


def _mask(ranks: Iterable[Card]) -> int:
    return sum(1 << rank.number for rank in ranks)


def _copy_team(team: Team, struct: TeamViewStruct) -> None:
    melds = (*team.canastas, *team.melds.values())
    struct.meld_count = whole_number("the number of a team's melds", len(melds), 0, MAX_MELDS)
    struct.melds[: len(melds)] = [(meld.rank.number, meld.naturals, meld.twos, meld.jokers) for meld in melds]
    struct.red_threes = whole_number("a team's red threes", team.red_threes, 0, MAX_CARDS)
    struct.total = whole_number("a team's total", team.total, -MAX_TOTAL, MAX_TOTAL)


def _copy_known(known: Known, view: View, struct: ViewStruct) -> None:
    if not isinstance(known, Mapping):
        raise TypeError(f"known must map seats to cards, such as {{1: 'KK2'}}, not {quote(known)}")
    for seat, cards in known.items():
        number = whole_number("a seat in known", seat, 0, view.rules.players - 1)
        struct.known[number][: len(Card)] = Cards(cards).counts


def view_of(state: StateStruct, rules: Rules, seat: int) -> View:
    """Return what a seat can see of a state."""
    struct = ViewStruct()
    check(hf_view_of(state, seat, struct))
    view = View(
        hand=spell(struct.hand),
        rules=rules,
        seat=seat,
        round=struct.round,
        phase=PHASES[struct.phase],
        turn=struct.turn,
        teams=(_team(struct.teams[0]), _team(struct.teams[1])),
        pile=[ORDER[card] for card in struct.pile[: struct.pile_size]],
        hand_sizes=struct.hand_sizes[: rules.players],
        has_back_hand=struct.has_back_hand[: rules.players],
        stock_size=struct.stock_size,
        due=spell(struct.due),
        asked=_ranks(struct.asked),
        refused=_ranks(struct.refused),
        question=None if struct.question == NONE else ORDER[struct.question],
    )
    view.went_out = None if state.went_out == NONE else state.went_out
    return view


def spell(counts: Sequence[int]) -> str:
    """Return the cards that an array of counts stands for."""
    return "".join(map(str.__mul__, ORDER, counts))


def _ranks(mask: int) -> str:
    return "".join(card for number, card in enumerate(ORDER) if mask >> number & 1) if mask else ""


def _team(struct: TeamViewStruct) -> Team:
    melds = [
        ORDER[meld.rank] * meld.naturals + "2" * meld.twos + "X" * meld.jokers
        for meld in struct.melds[: struct.meld_count]
    ]
    return Team(melds, red_threes=struct.red_threes, total=struct.total)
