"""Small versions of the soak. benchmarks/soak.py has the full sizes."""

import pytest

from benchmarks.soak import MEMORY_LIMIT_MIB, soak

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


def test_a_longer_run_takes_no_more_of_the_machine():
    short, long = soak(2, 150), soak(2, 1500)
    assert (long.games, long.faults) == (1500, 0)
    few, many = short.most(), long.most()
    assert many.memory_mib < min(few.memory_mib + 25, MEMORY_LIMIT_MIB)
    assert many.descriptors <= few.descriptors + 12 and many.threads <= few.threads + 4
    # The coordinator has a supervisor, and four bots for each of two tables, twice over if it batches. A long
    # run then adds a second referee, with a supervisor and four bots of its own.
    assert many.processes <= (1 + 2 * 8) + (1 + 1 + 4)


def test_many_bots_do_not_all_stay_alive():
    run = soak(50, 2, "--gauntlet")
    assert (run.games, run.faults) == (98, 0)
    most = run.most()
    assert most.processes < 80 and most.descriptors < 200 and most.threads < 40
    assert most.memory_mib < MEMORY_LIMIT_MIB
