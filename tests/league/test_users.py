"""Invitations, rosters and tokens."""

import csv
import io

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.league import users
from handfoot_harness.league.refusals import RefusedError
from handfoot_harness.league.roster import Invitee, read_roster

CLASS = [Invitee("Ada Byron", "ada@example.org"), Invitee("Zoë O'Neil", "zoe@example.org")]
CLEAN = "name,email\nAda Byron,ada@example.org\nZoë O'Neil,zoe@example.org\n"


def roster(tmp_path, saved):
    (path := tmp_path / "class.csv").write_bytes(saved.encode() if isinstance(saved, str) else saved)
    return read_roster(str(path))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        "Card games 101\n\n" + CLEAN.replace("name,email", " Full Name , E-mail ").replace("'", "’"),
        "Id,First name,Last name,Email\n1,Ada,Byron,ada@example.org\n,,,\n2,Zoë,O'Neil,zoe@example.org",
    ],
)
def test_a_roster_is_read_however_it_was_saved(tmp_path, saved):
    assert roster(tmp_path, saved) == CLASS


def test_a_plain_list_needs_no_header_and_an_address_is_not_made_public(tmp_path):
    assert roster(tmp_path, "# 2030\nAda\n\nbo@example.org\n") == [
        Invitee("Ada"),
        Invitee("bo", "bo@example.org"),
    ]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("ada\nbo\nADA\n", "lines 1 and 3"),
        ("ada\n=1+1\n", "line 2: .* cannot be a user's name"),
        ("<script>\n", "cannot be a user's name"),
        ("House\n", "reserved"),
        ("Byron, Ada\n", "header"),
        ("user,email\nada,none\n", "not an email address"),
        ("user,email\n", "names nobody"),
    ],
)
def test_a_doubtful_roster_is_refused_whole(tmp_path, saved, message):
    with pytest.raises(UsageError, match=message):
        roster(tmp_path, saved)


def test_a_token_is_printed_alone_and_stored_only_as_a_hash(handfoot, league, ledger):
    printed = handfoot("league", "invite", league.folder, "Ada").stdout
    assert users.authenticate(ledger, printed).name == "Ada"
    (token,) = printed.split()
    assert not any(token[3:].encode() in file.read_bytes() for file in league.folder.iterdir())
    assert "--renew" in handfoot("league", "invite", league.folder, "ada", status=2).stderr
    assert users.authenticate(ledger, token).name == "Ada"


def test_a_roster_given_again_invites_only_those_who_are_new(handfoot, league, ledger):
    with users.invite(ledger, ["Ada Byron"]) as earlier:
        pass
    printed = handfoot("league", "invite", league.folder, "--roster", handfoot.write("class.csv", CLEAN))
    (row,) = csv.DictReader(io.StringIO(printed.stdout))
    assert (row["user"], row["email"]) == ("Zoë O'Neil", "zoe@example.org")
    assert users.authenticate(ledger, row["token"]).name == "Zoë O'Neil"
    assert users.authenticate(ledger, earlier["Ada Byron"]).name == "Ada Byron"


def test_tokens_that_could_not_be_printed_do_not_count(ledger):
    with pytest.raises(BrokenPipeError), users.invite(ledger, ["ada"]):
        raise BrokenPipeError
    assert users.all_users(ledger) == []


def test_renewing_or_revoking_ends_the_old_token(ledger):
    with users.invite(ledger, ["ada"]) as first, pytest.raises(UsageError, match="Did you mean 'ada'"):
        users.revoke(ledger, "adda")
    with users.invite(ledger, ["ada"], renew=True) as second:
        pass
    assert users.authenticate(ledger, second["ada"]).name == "ada"
    users.revoke(ledger, "ADA")
    for token in (first["ada"], second["ada"], ""):
        with pytest.raises(RefusedError, match="unknown, or was revoked"):
            users.authenticate(ledger, token)
