import pytest

from handfoot_harness.bots.sources.samples import sample_folders
from handfoot_harness.tournament.bot_paths import paths_of_unclear_names


@pytest.mark.parametrize(
    ("written", "unclear"),
    [
        ({"oak": "old/oak", "Oak-2": "new/Oak", "steady": "steady"}, ["oak", "Oak-2"]),
        ({"x" * 40: "a/" + "x" * 45, "x" * 38 + "-2": "b/" + "x" * 45}, ["x" * 40, "x" * 38 + "-2"]),
        ({"main": "alder/main.py", "steady": "steady"}, ["main"]),
        ({"main": "main=alder", "steady": "steady"}, []),
        ({"greedy": "greedy", "greedy-2": "greedy"}, []),
        ({"oak": "oak.py", "oak-2": "oak-2.py"}, []),
    ],
)
def test_only_names_that_do_not_identify_a_bot_need_a_path(written, unclear):
    assert list(paths_of_unclear_names(written)) == unclear


@pytest.mark.slow
def test_a_match_of_two_mains_and_its_reports_show_which_is_which(handfoot):
    for folder in ("alder", "birch"):
        (handfoot.folder / folder).mkdir()
        (handfoot.folder / folder / "main.py").write_text(
            (sample_folders()["greedy"] / "main.py").read_text()
        )
    played = handfoot(
        "match", "alder/main.py", "birch/main.py", "--games", 2, "--out", "run", *handfoot.quick
    )
    for shown in (played.stderr, played.stdout, handfoot("report", "run", "--html", "-").stdout):
        for words in ("main is alder/main.py", "main-2 is birch/main.py", "NAME=alder/main.py"):
            assert words in shown
    assert played.stdout.index("Elo") < played.stdout.index("Per round") < played.stdout.index("Answer time")
    assert handfoot.json("report", "run")["paths"] == {"main": "alder/main.py", "main-2": "birch/main.py"}
