"""The tables at which people play, with real bots and a league that is not served."""

import pytest
import trio

from handfoot_harness.league.challenges import people
from handfoot_harness.league.db.challenges import challenge_by_id
from handfoot_harness.league.db.users import all_users
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.running import PlayOptions, run_league
from handfoot_harness.league.waiting_tables import CoreQueue
from tests.league.leagues import ServedLeague


@pytest.mark.slow
async def test_tables_are_limited_and_an_idle_one_is_freed(handfoot):
    club = ServedLeague(handfoot, tables_for_people=1)
    club.invite("ada"), club.invite("bo")
    ada, bo = await club.league.query(all_users)
    async with run_league(club.league, PlayOptions(jobs=1, trust_bots=True)) as running:
        first = await running.people.sit_down(ada, "greedy")
        with pytest.raises(RefusedError, match="taken"):
            await running.people.sit_down(bo, "greedy")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(people, "IDLE_SECONDS", 3)
            second = await running.people.sit_down(ada, "greedy")
            while (await club.league.query(challenge_by_id, second.id)).state == "playing":
                await trio.sleep(0.1)
        await running.people.sit_down(bo, "greedy")
    assert "another table" in (await club.league.query(challenge_by_id, first.id)).problem
    assert "Nobody had moved" in (await club.league.query(challenge_by_id, second.id)).problem


def test_seats_think_in_turn_and_one_that_leaves_gives_up_its_place():
    cores, thinking = CoreQueue(1), []
    for seat in "abc":
        cores.enter(seat, lambda seat=seat: thinking.append(seat))
    cores.leave("b")
    assert thinking == ["a"]
    cores.leave("a")
    assert thinking == ["a", "c"]
