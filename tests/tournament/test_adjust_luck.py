"""`--adjust-luck`, on stored games and with real bots. No test depends on the evaluator's weights."""

import csv
import io
import statistics

import pytest
import trio

from handfoot import PARTNERS, Bot, Rules, play_game
from handfoot.native.evaluator import internal as evaluator
from handfoot_harness import HandfootError, play_match, read_results, resume
from handfoot_harness.executors.base import Block
from handfoot_harness.model.games import GameEnded, PlayedGame
from handfoot_harness.ratings import UntilSure
from handfoot_harness.report import tables
from handfoot_harness.report.html_page import render_page
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.tournament import luck_advice
from handfoot_harness.tournament.folder import Run, create_run, open_run
from handfoot_harness.tournament.settings import RunSettings
from tests.report.runs import reference_records, stored_run


def adjusted_margin_of(records):
    """Return the first bot's mean adjusted margin, straight from the records."""
    return statistics.mean(
        (one.totals[0] - one.totals[1] - round(evaluator.game_luck(one))) * (-1 if one.swapped else 1)
        for one in records
    )


def partners_records():
    return [record for record in reference_records() if record.rules == PARTNERS]


def set_luck(monkeypatch, share_of_margin):
    def game_luck(record):
        return share_of_margin * (record.totals[0] - record.totals[1])

    monkeypatch.setattr(evaluator, "game_luck", game_luck)


def test_a_report_adds_adjusted_margins_and_changes_nothing_else(tmp_path):
    folder = stored_run(tmp_path / "run", ["ada", "bo", "cy"], 3, records=partners_records()[:5])
    stored = (folder / "games.db").read_bytes()
    plain, results = read_results(folder).to_json(), read_results(folder, adjust_luck=True)
    adjusted = results.to_json()
    for pairing in adjusted["pairings"]:
        games = [one for one in results.records() if set(one.seats) == {pairing["a"], pairing["b"]}]
        assert pairing.pop("adjusted_margin") == pytest.approx(adjusted_margin_of(games))
        assert pairing.pop("adjusted_margin95") > 0
    assert adjusted == plain == read_results(folder).to_json()
    assert (folder / "games.db").read_bytes() == stored


def test_every_kind_of_report_shows_the_adjusted_margin(tmp_path, handfoot):
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 4)
    summary = summarize_run(folder, adjust_luck=True)
    mean = summary.results.pairings[0].adjusted_margin.mean
    assert f"{round(mean):+,} ±" in render_page(summary)
    assert f"{round(mean):+,} ±" in handfoot("report", "run", "--adjust-luck").stdout
    tables.write_pairings(summary, pairings := io.StringIO())
    tables.write_games(folder, games := io.StringIO(), adjust_luck=True)
    for table in (pairings, games):
        rows = csv.DictReader(table.getvalue().splitlines())
        assert statistics.mean(float(row["adjusted_margin"]) for row in rows) == pytest.approx(mean, abs=0.1)


def test_other_weights_change_no_margin_that_was_reported_before(tmp_path, monkeypatch):
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 4)
    before = read_results(folder, adjust_luck=True).pairings
    set_luck(monkeypatch, 0.5)
    assert read_results(folder, adjust_luck=True).pairings == before
    (folder / "luck.db").unlink()
    assert read_results(folder, adjust_luck=True).pairings != before


def test_a_damaged_luck_file_is_ignored(tmp_path):
    folder = stored_run(tmp_path / "run", ["ada", "bo"], 2)
    before = read_results(folder, adjust_luck=True).pairings
    (folder / "luck.db").write_bytes(b"not a database" * 100)
    assert read_results(folder, adjust_luck=True).pairings == before


def test_turning_adjustment_on_drops_no_game_of_a_match_in_progress(tmp_path, monkeypatch):
    set_luck(monkeypatch, 1)  # every adjusted margin is 0, which would have ended the match long ago
    monkeypatch.setattr(Run, "bots", lambda _: [])  # a stored run has no copies of its bots
    settings = {"stopping": UntilSure(1500), "games": None}
    from_the_start = stored_run(tmp_path / "adjusted", ["ada", "bo"], 20, adjust_luck_from=0, **settings)
    deals = read_results(from_the_start).games // 2 + 1
    assert deals < 20

    with open_run(stored_run(tmp_path / "plain", ["ada", "bo"], deals, **settings)) as run:
        run.amend(adjust_luck=True)
        assert (run.board.games, run.board.is_finished) == (2 * deals, False)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(players=2, decks=2, hand_size=5, rounds=1),
        Rules(decks=10, hand_size=20, rounds=1, out_bonus=10_000),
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
    match = {"games": 2, "rules": "duel", "jobs": 1, "time": 600, "until_sure": True, "adjust_luck": True}
    play_match("random", "greedy", out=tmp_path / "run", **match)
    results = resume(tmp_path / "run", games=4, jobs=1)
    (pairing,) = results.pairings
    assert pairing.adjusted_margin.mean == pytest.approx(adjusted_margin_of(results.records()))
    assert (pairing.until_sure.adjusted, pairing.until_sure.margin) == (True, pairing.adjusted_margin.mean)
    set_luck(monkeypatch, 0.5)
    assert read_results(tmp_path / "run").pairings == results.pairings


async def advise_until_it_waits_for_more_games(run, notify, monkeypatch):
    async def stop(seconds):
        scope.cancel()
        await trio.lowlevel.checkpoint()

    monkeypatch.setattr(trio, "sleep", stop)
    with trio.CancelScope() as scope:
        await luck_advice.advise_during_match(run, notify)


@pytest.mark.parametrize(("share_of_margin", "is_advised"), [(0.5, True), (0.01, False)])
def test_an_undecided_match_suggests_adjustment_only_if_it_would_help(
    tmp_path, monkeypatch, share_of_margin, is_advised
):
    set_luck(monkeypatch, share_of_margin)
    advice, (one, other, *_) = [], partners_records()
    with open_run(stored_run(tmp_path / "fixed", ["ada", "bo"], 20, records=[one, one, other, other])) as run:
        luck_advice.advise_after_match(run, advice.append)
    with open_run(
        stored_run(tmp_path / "open", ["ada", "bo"], 40, stopping=UntilSure(200), games=None)
    ) as run:
        trio.run(advise_until_it_waits_for_more_games, run, advice.append, monkeypatch)
    assert len(advice) == 2 * is_advised
    for line, command in zip(advice, ("report", "resume"), strict=False):
        assert "about 4.0 times sooner" in line and f"handfoot {command} " in line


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
