"""This module fits Bradley–Terry ratings to each group of bots that are connected by games."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from handfoot_harness.ratings.scale import ELO_PER_LOGIT, Z95, t95
from handfoot_harness.ratings.tally import PairingTally

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_MAX_STEP = 2.0
"""The longest Newton step, in logits. Far from the maximum, a full step overshoots."""

_PRIOR_INFORMATION = 0.15
"""The weight, for each rating, of a cautious prior on the variance. A deal between equal bots weighs 0.5."""

_PRIOR_WITHOUT_SPREAD = 1.75
"""That weight when all results are equal. It stands for 3.7 other results that chance could have hidden."""

_UNSEEN_INDEPENDENT_DEALS = 0.5
"""On shared deals, the variance includes this many deals on which the pairings' results are unrelated."""

_MIN_DEGREES_OF_FREEDOM = 4
"""With fewer shared deals than this, the priors above already make the intervals wide."""


@dataclass(frozen=True)
class Rating:
    """A rating is one bot's Elo with its 95% interval. If `penalized`, Firth's penalty keeps it finite."""

    elo: float
    elo95: float
    penalized: bool


def rate_groups(
    pairings: Sequence[PairingTally], anchor: tuple[str, float] | None
) -> list[dict[str, Rating]]:
    """Return the ratings of each group, with the largest group first. Every pairing must have a game."""
    names, a, b = _number_bots(pairings)
    count, labels = _components(len(names), np.concatenate([a, b]), np.concatenate([b, a]))
    members: list[list[PairingTally]] = [[] for _ in range(count)]
    for pairing, label in zip(pairings, labels[a].tolist(), strict=True):
        members[label].append(pairing)
    return sorted((_Group(group).ratings(anchor) for group in members), key=len, reverse=True)


def _number_bots(pairings: Sequence[PairingTally]) -> tuple[list[str], Indices, Indices]:
    """Return the bots' names, and for each pairing the indexes of its two bots in that list."""
    seated = [name for one in pairings for name in (one.a, one.b)]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(seated))}
    a, b = np.array([numbers[name] for name in seated], dtype=np.intp).reshape(-1, 2).T
    return list(numbers), a, b


def _components(size: int, sources: Indices, targets: Indices) -> tuple[int, Indices]:
    """Count and label a directed graph's strongly connected components, in the order of their first nodes.

    SciPy can do this, but it takes longer to import than a short match takes to play.
    """
    successors: list[list[int]] = [[] for _ in range(size)]
    predecessors: list[list[int]] = [[] for _ in range(size)]
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        successors[source].append(target)
        predecessors[target].append(source)
    labels, unlabelled, count = np.zeros(size, dtype=np.intp), set(range(size)), 0
    for node in range(size):
        if node in unlabelled:
            component = _reachable(node, predecessors, _reachable(node, successors, unlabelled))
            labels[list(component)] = count
            unlabelled -= component
            count += 1
    return count, labels


def _reachable(start: int, neighbours: Sequence[list[int]], allowed: set[int]) -> set[int]:
    """Return the nodes that can be reached from `start` by passing only through `allowed` ones."""
    reached, waiting = {start}, [start]
    while waiting:
        found = allowed.intersection(neighbours[waiting.pop()]) - reached
        reached |= found
        waiting += found
    return reached


class _Group:
    """A group holds connected bots. Strengths are in logits, and arrays run over bots or pairings."""

    def __init__(self, pairings: Sequence[PairingTally]) -> None:
        self.names, self.a, self.b = _number_bots(pairings)
        self.size = len(self.names)
        self._pairings = pairings
        self.deals = np.array([pairing.deals for pairing in pairings], dtype=float)
        self.unpaired = np.array([pairing.unpaired for pairing in pairings], dtype=float)
        self.games = 2 * self.deals.sum(axis=1) + self.unpaired.sum(axis=1)
        self.points = (self.deals @ np.arange(5) + self.unpaired @ np.arange(3)) / 2

    def ratings(self, anchor: tuple[str, float] | None) -> dict[str, Rating]:
        unbounded = self._unbounded()
        strengths = self._fit(penalize=bool(unbounded.any()))
        elo = ELO_PER_LOGIT * strengths
        origin = None
        if anchor and anchor[0] in self.names:
            origin = self.names.index(anchor[0])
            elo = elo - elo[origin] + anchor[1]
        elo95 = ELO_PER_LOGIT * self._half_widths(strengths, origin)
        return {
            # Rounding makes equal bots tie exactly, and adding zero turns -0.0 into 0.0.
            name: Rating(round(float(elo[bot]), 6) + 0.0, round(float(elo95[bot]), 6), bool(unbounded[bot]))
            for bot, name in enumerate(self.names)
        }

    def _unbounded(self) -> NDArray[np.bool_]:
        """Mark the bots whose most likely rating is infinite.

        Those are the bots outside the largest set in which a chain of wins leads from each bot to each other.
        """
        scored, conceded = self.points > 0, self.points < self.games
        winners = np.concatenate([self.a[scored], self.b[conceded]])
        losers = np.concatenate([self.b[scored], self.a[conceded]])
        _, labels = _components(self.size, winners, losers)
        sizes = np.bincount(labels)
        if np.count_nonzero(sizes == sizes.max()) > 1:
            return np.ones(self.size, dtype=bool)
        return np.asarray(labels != sizes.argmax())

    def _fit(self, penalize: bool) -> Floats:
        """Return the most likely strengths, found by Newton's method."""
        strengths = np.zeros(self.size)
        for _ in range(500):
            chance = self._chances(strengths)
            games, points = self.games, self.points
            if penalize:
                # Firth's penalty amounts to drawn games, as many in each pairing as its leverage.
                information = games * chance * (1 - chance)
                extra = self._leverages(information, self._inverse(information))
                games, points = games + extra, points + extra / 2
            surplus = points - games * chance
            gradient = np.bincount(self.a, surplus, self.size) - np.bincount(self.b, surplus, self.size)
            step = np.linalg.solve(self._laplacian(games * chance * (1 - chance)) + 1 / self.size, gradient)
            longest = np.abs(step[self.a] - step[self.b]).max()
            strengths += step * (_MAX_STEP / max(longest, _MAX_STEP))
            if longest < (1e-6 if penalize else 1e-9):
                break
        return np.asarray(strengths - strengths.mean())

    def _half_widths(self, strengths: Floats, origin: int | None) -> Floats:
        """Return 95% half-widths from a sandwich estimate, clustered by deal and corrected for leverage."""
        chance = self._chances(strengths)
        information = self.games * chance * (1 - chance)
        inverse = self._inverse(information)
        leverage = self._leverages(information, inverse)
        clusters = self.deals.sum(axis=1) + self.unpaired.sum(axis=1)
        scatter = (self.deals * (np.arange(5) / 2 - 2 * chance[:, None]) ** 2).sum(axis=1)
        scatter += (self.unpaired * (np.arange(3) / 2 - chance[:, None]) ** 2).sum(axis=1)

        # If all deals have the same result, the variance is zero. So each pairing's ratio of variance to
        # information is moved a little toward its worst case, in which one bot wins both games of a deal.
        counts = np.where(self.deals.any(axis=1), self.deals.sum(axis=1), self.unpaired.sum(axis=1))
        commonest = np.where(self.deals.any(axis=1), self.deals.max(axis=1), self.unpaired.max(axis=1))
        alike = (commonest == counts) & (counts > 1)
        prior = np.where(alike, _PRIOR_WITHOUT_SPREAD, _PRIOR_INFORMATION) * leverage
        worst = self.games / clusters
        dispersion = (scatter + prior * worst) / (information * (1 - leverage / clusters) + prior)

        contrasts = inverse if origin is None else inverse - inverse[origin]
        covariance, quantile = self._laplacian(dispersion * information), Z95
        if sum(bool(pairing.by_deal) for pairing in self._pairings) > 1:
            covariance, deals = self._covariance_on_shared_deals(dispersion * information)
            # Shared deals are fewer independent observations than the pairings have together.
            quantile = t95(max(deals, _MIN_DEGREES_OF_FREEDOM))
        variance = ((contrasts @ covariance) * contrasts).sum(axis=1)
        return np.asarray(quantile * np.sqrt(np.maximum(variance, 0)))

    def _covariance_on_shared_deals(self, variances: Floats) -> tuple[Floats, int]:
        """Return the covariance of the bots' scores, and the number of deals that it comes from.

        Each pairing keeps its own variance, and two pairings get the correlation that their results show
        from deal to deal. A small part of each variance counts as independent as well. Otherwise, two
        similar bots that have tied every deal so far would seem to be exactly equal.
        """
        columns: dict[Hashable, int] = {}
        for pairing in self._pairings:
            for deal in pairing.by_deal or ():
                columns.setdefault(deal, len(columns))
        by_bot_and_deal = np.zeros((self.size, len(columns)))
        independent = variances.copy()
        for index, pairing in enumerate(self._pairings):
            results = pairing.by_deal or {}
            scores = np.array([result.half_points for result in results.values()], dtype=float)
            if len(scores) and (length := np.linalg.norm(residuals := scores - scores.mean())):
                deals = [columns[deal] for deal in results]
                scaled = residuals * np.sqrt(variances[index]) / length
                by_bot_and_deal[self.a[index], deals] += scaled
                by_bot_and_deal[self.b[index], deals] -= scaled
                independent[index] *= _UNSEEN_INDEPENDENT_DEALS / len(scores)
        return by_bot_and_deal @ by_bot_and_deal.T + self._laplacian(independent), len(columns)

    def _chances(self, strengths: Floats) -> Floats:
        logistic = np.exp(-np.logaddexp(0, strengths[self.b] - strengths[self.a]))
        return np.asarray(np.clip(logistic, 1e-12, 1 - 1e-12))

    def _laplacian(self, weights: Floats) -> Floats:
        matrix = np.zeros((self.size, self.size))
        matrix[self.a, self.b] = matrix[self.b, self.a] = -weights
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        return matrix

    def _inverse(self, information: Floats) -> Floats:
        """Return the information matrix's pseudo-inverse, which fixes the mean strength at zero."""
        return np.asarray(np.linalg.inv(self._laplacian(information) + 1 / self.size) - 1 / self.size)

    def _leverages(self, information: Floats, inverse: Floats) -> Floats:
        a, b = self.a, self.b
        return np.asarray(information * (inverse[a, a] + inverse[b, b] - 2 * inverse[a, b]))
