"""Keep the league's milestones the same as in league.toml, also while the league runs."""

from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.milestones import Milestone, set_milestones
from handfoot_harness.league.db.submissions import active_versions
from handfoot_harness.league.folder import League
from handfoot_harness.league.settings import FILE_NAME, MilestoneSettings
from handfoot_harness.messages import log
from handfoot_harness.store.database import Database


class CurrentMilestones:
    """This holds the milestones that the league plays now."""

    def __init__(self, league: League) -> None:
        self._league, self._path = league, league.folder / FILE_NAME
        self._applied = league.settings.milestones
        with league.database() as database:
            self.all = self._store(database, self._applied)

    async def apply(self, wanted: tuple[MilestoneSettings, ...]) -> None:
        """Play these milestones from now on, or raise `UsageError` and change nothing."""
        if wanted != self._applied:
            self.all, self._applied = await self._league.query(self._store, wanted), wanted
            log.info("The milestones are now: %s.", ", ".join(each.name for each in wanted) or "none")

    def _store(self, database: Database, wanted: tuple[MilestoneSettings, ...]) -> list[Milestone]:
        try:
            milestones = [find_opponent(database, each) for each in wanted]
        except UsageError as error:
            raise UsageError(f"{self._path}: {error}") from None
        set_milestones(database, milestones)
        return milestones


def find_opponent(database: Database, wanted: MilestoneSettings) -> Milestone:
    """Return a milestone with its house bot's active version, or raise `UsageError` if there is none."""
    house = {each.name.lower(): each for each in active_versions(database) if each.team is None}
    if wanted.against.lower() not in house:
        raise UsageError(
            f"the milestone {wanted.name} is against {wanted.against[:60]!r}, which is not a house bot. "
            f"Choose from {', '.join(house)}, or add it to `house` and restart."
        )
    return Milestone(wanted.name, house[wanted.against.lower()], wanted.score, wanted.games)
