"""Propose candidates with CMA-ES, from the `cmaes` library."""

import hashlib
from collections.abc import Sequence
from typing import Final

import numpy as np
from cmaes import CMA

_FIRST_STEP: Final = 0.25
"""The standard deviation of the first generation, as a share of each parameter's range."""
_OVERHANG: Final = 0.15
"""Points may lie this far outside the cube, so that the ends of a range are tried as often as the rest."""


class Optimizer:
    """Searches the unit cube for the point with the highest score.

    Its state follows from what it has been told, so a resumed tuning only tells it the stored generations.
    """

    def __init__(self, start: Sequence[float], population: int, seed: str) -> None:
        self._seed = seed
        bounds = np.tile([-_OVERHANG, 1 + _OVERHANG], (len(start), 1))
        self._cma = CMA(np.array(start), _FIRST_STEP, bounds, population_size=population)

    def ask(self) -> list[list[float]]:
        """Return the points of the next generation."""
        digest = hashlib.sha256(f"{self._seed}:{self._cma.generation}".encode()).digest()
        self._cma.reseed_rng(int.from_bytes(digest[:4]))
        return [self._cma.ask().tolist() for _ in range(self._cma.population_size)]

    def tell(self, points: Sequence[Sequence[float]], scores: Sequence[float]) -> None:
        """Learn from one generation's scores."""
        self._cma.tell([(np.array(point), -score) for point, score in zip(points, scores, strict=True)])

    def best(self) -> list[float]:
        """Return the centre of the search. It averages many games, where the top score is mostly luck."""
        return list(map(float, self._cma.mean))
