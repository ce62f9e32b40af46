"""Keep the tables busy, and share them equally between the ladder, the milestones and challenges."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Final, Protocol, TypeAlias

import trio

from handfoot_harness.executors.base import Executor

SESSION_SECONDS: Final = 10
"""After this long, a session begins no new deal."""
SUSPEND_SECONDS: Final = 600
"""How long a version that cannot start is left out."""

_IDLE_SECONDS: Final = 0.5
_MAX_LEAD_SECONDS: Final = 120

Session: TypeAlias = Callable[[], Awaitable[None]]
"""A session plays a few deals of one pairing at one table."""


class GameSource(Protocol):
    async def next_session(self) -> Session | None:
        """Reserve the games that should be played next, or return None if there are none."""


class TeamTurns:
    """This lets teams take turns, so that each gets the same time however slow its work is."""

    def __init__(self) -> None:
        self._seconds_used: defaultdict[int, float] = defaultdict(float)

    def choose(self, teams: Iterable[int]) -> int:
        """Return the team that has had the least time, or the first of several such."""
        chosen = min(teams, key=self._seconds_used.__getitem__)
        # Only time used in excess of the others counts, so that nobody can save up time while idle.
        least = self._seconds_used[chosen]
        for team, seconds in self._seconds_used.items():
            self._seconds_used[team] = max(seconds - least, 0)
        return chosen

    def charge(self, team: int, seconds: float) -> None:
        self._seconds_used[team] += seconds


@dataclass
class _Share:
    source: GameSource
    tables: int = 0
    lead: float = 0
    """How many more seconds of the tables' time it has had than the source that has had least."""


async def share_tables(executor: Executor, sources: Sequence[GameSource]) -> None:
    """Play until cancelled. A free table goes to the source with the fewest tables, and then the least time.

    A source with nothing to play leaves its share to the others.
    """
    shares, table_freed = [_Share(source) for source in sources], trio.Event()

    async def play(share: _Share, session: Session) -> None:
        began = trio.current_time()
        await session()
        share.tables -= 1
        share.lead += trio.current_time() - began
        least = min(each.lead for each in shares)
        for each in shares:
            each.lead = min(each.lead - least, _MAX_LEAD_SECONDS)
        table_freed.set()

    async with trio.open_nursery() as nursery:
        while True:
            while sum(share.tables for share in shares) >= executor.slots:
                table_freed = trio.Event()
                with trio.move_on_after(1):  # a cluster may have grown
                    await table_freed.wait()
            for place, share in enumerate(order := sorted(shares, key=lambda each: (each.tables, each.lead))):
                if session := await share.source.next_session():
                    share.tables += 1
                    nursery.start_soon(play, share, session)
                    for idle in order[:place]:  # nobody can save up the time that they did not want
                        idle.lead = max(idle.lead, share.lead)
                    break
            else:
                await trio.sleep(_IDLE_SECONDS)
