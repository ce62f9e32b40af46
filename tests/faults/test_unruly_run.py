"""One gauntlet against bots with bad habits, and all that its report, logs and bots get to see."""

import json
import math
import re
from types import SimpleNamespace

import pytest

from benchmarks.kills import working_in
from handfoot import seat_seed
from handfoot_harness.tournament import logs
from handfoot_protocol.codec import CARD_NUMBER
from tests.commands import Handfoot
from tests.faults.unruly import stored, unruly

SEED = "open-sesame"
MARKUP = "[red]x <script>\n=1+1 ../x \x1b[2J"


@pytest.fixture(scope="module")
def run(tmp_path_factory, short_folder):
    folder, told = tmp_path_factory.mktemp("unruly"), tmp_path_factory.mktemp("told")
    habits = {
        "LogsMessages": told,
        "Crashes": "",
        "IllegalAfter": "",
        "Notes": MARKUP,
        "Floods": "",
        "StartsChildren": "Fair",
    }
    bots = [unruly(folder, *each) for each in habits.items()]
    flags = "--gauntlet", "--no-same-deals", "--games", 4, "--seed", SEED, "--out", "run"
    environment = {"TMPDIR": str(short_folder), "SUDO_COMMAND": f"handfoot tournament --seed {SEED}"}
    with Handfoot(folder) as handfoot:
        ended = handfoot("tournament", *bots, *handfoot.quick, *flags, env=environment)
        yield SimpleNamespace(
            shown=ended.stdout + ended.stderr,
            left=working_in(short_folder) + list(short_folder.iterdir()),
            report=handfoot.json("report", "run"),
            records=stored(folder / "run"),
            told=[path.read_bytes() for path in told.iterdir()],
            log=lambda name: logs.log_path(folder / "run", name).read_text(),
        )


def test_bots_that_fail_every_game_have_their_faults_counted_by_reason(run):
    faults = {row["name"]: {k: n for k, n in row["faults"].items() if n} for row in run.report["standings"]}
    failing = {"Crashes": {"crash": 4}, "IllegalAfter": {"illegal": 4}, "Notes": {"illegal": 4}}
    assert faults == {"LogsMessages": {}, "Floods": {}, "StartsChildren": {}} | failing
    assert run.report["games"] == 20


def test_ratings_are_finite_and_in_order_when_pairings_are_swept(run):
    elo = {row["name"]: row["elo"] for row in run.report["standings"]}
    assert all(math.isfinite(row["elo"] + row["elo95"]) for row in run.report["standings"])
    assert elo["Crashes"] == pytest.approx(elo["Notes"], abs=0.1)
    assert elo["Crashes"] < elo["LogsMessages"] - 200
    # These three play alike, so each deal between them is split.
    assert elo["Floods"] == pytest.approx(elo["LogsMessages"], abs=0.1)
    assert sum(elo.values()) == pytest.approx(0, abs=0.5)


def test_each_kind_of_fault_is_shown_with_its_count_first_game_cause_and_log(run):
    crash = r"Crashes: crash 4 times, first in game 1: .*\n(  \|.*\n)*  \| RuntimeError: out of ideas\n"
    assert re.search(crash + r"  log: run/logs/Crashes\.log\n", run.shown)
    illegal = r"IllegalAfter: illegal 4 times, first in game 3: 'add K' .*no open meld.*\n"
    assert re.search(illegal + r"  log: run/logs/IllegalAfter\.log\n", run.shown)


def test_the_report_has_each_bots_answer_times_cpu_and_memory(run):
    [clocks] = [each for each in run.report["clocks"] if each["name"] == "LogsMessages"]
    assert 0 < clocks["median"] <= clocks["p99"] <= clocks["longest"]
    assert clocks["cpu_seconds"] > 0 and clocks["peak_memory"] > 10 * 2**20
    assert re.search(r"\nLogsMessages( +[\d.]+ m?s){4} +\d+ MiB", run.shown)


def test_what_a_bot_prints_lies_under_the_game_that_it_came_from(run):
    entries = re.findall(r"=== game (\d+), seat (\d) ===\nprocess \d+ seed (\d+)\n", run.log("LogsMessages"))
    expected = [
        (record.game, seat, seat_seed(SEED, seat, pairing=record.pairing, deal=record.deal))
        for record in run.records
        for seat in [record.seats.index("LogsMessages")]
    ]
    assert sorted(tuple(map(int, entry)) for entry in entries) == expected


def test_no_process_sees_a_deal_twice(run):
    by_number = {record.game: record for record in run.records}
    entries = re.findall(r"game (\d+), seat \d ===\nprocess (\d+)", run.log("LogsMessages"))
    seen = {(process, by_number[int(game)].rounds[0].deck) for game, process in entries}
    assert len(seen) == 20 and len({deck for _, deck in seen}) == 10
    assert len({process for process, _ in seen}) == 2


def test_a_bot_is_told_neither_the_seed_nor_a_deck(run):
    assert len(run.told) == 2
    for told in run.told:
        assert len(told) > 5000 and b"sesame" not in told
        for deck in (record.rounds[0].deck for record in run.records):
            for start in range(0, len(deck) - 13, 13):
                cards = deck[start : start + 13]
                assert cards.encode() not in told and bytes(map(CARD_NUMBER.get, cards)) not in told


def test_a_bots_words_stay_plain_text_in_the_terminal_and_its_log(run):
    assert "game 5: [red]x <script> =1+1 ../x \\x1b[2J\n" in run.shown
    assert "\x1b" not in run.shown + run.log("Floods") + run.log("Notes")
    assert "flood" not in run.shown


def test_no_process_and_no_temporary_file_is_left(run):
    assert run.left == []


def test_a_name_that_is_not_plain_is_refused(handfoot):
    name = "../[red]<script>"
    ended = handfoot("match", f"{name}=random", "random", status=2)
    assert f"{name!r} cannot be a name" in ended.stderr
    assert not list(handfoot.folder.iterdir())


@pytest.mark.slow
def test_odd_names_in_manifests_are_made_plain_and_too_many_jobs_get_a_warning(handfoot):
    bots = [unruly(handfoot.folder, habit) for habit in ("Fair", "Passive")]
    for bot, name in zip(bots, ("=1+1", "../[red]<script>"), strict=True):
        with (bot / "bot.toml").open("a") as manifest:
            manifest.write(f"\nname = {json.dumps(name)}")
    ended = handfoot("match", *bots, *handfoot.quick, "--games", 2, "--jobs", 512, "--json")
    assert {row["name"] for row in json.loads(ended.stdout)["standings"]} == {"1-1", "red--script-"}
    assert "--jobs 512 is more than" in ended.stderr
