"""Find the games that a bot lost by a fault: on the ladder, in finals and at milestones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from handfoot_harness.league.db.games import latest_public_forfeits
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.finals.calling import begun_finals, final_entrants
from handfoot_harness.league.folder import League
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.printing import printable
from handfoot_harness.store import games
from handfoot_harness.store.database import Database
from handfoot_harness.store.games import GameStore

_FAULTS_SHOWN: Final = 20


@dataclass(frozen=True, slots=True)
class ForfeitEntry:
    """An entry describes one game that a bot lost by a fault."""

    game: GameId
    version: int
    reason: str
    detail: str


def latest_faults(
    database: Database, league: League, versions: Sequence[Submission], *, with_milestones: bool = False
) -> list[ForfeitEntry]:
    """Return the latest faults of these versions: those of the ladder, the milestones and then each final."""
    by_label = {each.label: each for each in versions}
    with GameStore.open(league.folder) as store:
        faults = _read(store, by_label)
    if with_milestones and (league.milestones_folder / games.FILE_NAME).exists():
        with GameStore.open(league.milestones_folder) as store:
            faults += _read(store, by_label, is_milestone=True)
    for final in begun_finals(database, league):
        with GameStore.open(league.final_folder(final.number)) as store:
            entrants = final_entrants(database, final, store).items()
            by_name = {name: each for name, each in entrants if each.label in by_label}
            faults += _read(store, by_name, final=final.number)
    return faults


def _read(
    store: GameStore, versions: dict[str, Submission], *, final: int = 0, is_milestone: bool = False
) -> list[ForfeitEntry]:
    """Read the latest faults in one store. `versions` has them by the names that the store uses."""
    faults = []
    for number, name in reversed(latest_public_forfeits(store, list(versions), _FAULTS_SHOWN)):
        if (played := store.private_game(number)) and (forfeit := played.record.forfeit):
            game, version = GameId(number, final, is_milestone), versions[name].version or 0
            faults.append(ForfeitEntry(game, version, str(forfeit.reason), printable(forfeit.detail)))
    return faults
