import pytest

from handfoot_harness.tuning.optimizer import Optimizer


@pytest.mark.parametrize("peak", [[0.7], [0.7, 0.3]])
def test_it_finds_the_peak_of_one_parameter_or_of_several(peak):
    optimizer = Optimizer([0.2] * len(peak), 16, "seed")
    for _ in range(14):
        points = optimizer.ask()
        distances = [sum((x - best) ** 2 for x, best in zip(point, peak, strict=True)) for point in points]
        optimizer.tell(points, [-distance for distance in distances])
    assert optimizer.best() == pytest.approx(peak, abs=0.02)
