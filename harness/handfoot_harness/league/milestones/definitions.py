"""Keep the league's milestones the same as in league.toml, also while the league runs."""

from contextlib import suppress
from typing import Final

import trio

from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.milestones import Milestone, set_milestones
from handfoot_harness.league.db.submissions import active_versions
from handfoot_harness.league.folder import League
from handfoot_harness.league.settings import FILE_NAME, MilestoneSettings, read_settings
from handfoot_harness.messages import log
from handfoot_harness.store.database import Database

_POLL_SECONDS: Final = 1


class CurrentMilestones:
    """This holds the milestones that the league plays now."""

    def __init__(self, league: League) -> None:
        self._league, self._path = league, league.folder / FILE_NAME
        with league.database() as database:
            self.all = self._store(database, league.settings.milestones)

    async def follow_file(self) -> None:
        """Apply changes to the milestones in league.toml, until cancelled. A wrong file changes nothing."""
        applied, last_text = self._league.settings.milestones, None
        while True:
            text = await self._read_file()
            await trio.sleep(_POLL_SECONDS)
            if text == last_text or text != await self._read_file():  # an editor may still be writing it
                continue
            last_text = text
            try:
                wanted = (await trio.to_thread.run_sync(read_settings, self._league.folder)).milestones
                if wanted != applied:
                    self.all, applied = await self._league.query(self._store, wanted), wanted
                    log.info("The milestones are now: %s.", ", ".join(each.name for each in wanted) or "none")
            except UsageError as error:
                log.warning("The milestones stay as they were. %s", error)

    async def _read_file(self) -> bytes:
        with suppress(OSError):
            return await trio.Path(self._path).read_bytes()
        return b""

    def _store(self, database: Database, wanted: tuple[MilestoneSettings, ...]) -> list[Milestone]:
        try:
            milestones = [find_opponent(database, each) for each in wanted]
        except UsageError as error:
            raise UsageError(f"{self._path}: {error}") from None
        set_milestones(database, milestones)
        return milestones


def find_opponent(database: Database, wanted: MilestoneSettings) -> Milestone:
    """Return a milestone with its house bot's active version, or raise `UsageError` if there is none."""
    house = {each.name.lower(): each for each in active_versions(database) if each.user is None}
    if wanted.against.lower() not in house:
        raise UsageError(
            f"the milestone {wanted.name} is against {wanted.against[:60]!r}, which is not a house bot. "
            f"Choose from {', '.join(house)}, or add it to `house` and restart."
        )
    return Milestone(wanted.name, house[wanted.against.lower()], wanted.score, wanted.games)
