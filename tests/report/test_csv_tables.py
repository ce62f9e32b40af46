import csv
import io

import pytest

from handfoot import Reason
from handfoot_files.csv_cells import guard, unguard
from handfoot_harness.ratings import summarize
from handfoot_harness.ratings.results_csv import read_tally
from handfoot_harness.report import csv_tables
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.tournament.settings import Entrant
from tests.report.runs import stored_run

NAMES = ["=1+1", "1-2", 'a,"b"']


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stored_run(tmp_path_factory.mktemp("run"), NAMES, deals=4, forfeits={2: (Reason.CRASH, "")})


def written(write, source):
    write(source, file := io.StringIO())
    return file.getvalue()


def test_a_bots_row_has_its_name_as_text_and_numbers_for_the_rest(run):
    summary = summarize_run(run)
    rows = list(csv.DictReader(io.StringIO(written(csv_tables.write_bots, summary))))
    assert {row.pop("name") for row in rows} == {"'=1+1", "'1-2", 'a,"b"'}
    for row, standing in zip(rows, summary.results.standings, strict=True):
        figures = {column: float(cell) for column, cell in row.items()}
        assert figures["elo"] == pytest.approx(standing.elo, abs=0.05)
        assert figures["crash"] == standing.faults["crash"]


def test_a_pairings_row_says_how_many_deals_were_left_out(run):
    rows = csv.DictReader(io.StringIO(written(csv_tables.write_pairings, summarize_run(run))))
    assert [row["margin_deals"] + "+" + row["forfeited_deals"] for row in rows] == ["4+1", "4+0", "4+0"]


def test_the_games_table_rates_as_the_run_does(run):
    again = summarize(read_tally(written(csv_tables.write_games, run), "games.csv"))
    assert again.standings == summarize_run(run).results.standings


@pytest.mark.parametrize("headers", [2, 1])
def test_joined_runs_keep_different_bots_of_one_name_apart_and_add_up_the_same_one(tmp_path, caplog, headers):
    def table(hash, **settings):
        entrants = (Entrant("ada", hash, 0), Entrant("bo", "b0b0", 1))
        return written(
            csv_tables.write_games, stored_run(tmp_path / hash, [], 2, entrants=entrants, **settings)
        )

    # With its own header, the second file may have other columns.
    first, second = table("aaa1"), table("12e4", same_deals=headers == 2).split("\n", 2 - headers)[-1]
    standings = summarize(read_tally(first + second, "games.csv")).standings
    assert {one.name: one.games for one in standings} == {"ada": 4, "ada#12e4": 4, "bo": 8}
    assert "ada#12e4" in caplog.text


def test_what_is_unknown_is_an_empty_cell(tmp_path):
    summary = summarize_run(stored_run(tmp_path, ["ada", "bo"], deals=1, last_game=0))
    row = next(csv.DictReader(io.StringIO(written(csv_tables.write_bots, summary))))
    assert (row["games"], row["elo"], row["went_out"], row["median_answer_ms"]) == ("0", "", "", "")


@pytest.mark.parametrize("name", ["=cmd|x", "+1", "-x", "@a", "1.10", "1e5", "mar-1", "2dec", "TRUE"])
def test_a_name_that_a_spreadsheet_would_convert_is_guarded(name):
    assert guard(name) == "'" + name and unguard(guard(name)) == name


@pytest.mark.parametrize("name", ["ada", "v1.2", "greedy-2", "marvin", "'tis"])
def test_other_names_are_left_alone(name):
    assert guard(name) == name == unguard(name)
