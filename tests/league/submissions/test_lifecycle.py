"""Names, versions, limits, deadlines and finals, as the ledger keeps them."""

import hashlib
import time

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.db.finals import Stage, all_finals, finish_final
from handfoot_harness.league.db.league import read_deadline, set_deadline
from handfoot_harness.league.db.submissions import all_submissions, check_log
from handfoot_harness.league.db.users import all_users
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.finals.calling import call_final
from handfoot_harness.league.submissions.deadline import parse_deadline
from handfoot_harness.league.submissions.lifecycle import accept_or_reject, count_upload, enqueue, retire


@pytest.fixture
def members(database):
    with invitations.invite(database, ["ada", "bo"]):
        return all_users(database)


def send(database, user, name, hash, *, at=None, most=1, passed=None):
    submission, _ = enqueue(database, user, name, hash, at or time.time(), most)
    return submission if passed is None else accept_or_reject(database, submission, passed=passed, log="")


def states(database):
    return [(each.name, each.version, str(each.state)) for each in all_submissions(database)]


def test_only_a_version_that_passed_replaces_the_old_one(database, members):
    for name, hash, passed in (
        ("Cat", "1", True),
        ("cat", "2", False),
        ("CAT", "3", True),
        ("cat", "4", None),
    ):
        send(database, members[0], name, hash, passed=passed)
    assert states(database) == [
        ("Cat", 1, "replaced"),
        ("Cat", None, "rejected"),
        ("Cat", 2, "active"),
        ("Cat", None, "waiting"),
    ]


def test_the_same_files_again_are_no_new_version(database, members):
    first = send(database, members[0], "cat", "1", passed=True)
    assert enqueue(database, members[0], "cat", "1", time.time(), 1) == (first, False)


def test_a_name_stays_its_owners_even_when_retired_but_a_rejection_claims_none(database, members):
    ada, bo = members
    send(database, bo, "cat", "1", passed=False)
    send(database, ada, "cat", "2", passed=True)
    retire(database, "CAT")
    with pytest.raises(RefusedError, match="another owner"):
        send(database, bo, "Cat", "3")
    assert send(database, ada, "cat", "4", passed=True).version == 2


def test_a_bot_that_still_waits_counts_toward_a_users_limit(database, members):
    send(database, members[0], "cat", "1")
    with pytest.raises(RefusedError, match="handfoot submit cat=BOT"):
        send(database, members[0], "feeder", "2")
    assert send(database, members[0], "dog", "2", most=2).name == "dog"


def test_a_check_that_ends_after_a_retirement_or_a_revocation_admits_nothing(database, members):
    waiting = [send(database, user, user.name, "1") for user in members]
    retire(database, "ada")
    invitations.revoke(database, "bo")
    settled = [accept_or_reject(database, each, passed=True, log="") for each in waiting]
    assert [each.state for each in settled] == ["rejected", "rejected"]
    assert "retired" in check_log(database, settled[0])
    assert "revoked" in check_log(database, settled[1])


def test_uploads_are_limited_for_each_user_and_hour(database, members):
    ada, bo = members
    for user in (ada, ada, bo):
        count_upload(database, user, 2)
    with pytest.raises(RefusedError, match=r"limit of 2 uploads in an hour. Try again in \d\d min"):
        count_upload(database, ada, 2)
    database.row("UPDATE uploads SET at = at - 3600")
    count_upload(database, ada, 2)


def test_the_time_of_upload_counts_for_a_deadline_and_not_that_of_the_check(database, members):
    set_deadline(database, deadline := time.time() - 10)
    assert send(database, members[0], "cat", "1", at=deadline - 0.01, passed=True).state == "active"
    with pytest.raises(RefusedError, match="were frozen at"):
        send(database, members[1], "dog", "2", at=deadline)


@pytest.mark.parametrize("written", ["2999-03-01", "01/02/2999 10:00", "soon", "2001-03-01 10:00", ""])
def test_a_deadline_that_is_doubtful_or_past_is_refused(written):
    with pytest.raises(UsageError, match=r"a date and a time|has passed"):
        parse_deadline(written)


def test_a_deadline_may_name_its_time_zone():
    assert parse_deadline("2100-01-01 01:00+01:00") == parse_deadline(" 2100-01-01T00:00Z ") == 4102444800


def test_a_finals_hash_comes_first_and_its_seed_last(database, members):
    (announced,) = all_finals(database)
    with pytest.raises(UsageError, match="No member has a bot"):
        call_final(database, 2, with_house=True)
    for user in members:
        send(database, user, user.name, "1", passed=True)
    set_deadline(database, time.time() + 1000)
    with pytest.raises(UsageError, match="open until"):
        call_final(database, 2, with_house=True)
    set_deadline(database, None)

    called = call_final(database, 2, with_house=True)
    assert (called.stage, called.seed_hash, called.seed) == (Stage.CALLED, announced.seed_hash, None)
    assert read_deadline(database) <= time.time()
    assert call_final(database, 50, with_house=False) == called
    finish_final(database, called)
    over, following = all_finals(database)
    assert hashlib.sha256(over.seed.encode()).hexdigest() == announced.seed_hash != following.seed_hash
