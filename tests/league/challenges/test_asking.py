import pytest

from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.challenges.asking import challenge_with_version, games_left_today
from handfoot_harness.league.db.challenges import cancel_challenge
from handfoot_harness.league.db.users import all_users
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.submissions import lifecycle


@pytest.fixture
def ask(database):
    lifecycle.add_house_bot(database, "greedy", "greedy", "0")
    with invitations.invite(database, ["ada", "bo", "cy"], teams={"ada": "Red", "bo": "Red"}):
        users = {user.name: user for user in all_users(database)}
    sent, _ = lifecycle.enqueue(database, users["ada"], "cat", "1", 0, 1)
    lifecycle.accept_or_reject(database, sent, passed=True, log="")
    return lambda user, rival, games: challenge_with_version(database, users[user], rival, games, 10)


def test_a_team_shares_one_allowance_which_returns_after_a_day(database, ask):
    first = ask("ada", "Greedy", 5)
    with pytest.raises(RefusedError, match=r"4 of its 10 .* 6 games in 24 hours"):
        ask("bo", "greedy", 6)
    cancel_challenge(database, first, "", 2)
    ask("bo", "greedy", 6)
    assert games_left_today(database, first.team, 10) == 2
    database.execute("UPDATE challenges SET asked_at = asked_at - 86400")
    assert games_left_today(database, first.team, 10) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ada", "gredy", 2), "Did you mean 'greedy'"),
        (("ada", "cat", 2), "cannot play itself"),
        (("cy", "cat", 2), "no active bot"),
        (("ada", "greedy", 0), "from 1 to 10"),
        (("ada", "greedy", 10**18), "from 1 to 10"),
    ],
)
def test_a_wrong_challenge_is_explained(ask, arguments, message):
    with pytest.raises(RefusedError, match=message):
        ask(*arguments)
