"""Choose who plays next on the ladder, which is an endless round robin in which new versions catch up."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
"""Two versions, by their submissions' ids, the older first."""


class Matchmaker:
    """The matchmaker pairs the version that has the fewest deals with the opponent that it has met least.

    Only deals against the current versions count. In a tie, the opponent that is listed first is chosen.
    """

    def __init__(self, played: Mapping[Pair, int], max_deals: int) -> None:
        self._deals = Counter(played)
        self._max_deals = max_deals
        self._totals: dict[int, int] = {}

    def set_field(self, versions: Sequence[int]) -> None:
        """Set the versions that may be paired."""
        if self._totals.keys() != set(versions):
            self._totals = {
                one: sum(self._counted(pair_of(one, other)) for other in versions if other != one)
                for one in versions
            }

    def next_pair(self, without: Container[int] = ()) -> Pair | None:
        """Return the next pairing, or None if every pairing has played all of its deals."""
        field = [version for version in self._totals if version not in without]
        for one in sorted(field, key=lambda version: (self._totals[version], -version)):
            if self._totals[one] >= self._max_deals * (len(self._totals) - 1):
                break
            pair = min(
                (pair_of(one, other) for other in field if other != one), key=self._counted, default=None
            )
            if pair and self.wanted(pair):
                return pair
        return None

    def wanted(self, pair: Pair) -> int:
        """Return how many more deals the pairing may play."""
        in_field = all(version in self._totals for version in pair)
        return self._max_deals - self._counted(pair) if in_field else 0

    def count(self, pair: Pair, deals: int) -> None:
        """Count deals before they are played, so that other tables choose other pairings.

        A negative number removes deals that were counted but not played.
        """
        before = self._counted(pair)
        self._deals[pair] += deals
        if all(version in self._totals for version in pair):
            for version in pair:
                self._totals[version] += self._counted(pair) - before

    def _counted(self, pair: Pair) -> int:
        return min(self._deals[pair], self._max_deals)


def pair_of(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)
