"""Which versions attempt a milestone, and the grades that follow. No games are played here."""

import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.db import milestones
from handfoot_harness.league.db.submissions import active_versions
from handfoot_harness.league.db.users import all_users
from handfoot_harness.league.milestones.grades import read_grades
from handfoot_harness.league.milestones.progress import AttemptProgress, SetResult
from handfoot_harness.league.submissions import lifecycle


@pytest.fixture
def easy(database):
    lifecycle.add_house_bot(database, "greedy", "greedy", "0")
    with invitations.invite(database, ["ada", "bo", "1-2", "Zoë, Jr"]):
        pass
    milestone = milestones.Milestone("easy", active_versions(database)[0], 0.55, 100)
    milestones.set_milestones(database, [milestone])
    return milestone


def upload(database, name, at, passed=True):
    user = next(user for user in all_users(database) if user.name == name)
    sent, _ = lifecycle.enqueue(database, user, name, str(at), at, 1)
    return lifecycle.accept_or_reject(database, sent, passed=passed, log="")


def queued(database):
    return [(each.version.label, each.milestone.name) for each in milestones.unfinished_attempts(database)]


def finish_first(database, passed):
    milestones.finish_attempt(database, milestones.unfinished_attempts(database)[0], passed=passed)


def grade(database, before=math.inf):
    return next(row[0] for user, row in read_grades(database, ["easy"], before).rows if user.name == "ada")


def test_a_pass_stays_and_counts_by_when_its_upload_arrived(database, easy):
    for at in (10, 20, 30):
        upload(database, "ada", at)
    assert queued(database) == [("ada@1", "easy"), ("ada@2", "easy"), ("ada@3", "easy")]
    finish_first(database, passed=False)
    assert grade(database).state == "pending"
    finish_first(database, passed=True)
    upload(database, "ada", 40)
    assert queued(database) == []
    assert grade(database).attempt.version.version == 2
    assert [grade(database, before).state for before in (10, 20, 21)] == ["none", "fail", "pass"]

    lifecycle.retire(database, "ada")
    milestones.set_milestones(database, [replace(easy, score=0.9)])
    assert (queued(database), grade(database).state) == ([], "pass")


def test_a_new_or_changed_milestone_is_tried_by_every_version_on_new_deals(database, easy):
    upload(database, "ada", 1), upload(database, "ada", 2), upload(database, "bo", 3)
    milestones.set_milestones(database, [replace(easy, games=10), replace(easy, name="hard")])
    lifecycle.retire(database, "bo")
    assert queued(database) == [("ada@1", "easy"), ("ada@1", "hard"), ("ada@2", "easy"), ("ada@2", "hard")]
    attempts = milestones.all_attempts(database)
    deals = [deal for each in attempts for index in (0, 1) for deal in each.deals(index)]
    assert len(set(deals)) == len(deals)
    assert len({each.seed for each in attempts}) == len(attempts) == 9


def test_a_milestone_added_after_a_deadline_grades_the_version_that_was_in_time(database, easy):
    milestones.set_milestones(database, [])
    upload(database, "ada", 10), upload(database, "ada", 30)
    assert grade(database, before=20).state == "pending"
    milestones.set_milestones(database, [easy])
    finish_first(database, passed=False), finish_first(database, passed=True)
    assert [grade(database, before).state for before in (20, 40)] == ["fail", "pass"]
    milestones.set_milestones(database, [replace(easy, score=0.3)])
    assert queued(database) == [("ada@1", "easy")]


def test_a_copy_stands_until_another_version_passes(database, easy):
    for at in (10, 20, 30):
        upload(database, "ada", at)
    milestones.finish_attempt(database, milestones.all_attempts(database)[0], passed=True, copy_of="steady")
    finish_first(database, passed=False), finish_first(database, passed=True)
    assert [grade(database, before).cell for before in (15, 25, 35)] == ["copy", "copy", "pass"]
    assert grade(database, before=15).to_json()["copy_of"] == "steady"


def test_grades_says_why_a_cell_is_empty_unless_nothing_was_submitted(handfoot, league, database, easy):
    table = '[[milestones]]\nname="{}"\nagainst="{}"\nscore=0.55\ngames=100\n'
    tables = [("easy", "greedy"), ("new", "greedy"), ("typo", "gredy")]
    (league.folder / "league.toml").write_text("".join(table.format(*each) for each in tables))
    upload(database, "ada", 1), upload(database, "bo", 2), upload(database, "1-2", 3, passed=False)
    lifecycle.retire(database, "bo")
    milestones.set_milestones(database, [easy])
    assert queued(database) == [("ada@1", "easy")]
    said = handfoot("league", "grades", league.folder).stderr
    for reason in (
        "typo is against 'gredy', which is not a house bot",
        "has not applied the milestone new",
        "at easy (ada), because an upload is waiting",
        "at easy (bo), because the bot was retired",
        "at easy (1-2), because every upload was rejected",
    ):
        assert reason in said
    assert "Zoë" not in said
    assert "the milestone easy" not in said


@pytest.mark.parametrize("meanwhile", [[], [{"score": 0.5}], [{"score": 0.5, "name": "EASY"}]])
def test_an_upload_keeps_its_attempt_while_its_milestone_is_edited(database, easy, meanwhile):
    upload(database, "ada", 100), upload(database, "ada", 200)
    milestones.set_milestones(database, [replace(easy, **changes) for changes in meanwhile])
    assert len(queued(database)) == 2 * len(meanwhile)
    milestones.set_milestones(database, [easy])
    assert queued(database) == [("ada@1", "easy"), ("ada@2", "easy")]
    finish_first(database, passed=True)
    milestones.set_milestones(database, [replace(easy, name="Easy")])
    assert (queued(database), grade(database, before=150).state) == ([], "pass")


def test_a_pass_does_not_cancel_the_attempt_of_an_earlier_upload(database, easy):
    for at in (10, 20, 30):
        upload(database, "ada", at)
    milestones.finish_attempt(database, milestones.unfinished_attempts(database)[1], passed=True)
    assert (queued(database), grade(database).attempt.version.version) == ([("ada@1", "easy")], 2)
    finish_first(database, passed=True)
    assert grade(database).attempt.version.version == 1


@pytest.mark.parametrize(
    ("wins", "passed"), [([], None), ([54], False), ([55], None), ([100, 54], False), ([55, 55], True)]
)
def test_the_score_must_be_reached_in_both_sets(database, easy, wins, passed):
    upload(database, "ada", 1)
    sets = [SetResult(each, 0, 100 - each, 0, 0, 1) for each in wins]
    assert AttemptProgress(milestones.all_attempts(database)[0], sets).has_passed is passed


def test_grades_has_a_row_for_every_user_and_is_safe_in_a_spreadsheet(handfoot, league, database, easy):
    (league.folder / "league.toml").write_text('[[milestones]]\nname="easy"\nagainst="greedy"\nscore=0.55')
    upload(database, "ada", 1), upload(database, "bo", 2)
    finish_first(database, passed=True), finish_first(database, passed=False)
    expected = 'user,easy\n\'1-2,\nada,pass\nbo,fail\n"Zoë, Jr",\n'
    assert handfoot("league", "grades", league.folder).stdout == expected
    handfoot("league", "grades", league.folder, "--out", "grades.csv")
    assert (handfoot.folder / "grades.csv").read_bytes() == expected.encode("utf-8-sig")


def test_the_chances_of_passing_in_the_docs_are_right():
    page = (Path(__file__).parents[3] / "docs" / "milestones.md").read_text()
    rows = re.findall(r"^\| (\d+)% \| ([\d.]+)% \| ([\d.]+)% \| ([\d.]+)% \|$", page, re.MULTILINE)
    assert len(rows) > 4
    for share, *shown in (map(float, row) for row in rows):
        p = share / 100
        one_set = sum(math.comb(200, wins) * p**wins * (1 - p) ** (200 - wins) for wins in range(120, 201))
        attempt = one_set**milestones.SETS
        chances = (one_set, attempt, 1 - (1 - attempt) ** 20)
        assert shown == pytest.approx([100 * each for each in chances], abs=0.05)
