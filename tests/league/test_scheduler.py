import itertools
from types import SimpleNamespace

import pytest
import trio
from trio.testing import MockClock

from handfoot_harness.league.scheduler import TeamTurns, share_tables


class Source:
    def __init__(self, session_seconds, starts_at=0):
        self.session_seconds, self.starts_at, self.seconds = session_seconds, starts_at, 0

    async def next_session(self):
        return self.play if trio.current_time() >= self.starts_at else None

    async def play(self):
        await trio.sleep(self.session_seconds)
        self.seconds += self.session_seconds


@pytest.mark.parametrize("tables", [1, 2, 3])
def test_long_sessions_get_half_of_the_time_and_an_idle_source_gives_up_its_half(tables):
    slow, quick = Source(60), Source(2, starts_at=3000)

    async def main():
        with trio.move_on_after(6000):
            await share_tables(SimpleNamespace(slots=tables), [slow, quick])

    trio.run(main, clock=MockClock(autojump_threshold=0))
    assert (slow.seconds / tables, quick.seconds / tables) == pytest.approx((4500, 1500), abs=120)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_two_busy_sources_share_one_table_equally_beside_an_idle_one(order):
    sources = [Source(10), Source(1), Source(1, starts_at=10**6)]

    async def main():
        with trio.move_on_after(600):
            await share_tables(SimpleNamespace(slots=1), [sources[place] for place in order])

    trio.run(main, clock=MockClock(autojump_threshold=0))
    assert [each.seconds for each in sources] == pytest.approx([300, 300, 0], abs=20)


def test_teams_get_equal_time_and_cannot_save_it_up():
    turns, seconds = TeamTurns(), {1: 0, 2: 0}
    for step in range(200):
        team = turns.choose([1] if step < 100 else [1, 2])
        turns.charge(team, cost := 10 if team == 1 else 2)
        seconds[team] += cost * (step >= 100)
    assert seconds[1] == pytest.approx(seconds[2], abs=20)
