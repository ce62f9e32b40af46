"""Read the results of the finals that are over."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from handfoot_harness.league.db.finals import Stage
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.finals.calling import begun_finals, final_entrants
from handfoot_harness.league.folder import League
from handfoot_harness.ratings import Results, Standing
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.store.database import Database
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.scoreboard import Scoreboard


@dataclass(frozen=True, slots=True)
class ResultInFinal:
    """This is how one version did in one final."""

    final: int
    version: Submission
    rank: int
    standing: Standing
    results: Results


@lru_cache(maxsize=8)
def final_results(folder: Path) -> Results:
    with GameStore.open(folder) as store:
        return Scoreboard.read(store).results()


def results_in_finals(database: Database, league: League, name: str) -> list[ResultInFinal]:
    """Return a bot's result in each finished final that it played, the latest first."""
    found = []
    for final in reversed(begun_finals(database, league)):
        if final.stage is Stage.FINISHED:
            with GameStore.open(folder := league.final_folder(final.number)) as store:
                version = final_entrants(database, final, store).get(name)
            results = final_results(folder)
            found += [
                ResultInFinal(final.number, version, ranks(results)[name], each, results)
                for each in results.standings
                if version and each.name == name
            ]
    return found
