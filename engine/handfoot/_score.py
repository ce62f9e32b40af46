"""This module defines the parts of a team's score for one round."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Score:
    """A score gives a team's points in one round, by where they come from."""

    melded_cards: int
    clean_canastas: int
    dirty_canastas: int
    red_threes: int
    going_out: int
    cards_left: int
    """For the cards in hands and back hands. It is never positive."""

    @property
    def total(self) -> int:
        on_the_table = self.melded_cards + self.clean_canastas + self.dirty_canastas + self.red_threes
        return on_the_table + self.going_out + self.cards_left
