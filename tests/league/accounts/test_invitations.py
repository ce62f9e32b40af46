"""Invitations, rosters and tokens."""

import csv
import io
import os
import select

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.errors import RefusedError

CLEAN = "name,email\nAda Byron,ada@example.org\nZoë O'Neil,zoe@example.org\n"


def test_a_token_is_printed_alone_and_stored_only_as_a_hash(handfoot, league, database):
    printed = handfoot("league", "invite", league.folder, "Ada").stdout
    assert invitations.authenticate(database, printed).name == "Ada"
    (token,) = printed.split()
    assert not any(token[3:].encode() in file.read_bytes() for file in league.folder.iterdir())
    assert "--renew" in handfoot("league", "invite", league.folder, "ada", status=2).stderr
    assert invitations.authenticate(database, token).name == "Ada"


def test_a_roster_given_again_invites_only_those_who_are_new(handfoot, league, database):
    with invitations.invite(database, ["Ada Byron"]) as earlier:
        pass
    printed = handfoot("league", "invite", league.folder, "--roster", handfoot.write("class.csv", CLEAN))
    (row,) = csv.DictReader(io.StringIO(printed.stdout))
    assert (row["user"], row["email"]) == ("Zoë O'Neil", "zoe@example.org")
    assert invitations.authenticate(database, row["token"]).name == "Zoë O'Neil"
    assert invitations.authenticate(database, earlier["Ada Byron"]).name == "Ada Byron"


def invited(handfoot, league, roster, **options):
    printed = handfoot("league", "invite", league.folder, "--roster", roster, **options).stdout
    return {row["user"]: row["token"] for row in csv.DictReader(io.StringIO(printed))}


@pytest.mark.parametrize("ending", ["killed", "pager closed"])
def test_an_invitation_that_waits_for_its_reader_blocks_nobody_and_loses_nobody(
    handfoot, league, database, ending
):
    roster = handfoot.write("class.txt", "".join(f"student-{number}\n" for number in range(3000)))
    paused = handfoot.start("league", "invite", league.folder, "--roster", roster)
    assert select.select([paused.stdout], [], [], 120)[0]
    _, (name, token, _) = (paused.stdout.readline().split(",") for _ in range(2))
    assert invitations.authenticate(database, token).name == name
    database.set_busy_timeout(0)
    assert database.row("PRAGMA wal_checkpoint(TRUNCATE)") == (0, 0, 0)
    paused.kill() if ending == "killed" else paused.stdout.close()
    assert paused.wait() != 0
    assert len(invited(handfoot, league, roster)) == 3000
    assert invited(handfoot, league, roster) == {}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_token_that_a_full_disk_swallows_is_replaced_by_the_same_command(handfoot, league, database):
    with open("/dev/full", "w") as full:
        failed = handfoot.start("league", "invite", league.folder, "ada", stdout=full)
    assert "run the same command again" in failed.communicate()[1]
    assert (
        invitations.authenticate(database, handfoot("league", "invite", league.folder, "ada").stdout).name
        == "ada"
    )


def test_names_stay_distinct_under_an_ascii_locale(handfoot, league):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert list(invited(handfoot, league, handfoot.write("class", "Zoë\nZoé\n"), env=ascii_only)) == [
        "Zoë",
        "Zoé",
    ]
    assert r"Zo\xeb" in handfoot("league", "users", league.folder, env=ascii_only).stdout


def test_renewing_or_revoking_ends_the_old_token(database):
    with (
        invitations.invite(database, ["ada"]) as first,
        pytest.raises(UsageError, match="Did you mean 'ada'"),
    ):
        invitations.revoke(database, "adda")
    with invitations.invite(database, ["ada"], renew=True) as second:
        pass
    assert invitations.authenticate(database, second["ada"]).name == "ada"
    invitations.revoke(database, "ADA")
    for token in (first["ada"], second["ada"], ""):
        with pytest.raises(RefusedError, match="unknown, or was revoked"):
            invitations.authenticate(database, token)
