"""Who plays next on the ladder: a round robin that never ends, and that newcomers catch up with."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
"""Two versions, by their submissions' ids, the older first."""


class Matchmaker:
    """The version with the fewest deals against the present field meets the opponent that it has met least.

    Among equals the oldest opponent goes first. Those are the house bots, which tie a newcomer to the anchor.
    """

    def __init__(self, played: Mapping[Pair, int], most_deals: int) -> None:
        self._deals = Counter(played)
        self._most_deals = most_deals
        self._totals: dict[int, int] = {}

    def set_field(self, versions: Collection[int]) -> None:
        if self._totals.keys() != set(versions):
            self._totals = {
                one: sum(self._counted(_pair(one, other)) for other in versions if other != one)
                for one in sorted(versions)
            }

    def next_pair(self) -> Pair | None:
        """None once every pairing has all of its deals."""
        if len(self._totals) < 2:
            return None
        one = min(reversed(self._totals), key=self._totals.__getitem__)
        pair = min((_pair(one, other) for other in self._totals if other != one), key=self._counted)
        return pair if self.wanted(pair) else None

    def wanted(self, pair: Pair) -> int:
        """How many more deals the pairing may play."""
        in_field = all(version in self._totals for version in pair)
        return self._most_deals - self._counted(pair) if in_field else 0

    def played(self, pair: Pair) -> int:
        return self._deals[pair]

    def count(self, pair: Pair, deals: int) -> None:
        """As they start, so that other tables choose other pairings. `deals` is at most `wanted`."""
        self._deals[pair] += deals
        for version in pair:
            self._totals[version] += deals

    def _counted(self, pair: Pair) -> int:
        return min(self._deals[pair], self._most_deals)


def _pair(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)
