"""The command `handfoot report`."""

import csv
import io

import pytest

from tests.report.runs import stored_run


def test_report_writes_a_page_and_a_table_with_another_anchor(handfoot):
    stored_run(handfoot.folder / "run", ["ada", "bo"], deals=3)
    done = handfoot("report", "run", "--csv", "--html", "page.html", "--anchor", "bo=1500")
    assert {row["name"]: row["elo"] for row in csv.DictReader(io.StringIO(done.stdout))}["bo"] == "1500.0"
    assert "<b>1,500</b>" in (handfoot.folder / "page.html").read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--csv", "--json"], "Choose one"),
        (["--rows", "games"], "works only with --csv"),
        (["--html", "missing/page.html"], "cannot be written"),
        (["--html", "run/games.db"], "is the name of a database"),
    ],
)
def test_a_wrong_call_of_report_gets_its_cure(handfoot, flags, words):
    stored_run(handfoot.folder / "run", ["ada", "bo"], deals=1, last_game=0)
    assert words in handfoot("report", "run", *flags, status=2).stderr
