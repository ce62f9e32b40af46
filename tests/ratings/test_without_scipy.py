"""The mathematics that handfoot does itself, to avoid importing SciPy, compared with SciPy's."""

import numpy as np
import pytest
from scipy import stats
from scipy.sparse.csgraph import connected_components

from handfoot_harness.ratings.bradley_terry import _components
from handfoot_harness.ratings.scale import t95


@pytest.mark.parametrize("freedom", [1, 2, 3, 4.5, 30, 1000, 10**6])
def test_the_t_quantile_is_that_of_scipy(freedom):
    assert t95(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)


def test_strong_components_are_those_of_scipy():
    rng = np.random.default_rng(0)
    for size in range(1, 40):
        graph = rng.random((size, size)) < 1.5 / size
        count, labels = _components(size, *graph.nonzero())
        expected_count, expected = connected_components(graph, connection="strong")
        assert count == expected_count
        assert (np.equal.outer(labels, labels) == np.equal.outer(expected, expected)).all()
