from dataclasses import replace

import pytest

from handfoot import Forfeit, Game, Reason
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.settings import Entrant, RunSettings
from handfoot_harness.web import RunSource
from tests.live.games import TWO_ROUNDS, table_events
from tests.web.sites import HOSTILE_NAME, HOSTILE_NOTE, serving


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Three of twelve games. Game 2 has hostile names and a hostile note, and game 3 ends with a crash."""
    folder = tmp_path_factory.mktemp("run")
    entrants = tuple(Entrant(name, "0", place) for place, name in enumerate(["ada", "bo", HOSTILE_NAME]))
    GameStore.create(folder, {"run": RunSettings(entrants=entrants, games=4, rules=TWO_ROUNDS).to_json()})
    with GameStore.open(folder, write=True) as store:
        store.add(table_events(1)[-1].played)
        store.add(table_events(2, ("ada", HOSTILE_NAME), HOSTILE_NOTE)[-1].played)
        played = table_events(3, ("bo", HOSTILE_NAME))[-1].played
        game = Game(TWO_ROUNDS, [each.deck for each in played.record.rounds])
        for action in played.record.rounds[0].actions[:20]:
            game.apply(action)
        game.forfeit(Forfeit(1, Reason.CRASH, HOSTILE_NOTE))
        cut = game.record()
        record = replace(played.record, rounds=cut.rounds, totals=cut.totals, forfeit=cut.forfeit)
        store.add(replace(played, record=record, fault_output=HOSTILE_NOTE))
    return folder


@pytest.fixture(scope="module")
def url(run):
    with serving(RunSource(run)) as served:
        yield served.url
