"""This module counts what each team did in a recorded round, much faster than a replay could."""

from dataclasses import dataclass, fields
from typing import Any

from ._actions import ACTIONS, LAYS, Kind
from ._cards import CARD, Card
from ._record import RoundRecord
from ._round import pile_and_stock
from ._rules import Rules
from ._team import CANASTA_SIZE


@dataclass(slots=True)
class PlayStatistics:
    """These are one team's totals over finished rounds."""

    rounds: int = 0
    clean_canastas: int = 0
    dirty_canastas: int = 0
    piles_taken: int = 0
    piles_given: int = 0
    """Piles that the other team took after this one's discard."""
    opened: int = 0
    turns_to_open: int = 0
    """The team's turns up to and with the opening one, over the rounds in which it opened."""
    went_out: int = 0
    red_threes: int = 0
    points_melded: int = 0
    points_left: int = 0
    """In hands and back hands when the round ended."""

    def add(self, other: "PlayStatistics") -> None:
        for name in _FIELDS:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def means(self) -> dict[str, float | None]:
        """Return the means per round. Turns to open are per round in which the team opened."""
        means = {name: getattr(self, name) / self.rounds if self.rounds else None for name in _FIELDS[1:]}
        means["turns_to_open"] = self.turns_to_open / self.opened if self.opened else None
        return means

    def points_by_source(self, rules: Rules) -> dict[str, int]:
        """Return the parts that add up to the team's score."""
        return {
            "melded cards": self.points_melded,
            "clean canastas": rules.clean_bonus * self.clean_canastas,
            "dirty canastas": rules.dirty_bonus * self.dirty_canastas,
            "red threes": rules.red_three_points * self.red_threes,
            "going out": rules.out_bonus * self.went_out,
            "cards left in hand": -self.points_left,
        }

    def to_json(self) -> dict[str, Any]:
        return {"rounds": self.rounds, **self.means()}


_FIELDS = tuple(field.name for field in fields(PlayStatistics))


_DRAW, _TAKE, _DISCARD = Kind.DRAW, Kind.TAKE, Kind.DISCARD
_TAKEN_AS = {action.card: action for action in ACTIONS if action.kind is Kind.MELD and not action.wild}


def count_round(
    rules: Rules, number: int, played: RoundRecord, scores: tuple[int, int]
) -> tuple[PlayStatistics, PlayStatistics]:
    """Return each team's statistics for a finished round, which must follow the rules.

    This counts cards instead of using `steps`, which spends most of its time listing legal actions.
    """
    teams = PlayStatistics(rounds=1), PlayStatistics(rounds=1)
    melds: tuple[dict[Card | None, tuple[int, bool]], ...] = ({}, {})
    held = [2 * rules.hand_size] * rules.players
    upcard, _ = pile_and_stock(rules, played.deck)
    stock, pile, top = rules.stock_size - len(upcard), len(upcard), CARD.get(upcard)
    seat, turns = number % rules.players, 0
    last_seat = seat
    for action in played.actions:
        kind, last_seat = action.kind, seat
        if kind is _DRAW:
            held[seat] += 2 if stock > 1 else 1
            stock -= 2
            continue
        if kind is _DISCARD:
            held[seat] -= 1
            seat, pile, turns, top = (seat + 1) % rules.players, pile + 1, turns + 1, action.card
            continue
        side = seat & 1
        team = teams[side]
        if kind is _TAKE:
            team.piles_taken += 1
            teams[1 - side].piles_given += turns > 0  # nobody gave the upcard
            taken = min(pile, rules.take_cards or pile)
            held[seat] += taken
            action, pile = _TAKEN_AS[top], pile - taken
        if lay := LAYS.get(action):
            laid = len(lay.cards)
            # A team that lays a card must complete its opening in that turn.
            if not team.opened:
                team.opened, team.turns_to_open = 1, turns // 2 + 1
            held[seat] -= laid
            team.points_melded += lay.points
            size, dirty = melds[side].pop(action.card, (0, False))
            size, dirty = size + laid, dirty or action.wild is not None
            if size < CANASTA_SIZE:
                melds[side][action.card] = size, dirty
            elif dirty:
                team.dirty_canastas += 1
            else:
                team.clean_canastas += 1
        elif kind is Kind.RED:
            team.red_threes += 1
            if rules.red_threes == "lay":
                stock -= 1
            else:
                held[seat] -= 1
    teams[last_seat & 1].went_out = int(held[last_seat] == 0)
    for team, score in zip(teams, scores, strict=True):
        team.points_left = sum(team.points_by_source(rules).values()) - score
    return teams
