import io
import itertools

from rich.console import Console

from handfoot_harness.formatting.figures import percent
from handfoot_harness.printing import printable
from handfoot_harness.ratings import Outcome, SequentialTest, Sprt, Tally, UntilSure, summarize
from handfoot_harness.terminal.results import evidence_view, results_view
from tests.ratings.tallies import of_deals, of_games, tally_of, with_margins


def shown(view):
    console = Console(file=io.StringIO(), width=80)
    console.print(view)
    return console.file.getvalue()


def test_names_stay_text():
    text = shown(results_view(summarize(of_games(("[red]x", "\x1b[2J:smile:", 19, 0, 1)))))
    assert "[red]x is stronger than \\x1b[2J:smile:" in text
    assert "\x1b" not in text


def test_only_what_a_terminal_acts_on_is_spelt_out():
    assert printable("é\t\x07\u202e\r\n") == "é\t\\x07\\u202e\n"


def test_long_names_give_way_to_the_figures():
    first, second = "a" * 40, "b" * 40
    games = [Outcome(first, second, game % 3 > 0, game // 2, 12_345 + game) for game in range(3000)]
    text = shown(results_view(summarize(tally_of(games))))
    assert "…" not in text and "2000-0-1000" in text and "+13,844 ± 44" in text


def test_sweeps_groups_and_anchors_are_explained():
    results = summarize(of_games(("a", "b", 9, 0, 0), ("c", "d", 5, 0, 4)), anchor=("c", 1000))
    text = shown(results_view(results))
    for words in ("one side always won", "Group 2", "never met", "fixed", "distance from c"):
        assert words in text


def test_a_large_cross_table_says_what_it_leaves_out():
    rows = [(f"bot{a}", f"bot{b}", 2, 0, 1) for a, b in itertools.combinations(range(30), 2)]
    text = shown(results_view(summarize(of_games(*rows))))
    assert "of 30 bots" in text and "--json has the figures of all 435 pairings" in text


def test_a_run_without_games_still_lists_its_bots():
    assert "ada" in shown(results_view(summarize(Tally(["ada", "bo"]), test=SequentialTest(Sprt(0, 20)))))


def test_the_gauge_moves_toward_the_hypothesis_in_favour():
    def place(deals):
        return shown(evidence_view(summarize(of_deals(deals), sprt=Sprt(0, 20)))).splitlines()[1].index("●")

    assert place([30, 0, 50, 0, 10]) < place([19, 0, 50, 0, 24]) < place([10, 0, 50, 0, 30])


def test_until_sure_fills_the_bar_of_the_claim_that_the_games_favour():
    def bars(deals):
        evidence, games = SequentialTest(UntilSure(200)), with_margins(deals)
        for game in games:
            evidence.add(game)
        lines = shown(evidence_view(summarize(tally_of(games), test=evidence))).splitlines()[1:]
        return {line.partition("┤ ")[2]: line.count("█") for line in lines}

    assert bars([(-900, -900)] * 50) == {"bo is ahead": 41, "within 200 points": 0}
    level = bars([(900, 900), (-900, -900)] * 30)
    assert level["ada is ahead"] == 0 < level["within 200 points"] < 41


def test_only_a_sweep_reads_as_all_or_nothing():
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0", "1", "99", "100"]
