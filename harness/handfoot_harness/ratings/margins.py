"""Add up the margins of deals, take the luck out of them, and estimate their mean."""

import math
from dataclasses import dataclass
from typing import Final, NamedTuple

from handfoot_harness.ratings.results import Margin
from handfoot_harness.ratings.scale import t95

UNSEEN_SWING: Final = 3000
"""The margin of a deal that two bots play differently. Similar bots can tie many deals before one comes."""


class MarginSample(NamedTuple):
    """A sample holds what intervals and tests need to know about some deals, in points per game."""

    deals: int
    mean: float
    scatter: float
    """The sum of the deals' squared distances from the mean."""
    ties: int
    """The deals whose two games cancelled exactly."""

    def cautious_scatter(self, swing: float = UNSEEN_SWING) -> float:
        """Return the scatter, with one more deal in it: `swing` times the share of deals that were tied."""
        return self.scatter + (swing * self.ties / self.deals) ** 2

    def margin(self, swing: float = UNSEEN_SWING) -> Margin:
        """Return the mean with its 95% interval. There is no interval if all deals had the same margin."""
        if not self.scatter:
            return Margin(self.mean, None, self.deals)
        error = math.sqrt(self.cautious_scatter(swing) / (self.deals - 1) / self.deals)
        return Margin(self.mean, t95(self.deals - 1) * error, self.deals)


@dataclass(slots=True)
class MarginSums:
    """These are sums over deals. A deal's margin and its luck are those of its two games added together."""

    deals: int = 0
    ties: int = 0
    total: int = 0
    squares: int = 0
    luck: int = 0
    luck_squares: int = 0
    products: int = 0

    def add(self, margin: int, luck: int = 0) -> None:
        self.deals += 1
        self.ties += not margin
        self.total += margin
        self.squares += margin * margin
        if luck:
            self.luck += luck
            self.luck_squares += luck * luck
            self.products += margin * luck

    def sample(self, *, adjusted: bool = False) -> MarginSample | None:
        """Return the plain or the luck-adjusted margins, or None if there is no deal."""
        if not self.deals:
            return None
        weight, scatter = self._fit() if adjusted else (0.0, self.scatters[0])
        mean = (self.total - weight * self.luck) / (2 * self.deals)
        return MarginSample(self.deals, mean, scatter, self.ties)

    def margin(self, *, adjusted: bool = False) -> Margin | None:
        sample = self.sample(adjusted=adjusted)
        return sample.margin() if sample else None

    @property
    def luck_weight(self) -> float:
        """Return the share of the luck, from 0 to 1, that an adjusted margin takes out."""
        return self._fit()[0] if self.deals else 0.0

    @property
    def scatters(self) -> tuple[float, float, float]:
        """Return the sums of the margins' squares, of margin times luck, and of the luck's squares.

        They are about the means, and in points per game.
        """
        deals, divisor = self.deals, 4 * self.deals
        return (
            (deals * self.squares - self.total**2) / divisor,
            (deals * self.products - self.total * self.luck) / divisor,
            (deals * self.luck_squares - self.luck**2) / divisor,
        )

    def _fit(self) -> tuple[float, float]:
        return fit_luck(*self.scatters, freedom=self.deals - self.ties - 1)


def fit_luck(of_margins: float, shared: float, of_luck: float, *, freedom: int) -> tuple[float, float]:
    """Return the weight of luck as a control variate, and the scatter that the margins then have.

    The arguments are the sums of squares and of products, about the means. The weight is the slope of
    margin on luck. Estimating it adds noise, which the scatter includes. If that noise outweighs the gain,
    the weight is zero. So the scatter is never more than that of the plain margins.
    """
    if freedom <= 2 or shared <= 0:
        return 0.0, of_margins
    weight = min(1.0, shared / of_luck)
    scatter = max(0.0, of_margins - 2 * weight * shared + weight**2 * of_luck) * freedom / (freedom - 2)
    return (weight, scatter) if scatter < of_margins else (0.0, of_margins)
