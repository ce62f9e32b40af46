"""Luck adjustment, on stored games and with real bots. No test depends on the evaluator's weights."""

import csv
import io
import sqlite3
import statistics
from contextlib import closing

import pytest
import trio

from handfoot import FAMILY, PARTNERS, Bot, Reason, Rules, play_game
from handfoot.native.evaluator import internal as evaluator
from handfoot_harness import HandfootError, play_match, read_results, resume
from handfoot_harness.executors.base import Block
from handfoot_harness.model.games import GameEnded, PlayedGame
from handfoot_harness.ratings import UntilSure
from handfoot_harness.ratings.margins import MarginSums
from handfoot_harness.report import csv_tables
from handfoot_harness.report.html_page import render_page
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.folder import Run, create_run, open_run
from handfoot_harness.tournament.settings import RunSettings
from tests.report.runs import reference_records, stored_run


def adjusted_margin_of(records):
    """Return the first bot's adjusted margin, straight from the records."""
    deals = {}
    for one in records:
        side = -1 if one.swapped else 1
        game = (side * (one.totals[0] - one.totals[1]), side * round(evaluator.game_luck(one)))
        deals.setdefault(one.deal, []).append(game)
    sums = MarginSums()
    for games in deals.values():
        sums.add(*map(sum, zip(*games, strict=True)))
    return sums.margin(adjusted=True).mean


def partners_records():
    return [record for record in reference_records() if record.rules == PARTNERS]


def set_luck(monkeypatch, share_of_margin):
    def game_luck(record):
        return share_of_margin * (record.totals[0] - record.totals[1])

    monkeypatch.setattr(evaluator, "game_luck", game_luck)


def test_a_report_adds_adjusted_margins_and_changes_nothing_else(tmp_path):
    folder = stored_run(tmp_path / "run", ["ada", "bo", "cy"], 8, records=partners_records()[:5])
    stored = (folder / "games.db").read_bytes()
    plain, results = read_results(folder).to_json(), read_results(folder, adjust_luck=True)
    adjusted = results.to_json()
    for pairing in adjusted["pairings"]:
        games = [one for one in results.records() if set(one.seats) == {pairing["a"], pairing["b"]}]
        assert pairing.pop("adjusted_margin") == pytest.approx(adjusted_margin_of(games))
        assert 0 < pairing.pop("adjusted_margin95") <= pairing["margin95"]
    assert adjusted == plain == read_results(folder).to_json()
    assert (folder / "games.db").read_bytes() == stored


def test_every_kind_of_report_shows_the_adjusted_margin(tmp_path, handfoot, monkeypatch):
    set_luck(monkeypatch, 0.5)
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 40, {3: (Reason.CRASH, "")})
    summary = summarize_run(folder, adjust_luck=True)
    mean = summary.results.pairings[0].adjusted_margin.mean
    assert mean != summary.results.pairings[0].margin.mean
    assert f"{round(mean):+,} ±" in render_page(summary)
    assert f"{round(mean):+,} ±" in handfoot("report", "run", "--adjust-luck").stdout
    csv_tables.write_pairings(summary, pairings := io.StringIO())
    csv_tables.write_games(folder, games := io.StringIO(), adjust_luck=True)
    for table in (pairings, games):
        rows = csv.DictReader(table.getvalue().splitlines())
        assert statistics.mean(float(row["adjusted_margin"]) for row in rows) == pytest.approx(mean, abs=0.5)


def test_other_weights_change_no_margin_that_was_reported_before(tmp_path, monkeypatch):
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 8)
    before = read_results(folder, adjust_luck=True).pairings
    set_luck(monkeypatch, 0.5)
    assert read_results(folder, adjust_luck=True).pairings == before
    (folder / "luck.db").unlink()
    assert read_results(folder, adjust_luck=True).pairings != before


def test_other_weights_change_no_verdict_of_a_match_with_a_luck_file_of_version_1(tmp_path, monkeypatch):
    set_luck(monkeypatch, 0)
    settings = {"stopping": UntilSure(1500), "games": None, "adjust_luck_from": 0}
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 20, **settings)
    before = read_results(folder).to_json()
    with closing(sqlite3.connect(folder / "luck.db")) as database:
        database.executescript("ALTER TABLE luck DROP COLUMN checksum; PRAGMA user_version = 1")
    set_luck(monkeypatch, 1)
    assert read_results(folder).to_json() == before
    (folder / "luck.db").unlink()
    assert read_results(folder).games < before["games"]


def change_a_value(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE luck SET points = points + 4096 WHERE game = 3")


@pytest.mark.parametrize(
    "damage",
    [
        change_a_value,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:16384] + b"\xff" * 16384),
        lambda path: path.write_bytes(path.read_bytes().replace(b"points", b"pointr")),
    ],
    ids=["a value", "empty", "text", "a page", "the schema"],
)
def test_a_damaged_luck_file_changes_no_result_and_is_rebuilt(tmp_path, monkeypatch, damage):
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 8)
    set_luck(monkeypatch, 0.9)
    before = read_results(folder, adjust_luck=True).pairings
    damage(folder / "luck.db")
    assert read_results(folder, adjust_luck=True).pairings == before
    monkeypatch.delattr(evaluator, "game_luck")  # nothing is left to measure
    assert read_results(folder, adjust_luck=True).pairings == before


def test_a_match_that_an_earlier_release_stopped_keeps_all_its_games(tmp_path):
    forfeits = dict.fromkeys(range(2, 61, 2), (Reason.CRASH, ""))
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 30, forfeits, stopping=UntilSure(200), games=None)
    assert read_results(folder).games < 60
    with GameStore.open(folder, write=True) as store:
        store.save_settings({"run": store.settings()["run"] | {"until_sure": {"points": 200}}})
    results = resume(folder)
    assert (results.games, results.finished, results.pairings[0].until_sure.decision) == (60, True, "a")


def test_turning_adjustment_on_drops_no_game_of_a_match_in_progress(tmp_path, monkeypatch):
    set_luck(monkeypatch, 1)  # every adjusted margin is 0, which would have ended the match long ago
    monkeypatch.setattr(Run, "bots", lambda _: [])  # a stored run has no copies of its bots
    settings = {"stopping": UntilSure(1500), "games": None}
    from_the_start = stored_run(tmp_path / "adjusted", ["ada", "bo"], 20, adjust_luck_from=0, **settings)
    deals = read_results(from_the_start).games // 2 + 1
    assert deals < 20

    with open_run(stored_run(tmp_path / "plain", ["ada", "bo"], deals, **settings)) as run:
        run.change(run.amended(adjust_luck=True))
        assert (run.board.games, run.board.is_finished) == (2 * deals, False)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(players=2, decks=2, hand_size=5, rounds=1),
        Rules(decks=10, hand_size=20, rounds=1, out_bonus=10_000),
        FAMILY,
    ],
)
def test_luck_is_measured_where_a_block_is_played_under_any_rules(rules):
    class First(Bot):
        def act(self, view):
            return view.legal[0]

    record, events = play_game([First, First], rules, seed="s"), []

    class OneGameArena:
        async def play(self, bots, specs, time, listener):
            listener(GameEnded(PlayedGame(record)))

    block = Block(
        bots=(),
        pairing="0-1",
        swapped=False,
        games=((1, 0),),
        rules=rules,
        seed="s",
        time=None,
        adjust_luck=True,
    )
    trio.run(block.play_in, OneGameArena(), events.append)
    assert [event.played.luck for event in events] == [round(evaluator.game_luck(record))]


def test_a_match_measures_luck_as_it_plays_and_resume_keeps_doing_so(tmp_path, monkeypatch):
    match = {"games": 2, "rules": "duel", "jobs": 1, "time": 600, "until_sure": True}
    play_match("random", "greedy", out=tmp_path / "run", **match)
    results = resume(tmp_path / "run", games=4, jobs=1)
    (pairing,) = results.pairings
    assert pairing.adjusted_margin.mean == pytest.approx(adjusted_margin_of(results.records()))
    assert (pairing.until_sure.adjusted, pairing.until_sure.margin) == (True, pairing.adjusted_margin.mean)
    set_luck(monkeypatch, 0.5)
    assert read_results(tmp_path / "run").pairings == results.pairings


@pytest.mark.parametrize("refused", [{"games": 0}, {"games": 4, "in_process": True}])
def test_a_refused_resume_changes_nothing(handfoot, refused):
    handfoot.write("other/bot.toml", 'run = ["sh", "start.sh"]')
    folder = handfoot.folder / "run"
    with create_run([str(handfoot.folder / "other"), "greedy"], RunSettings(games=2), folder) as run:
        before = run.settings
    with pytest.raises(HandfootError):
        resume(folder, adjust_luck=True, **refused)
    with open_run(folder) as run:
        assert run.settings == before
