from types import SimpleNamespace

import pytest
import trio
from trio.testing import MockClock

from handfoot_harness.league.scheduler import share_tables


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
