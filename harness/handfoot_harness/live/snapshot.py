"""This module keeps the latest standings and tables, for any number of screens."""

from collections.abc import Sequence
from typing import Final

import trio

from handfoot_harness.errors import HandfootError
from handfoot_harness.live.feed import Ending, Feed, FeedEvent, Leaderboard, Tables

_RETRY_SECONDS: Final = 1


class FeedSnapshot:
    """A snapshot holds the latest state that a feed has reported."""

    def __init__(self) -> None:
        self.leaderboard: Leaderboard | None = None
        self.tables = Tables()
        self.ending: Ending | None = None
        self.problem = ""
        """Why the feed cannot be read just now."""
        self.changed = trio.Event()
        """This event is set, and then replaced, at every change."""

    async def follow_feed(self, feed: Feed) -> None:
        """Follow a feed for ever, and connect again whenever it fails."""
        while True:
            try:
                await feed.watch(self.on_event)
            except HandfootError as error:
                self.problem = str(error)
                self._announce()
            await trio.sleep(_RETRY_SECONDS)

    async def on_event(self, events: Sequence[FeedEvent]) -> None:
        self.ending, self.problem = None, ""
        for item in events:
            match item:
                case Leaderboard():
                    self.leaderboard = item
                case Tables():
                    self.tables = item
                case Ending():
                    self.ending = item
        self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()
