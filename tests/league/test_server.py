"""One league in its sandbox, as its members use it: by command, through the API and in the pages."""

import json
import re
import shutil
import tarfile

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from handfoot_harness.errors import HandfootError
from handfoot_harness.league.service.grpc_names import SERVICE
from handfoot_harness.model.rules_files import load_rules
from handfoot_protocol.v1 import league_pb2 as pb
from tests.commands import Handfoot, wait_until
from tests.league.leagues import MANIFEST, ServedLeague, bot, tarred, zipped

SECRET = "<script>my plan</script>"
CHATTY = bot(f"print('[red]\\x1b[2J{SECRET}'); self.note({SECRET!r})")
LIMITS = {"upload_mib": 1, "unpacked_mib": 2, "files": 20, "uploads_per_hour": 5}


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Ada has submitted `cat`, and its deal against the house is over."""
    with Handfoot(tmp_path_factory.mktemp("club")) as handfoot:
        club = ServedLeague(handfoot, name="a léague", **LIMITS).serve()
        club.ada = club.invite("Ada O'Neil")
        handfoot.write("cat/bot.toml", MANIFEST + 'build = ["python", "-c", "print(6 * 7)"]')
        handfoot.write("cat/main.py", CHATTY)
        club.accepted = handfoot("submit", "cat", "--league", club.address, "--token", club.ada).stdout
        club.until_rated("cat")
        yield club
        assert (club.stop(), "Traceback" in club.stderr) == (0, False)


@pytest.fixture
def token(club, request):
    return club.invite(f"u{abs(hash(request.node.name))}")


def test_submit_shows_the_build_and_the_check(club):
    assert all(text in club.accepted for text in ("\n42\n", "pass    partners", "as version 1"))


def test_the_standings_have_owners_versions_and_a_fixed_anchor(club):
    table = club.handfoot.json("standings", env={"HANDFOOT_LEAGUE": club.address})
    rows = {row["name"]: row for row in table["standings"]}
    assert rows["cat"].items() >= {"owner": "Ada O'Neil", "version": 1, "provisional": True}.items()
    assert rows["greedy"].items() >= {"owner": "house", "elo": 1000, "provisional": False}.items()
    assert table["finals"][0]["seed"] is None
    assert re.search(r"cat v1 +Ada O'Neil", club.handfoot("standings", "--league", club.address).stdout)


def test_the_json_of_the_standings_has_the_pairings(club):
    standings = club.handfoot.json("standings", "--league", club.address)
    (pairing,) = [each for each in standings["pairings"] if {each["a"], each["b"]} == {"greedy", "cat"}]
    assert pairing["wins"] + pairing["draws"] + pairing["losses"] == 2 * sum(pairing["pentanomial"]) == 2
    assert pairing["margin_deals"] == 1


def test_a_refused_upload_says_that_the_earlier_version_still_plays(club):
    with pytest.raises(HandfootError, match=r"Nothing was submitted.* still plays: cat v1"):
        club.send(club.ada, "other.py", bot())


def test_the_same_files_again_change_nothing(club):
    answer = club.send(club.ada, "cat")
    assert (answer.unchanged, answer.submission.version) == (True, 1)


def test_a_failed_build_is_rejected_with_its_log_and_leaves_the_old_version_and_no_files(club):
    club.handfoot.write(
        "worse/bot.toml", MANIFEST + 'build = ["python", "-c", "exit(\'no com\' + \'piler\')"]'
    )
    member = {"HANDFOOT_LEAGUE": club.address, "HANDFOOT_LEAGUE_TOKEN": club.ada}
    refused = club.handfoot("submit", "cat=worse", env=member, status=1)
    assert "no compiler" in refused.stdout
    assert str(club.folder) not in refused.stdout
    assert club.rows()["cat"].version == 1
    with club.client(club.ada) as client:
        rejected = client.logs("cat").submissions[-1]
    assert "no compiler" in rejected.log
    wait_until(lambda: not any(club.folder.glob(f"**/{rejected.submission.hash[:32]}*")))


def test_only_its_owner_reads_a_bots_logs_and_they_reach_the_terminal_as_text(club, token):
    own = club.handfoot("logs", "CAT", "--league", club.address, "--token", club.ada).stdout
    assert f"=== game 1, seat 1, version 1 ===\n[red]\\x1b[2J{SECRET}" in own
    for other, message in ((token, "not yours"), ("hf_0", "token is unknown"), ("", "Send your token")):
        with club.client(other) as client, pytest.raises(HandfootError, match=message):
            client.logs("cat")
    with pytest.raises(HandfootError, match="no submission number 2"):
        club.verdict(token, pb.Submission(id=2))


def test_a_member_who_submits_main_py_is_told_how_to_choose_a_name(club, token):
    club.handfoot.write("alder/main.py", "import no_such_thing")
    sent = club.handfoot("submit", "alder/main.py", "--league", club.address, "--token", token, status=1)
    assert "handfoot submit NAME=alder/main.py" in sent.stderr
    assert "A single .py file runs without" in sent.stdout


def test_nobody_replaces_anothers_bot_or_enters_a_second(club, token):
    for name in ("Cat", "greedy"):
        with pytest.raises(HandfootError, match="belongs to another owner"):
            club.send(token, f"{name}.py", bot())
    with pytest.raises(HandfootError, match="allows 1 active bot"):
        club.send(club.ada, "feeder.py", bot())


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.zip", zipped({"../../../escaped": "x"}), "leads outside"),
        ("a.tar.gz", tarred("/escaped"), "leads outside"),
        ("a.tar.gz", tarred("seeds", type=tarfile.SYMTYPE, linkname="../../../league.db"), "leads outside"),
        ("a.tar.gz", tarred("disk", type=tarfile.CHRTYPE), "device"),
        ("a.zip", zipped({"bot.toml": MANIFEST, "zeros": bytes(3 * 2**20)}), "limit of 2 MiB"),
        ("a.zip", zipped({str(number): "" for number in range(21)}), "limit of 20 files"),
        ("a.zip", bytes(2**20 + 1), "limit of 1 MiB"),
        ("a.zip", zipped({"main.py": ""}), "^a.zip has no bot.toml"),
        ("a.zip", b"", "not a whole zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_the_cause_and_leaves_nothing(club, token, file, content, message):
    with pytest.raises(HandfootError, match=message):
        club.send(token, file, content)
    assert not [*club.handfoot.folder.glob("**/escaped"), *(club.folder / "incoming").iterdir()]


@pytest.mark.slow
def test_uploads_that_are_refused_count_toward_the_hourly_limit(club, token):
    for message in ["not a whole zip"] * 5 + ["limit of 5 uploads"]:
        with pytest.raises(HandfootError, match=message):
            club.send(token, "a.zip", b"")


def header(**fields):
    return pb.SubmitRequest(
        header=pb.UploadHeader(**{"file_name": "a.py", "size": 2} | fields)
    ).SerializeToString()


@pytest.mark.parametrize(
    ("messages", "details"),
    [
        ([], "league.proto"),
        ([b"\xff\xff"], "league.proto"),
        ([header(), header()], "league.proto"),
        ([header(), pb.SubmitRequest(chunk=b"1").SerializeToString()], "1 of 2 bytes"),
        (
            [header(), pb.SubmitRequest(chunk=bytes(2**21)).SerializeToString()],
            "chunk is larger than the limit",
        ),
        ([header(), *[pb.SubmitRequest(chunk=bytes(2**20)).SerializeToString()] * 2], "limit of 1 MiB"),
        ([header(file_name="bot.toml")], "not a bot"),
        ([header(bot_name="../x")], "cannot be a name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_call_is_an_invalid_argument(club, token, messages, details):
    with grpc.insecure_channel(club.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        channel.stream_unary(f"/{SERVICE}/Submit")(
            iter(messages), metadata=[("authorization", f"Bearer {token}")]
        )
    assert refusal.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert details in refusal.value.details()


def test_the_form_takes_a_zip_from_any_system_and_the_organiser_can_retire_and_revoke(club):
    token = club.invite("Bo")
    files = {
        "dog\\bot.toml": 'run = ["./start.sh"]\r\n',
        "dog\\start.sh": "#!/bin/sh\r\nexec python src/main.py\r\n",
        "dog\\src\\main.py": bot(),
        "__MACOSX/dog/._bot.toml": "\0",
    }
    with club.browser(token) as browser:
        sent = browser.post(
            "/submit", data={"name": ""}, files={"bot": ("C:\\Archive (1).ZIP", zipped(files))}
        )
        wait_until(lambda: "http-equiv" not in browser.get(sent.headers["location"]).text)
        assert "accepted as version 1" in browser.get(sent.headers["location"]).text
        club.until_rated("dog")

        listed = {user["name"]: user for user in json.loads(club.organise("users", "--json").stdout)["users"]}
        assert [each["name"] for each in listed["Bo"]["bots"]] == ["dog"]
        club.organise("retire", "dog")
        club.organise("revoke", "bo")
        wait_until(lambda: "dog" not in club.rows())
        assert "retired" in browser.get("/bots/dog").text
        assert browser.get("/bots/dog/logs").status_code == 403
    with pytest.raises(HandfootError, match="revoked"):
        club.send(token, "dog.py", bot())


def test_the_form_refuses_with_the_cause(club, token):
    file = {"bot": ("a.py", bot())}
    with club.browser() as stranger, club.browser(token) as member:
        for browser, request, status, text in (
            (stranger, {"files": file}, 403, "Sign in"),
            (member, {"files": file, "headers": {"origin": "http://127.0.0.1:1"}}, 403, "another site"),
            (member, {"files": file, "headers": {"sec-fetch-site": "same-site"}}, 403, "another site"),
            (member, {"files": file, "data": {"name": "<b>"}}, 400, "&lt;b&gt;&#39; cannot be a name"),
            (member, {"files": file, "data": {"name": "x" * 20_000}}, 413, "16 KiB"),
            (member, {"files": {"bot": ("a.zip", bytes(2**20 + 1))}}, 413, "limit of 1 MiB"),
            (member, {"files": {"name": (None, "a")}}, 400, "had no file"),
            (member, {"content": b"junk"}, 400, "had no file"),
        ):
            answer = browser.post("/submit", **request)
            assert (answer.status_code, text in answer.text) == (status, True), text
        assert stranger.post("/sign-in", data={"token": "hf_0"}).status_code == 403
        member.post("/sign-out")
        assert "Sign in" in member.get("/submit").text


def test_notes_and_output_are_in_the_pages_of_the_owner_alone(club, token):
    with club.browser(club.ada) as owner, club.browser(token) as other, club.browser() as stranger:
        assert SECRET in owner.get("/games/1/frames").text
        logs = owner.get("/bots/cat/logs").text
        assert "&lt;script&gt;my plan" in logs
        assert SECRET not in logs
        for browser in (other, stranger):
            assert browser.get("/bots/cat/logs").status_code == 403
            for path in (
                "/games/1",
                "/games/1/frames",
                "/games/1/record.json",
                "/records.jsonl",
                "/bots/cat",
            ):
                assert "my plan" not in browser.get(path).raise_for_status().text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/", "Ada O&#39;Neil</small> "),
        ("/cross", " v cat"),
        ("/bots/CAT", "<polyline"),
        ("/bots/cat@1", "Results by opponent"),
        ("/games?bot=cat", "cat@1"),
        ("/join", "export HANDFOOT_LEAGUE=127.0.0.1:"),
        ("/rules", "It needs no canastas."),
        ("/finals", "secret until the last game"),
        ("/health", '"status":"ok"'),
    ],
)
def test_each_page_tells_its_facts(club, path, text):
    with club.browser() as browser:
        assert text in browser.get(path).raise_for_status().text


def test_the_rules_can_be_downloaded_for_playing_at_home(club):
    with club.browser() as browser:
        saved = club.handfoot.write("downloaded.toml", browser.get("/rules.toml").text)
    assert load_rules(club.handfoot.folder / saved) == club.league.settings.rules


def test_what_does_not_exist_is_not_found(club):
    huge = "9" * 30
    paths = [
        "/bots/x",
        "/bots/cat@9",
        "/bots/cat@x",
        "/bots/%00",
        "/finals/0",
        "/finals/1/report",
        "/submit/1",
    ]
    paths += ["/finals/1/records.jsonl", "/finals/0/records.jsonl", "/records.jsonl?bot=*", "/bots/x/logs"]
    paths += [
        f"/submit/{huge}",
        f"/games/{huge}/record.json",
        "/games/1000000001/record.json",
        "/static/league/../x",
    ]
    with club.browser(club.ada) as browser:
        assert {path: browser.get(path).status_code for path in paths} == dict.fromkeys(paths, 404)


def test_downloaded_records_are_those_of_export_and_follow_the_rules(club):
    with club.browser() as browser:
        downloaded = browser.get("/records.jsonl?bot=cat").text
    assert set(downloaded.splitlines()) <= set(club.handfoot("export", club.folder).stdout.splitlines())
    first, second = map(json.loads, downloaded.splitlines()[:2])
    assert (first["seats"], second["seats"]) == (["greedy@1", "cat@1"], ["cat@1", "greedy@1"])
    assert first["rounds"][0]["deck"] == second["rounds"][0]["deck"]
    club.handfoot("verify", "-", input=downloaded)


def test_a_page_that_fails_shows_no_path_of_the_server(club):
    (database := club.league.final_folder(1) / "games.db").parent.mkdir(parents=True)
    database.write_text("not a database")
    try:
        with club.browser() as browser:
            answer = browser.get("/games/1000000001/details")
    finally:
        shutil.rmtree(database.parent)
    assert (answer.status_code, "games.db" in answer.text) == (503, False)
    assert str(database) in club.stderr


def test_its_port_answers_health_checks_and_watchers(club):
    with grpc.insecure_channel(club.address) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=SERVICE))
    assert answer.status == answer.SERVING
    assert "Ada O'Neil" in club.handfoot.start("watch", club.address, "--json").stdout.readline()


def test_a_second_server_is_refused(club):
    assert "being served already" in club.organise("serve", status=2).stderr
