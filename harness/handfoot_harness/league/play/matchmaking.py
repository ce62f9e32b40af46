"""Who plays next on the ladder: a round robin that never ends, and that newcomers catch up with."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
"""Two versions, by their submissions' ids, the older first."""


class Matchmaker:
    """The version with the fewest deals against the present field meets the opponent that it has met least.

    Among equals, the opponent that is listed first in the field is met first.
    """

    def __init__(self, played: Mapping[Pair, int], most_deals: int) -> None:
        self._deals = Counter(played)
        self._most_deals = most_deals
        self._totals: dict[int, int] = {}

    def set_field(self, versions: Sequence[int]) -> None:
        if self._totals.keys() != set(versions):
            self._totals = {
                one: sum(self._counted(_pair(one, other)) for other in versions if other != one)
                for one in versions
            }

    def next_pair(self, without: Container[int] = ()) -> Pair | None:
        """None once every pairing has all of its deals."""
        field = [version for version in self._totals if version not in without]
        for one in sorted(field, key=lambda version: (self._totals[version], -version)):
            if self._totals[one] >= self._most_deals * (len(self._totals) - 1):
                break
            pair = min(
                (_pair(one, other) for other in field if other != one), key=self._counted, default=None
            )
            if pair and self.wanted(pair):
                return pair
        return None

    def wanted(self, pair: Pair) -> int:
        """How many more deals the pairing may play."""
        in_field = all(version in self._totals for version in pair)
        return self._most_deals - self._counted(pair) if in_field else 0

    def count(self, pair: Pair, deals: int) -> None:
        """Before they are played, so that other tables choose other pairings. Negative to give some back."""
        before = self._counted(pair)
        self._deals[pair] += deals
        if all(version in self._totals for version in pair):
            for version in pair:
                self._totals[version] += self._counted(pair) - before

    def _counted(self, pair: Pair) -> int:
        return min(self._deals[pair], self._most_deals)


def _pair(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)
