"""Teams, moves between them, and signing up by a link. No league is served here."""

import time

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.accounts.roster import read_roster
from handfoot_harness.league.accounts.sign_up import offer_link, sign_up
from handfoot_harness.league.accounts.teams import team_code
from handfoot_harness.league.db import milestones
from handfoot_harness.league.db.submissions import active_versions
from handfoot_harness.league.db.users import all_users, user_by_name
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.milestones.grades import read_grades
from handfoot_harness.league.submissions import lifecycle
from handfoot_harness.league.submissions.starter_archives import default_bot_name


def invite(database, **teams):
    with invitations.invite(database, list(teams), teams=teams) as tokens:
        return tokens


def upload(database, user, name):
    sent, _ = lifecycle.enqueue(
        database, user_by_name(database, user), name, str(time.time()), time.time(), 1
    )
    return lifecycle.accept_or_reject(database, sent, passed=True, log="")


def grades(database):
    return {user.name: row[0].cell for user, row in read_grades(database, ["easy"]).rows}


def bots(database):
    return {each.label: each.owner for each in active_versions(database) if each.team}


@pytest.fixture
def tokens(database):
    """Red has passed a milestone with `cat`. Cy plays alone."""
    lifecycle.add_house_bot(database, "greedy", "greedy", "0")
    milestones.set_milestones(database, [milestones.Milestone("easy", active_versions(database)[0], 0.5, 2)])
    tokens = invite(database, ada="Red", bo="red", cy="")
    upload(database, "ada", "cat")
    milestones.finish_attempt(database, milestones.unfinished_attempts(database)[0], passed=True)
    return tokens


def test_teammates_share_a_bot_its_limits_and_its_passes(database, tokens):
    assert upload(database, "bo", "cat").label == "cat@2"
    with pytest.raises(RefusedError, match="already have cat"):
        upload(database, "bo", "dog")
    with pytest.raises(RefusedError, match="another owner"):
        upload(database, "cy", "cat")
    lifecycle.count_upload(database, user_by_name(database, "ada"), 1)
    with pytest.raises(RefusedError, match="limit of 1"):
        lifecycle.count_upload(database, user_by_name(database, "bo"), 1)
    assert grades(database) == {"ada": "pass", "bo": "pass", "cy": ""}


def test_revoking_one_member_leaves_the_others_and_changes_the_teams_code(database, tokens):
    code = team_code(database, team := user_by_name(database, "ada").team)
    invitations.revoke(database, "ada")
    assert invitations.authenticate(database, tokens["bo"]).team == team
    assert upload(database, "bo", "cat").version == 2
    assert team_code(database, team) != code


def test_a_moved_user_keeps_their_token_and_the_passes_of_their_own_time(database, tokens):
    assert invite(database, ada="cy") == {}
    assert invitations.authenticate(database, tokens["ada"]).team_name == "cy"
    assert (grades(database), bots(database)) == ({"ada": "pass", "bo": "pass", "cy": ""}, {"cat@1": "Red"})
    invite(database, cy="Red")
    assert grades(database)["cy"] == "pass"
    invite(database, cy="Blue")  # so a move by mistake can be undone
    assert grades(database)["cy"] == ""


def test_the_last_member_takes_the_team_to_a_new_name_and_retires_its_bot_by_joining_another(
    database, tokens
):
    upload(database, "cy", "owl")
    invite(database, cy="Blue")
    assert bots(database) == {"cat@1": "Red", "owl@1": "Blue"}
    invite(database, cy="Red")
    assert bots(database) == {"cat@1": "Red"}


def test_a_user_never_lands_in_a_team_just_by_having_its_name(database):
    with pytest.raises(UsageError, match="name of another team"):
        invite(database, red="", ada="Red")
    assert all_users(database) == []


def test_a_roster_gives_teams_and_says_which_columns_it_ignores(tmp_path):
    (file := tmp_path / "class.csv").write_text("Name;Team name;Lab group\nAda; R&D ;1\nBo;;2\n")
    roster = read_roster(str(file))
    assert [(each.name, each.team) for each in roster.invitees] == [("Ada", "R&D"), ("Bo", "")]
    assert "'Lab group' is ignored" in roster.notes[-1]


@pytest.mark.parametrize(
    ("user", "name"),
    [
        ("José Núñez", "Jose-Nunez"),
        ("Søren O'Groß", "Soren-O-Gross"),
        ("李明", "team-1"),
        ("Human", "team-1"),
    ],
)
def test_a_starter_is_named_after_its_team(database, user, name):
    invite(database, **{user: ""})
    assert default_bot_name(database, all_users(database)[0]) == name


def test_a_member_renames_only_their_own_bot_and_to_a_free_name(league, database, tokens):
    def rename(user, old, new):
        return lifecycle.rename(database, user_by_name(database, user), old, new, league.settings)

    for arguments in [
        ("cy", "cat", "x"),
        ("bo", "cat", "greedy"),
        ("bo", "cat", "<b>"),
        ("bo", "greedy", "x"),
    ]:
        with pytest.raises(RefusedError):
            rename(*arguments)
    assert rename("bo", "cat", "lion").hash == rename("ada", "lion", "cat").hash
    assert (bots(database), grades(database)["ada"]) == ({"cat@2": "Red"}, "pass")


def test_people_sign_up_alone_with_a_new_team_or_with_a_code(database):
    secret = offer_link(database, uses=None, until=None, renew=False).secret

    def join(name, team="", code=""):
        return invitations.authenticate(database, sign_up(database, secret, name, team, code))

    ada = join("Ada", "Red")
    assert join("Bo", code=f" {team_code(database, ada.team).lower()} ").team == ada.team
    assert join("Cy").team_name == "Cy"
    invitations.revoke(database, "cy")
    for wrong in [("cy",), ("Di", "red"), ("red",), ("Di", "", "WRONG"), ("<b>",), ("Di", "house")]:
        with pytest.raises(RefusedError):
            join(*wrong)
    assert len(all_users(database)) == 3


def test_a_link_can_be_limited_and_cancelled(database):
    link = offer_link(database, uses=1, until=None, renew=False)
    sign_up(database, link.secret, "Ada", "", "")
    with pytest.raises(RefusedError, match="closed"):
        sign_up(database, link.secret, "Bo", "", "")
    assert offer_link(database, uses=5, until=time.time() - 1, renew=False).secret == link.secret
    with pytest.raises(RefusedError, match="closed"):
        sign_up(database, link.secret, "Bo", "", "")
    assert offer_link(database, uses=None, until=None, renew=True).is_open
    with pytest.raises(RefusedError, match="cancelled"):
        sign_up(database, link.secret, "Bo", "", "")
