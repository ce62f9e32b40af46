import re

import pytest

from handfoot import Reason
from handfoot_harness.formatting.charts import Axis, histogram
from handfoot_harness.ratings import Sprt, UntilSure
from handfoot_harness.report.html_page import report_page
from tests.browser import open_browser
from tests.report.runs import stored_run

HOSTILE = '</pre></title></svg>"><script>document.title="x"</script><img src="x.png">'
NAMES = [HOSTILE, "{{ 7 * 7 }}", "W" * 40]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    forfeits = {1: (Reason.CRASH, f"its own words {HOSTILE}\u202e")}
    return stored_run(tmp_path_factory.mktemp("run"), NAMES, deals=3, forfeits=forfeits)


def test_the_page_says_what_a_forfeit_counts_as_if_there_is_one(run, tmp_path):
    assert "A forfeit counts as a loss by 24,300 points." in report_page(run)
    assert "A forfeit counts" not in report_page(stored_run(tmp_path, NAMES, deals=1))


def test_a_gauntlet_on_the_same_deals_shows_its_comparisons_with_names_as_text(run, tmp_path):
    page = report_page(stored_run(tmp_path, NAMES, deals=3, gauntlet=True, same_deals=True))
    section = re.search(r'<section id="comparisons">.*?</section>', page, re.DOTALL)[0]
    assert "{{ 7 * 7 }}" in section and "&lt;script&gt;" in section and "<script>" not in page
    assert 'id="comparisons"' not in report_page(run)


@pytest.mark.slow
def test_in_a_browser_text_stays_text_nothing_loads_and_a_phone_is_wide_enough(run, tmp_path):
    (file := tmp_path / "page.html").write_text(report_page(run, title=HOSTILE), encoding="utf-8")
    with open_browser() as browser:
        # Without its policy, so that only escaping keeps the text from running.
        page, requests = browser.new_page(viewport={"width": 360, "height": 700}, bypass_csp=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri(), timeout=0)
        assert requests == [file.as_uri()] and page.locator("script, img").count() == 0
        assert page.title() == f"{HOSTILE} · handfoot"
        assert {name[1:].strip() for name in page.locator("#standings tbody th").all_text_contents()} == {
            *NAMES
        }
        assert page.locator("#faults p").first.text_content() == f"its own words {HOSTILE}\\u202e"
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        marks = {"#ratings circle": 3, ".heat .won, .heat .lost": 6, "#margins .mean": 3, "#times circle": 3}
        assert {mark: page.locator(mark).count() for mark in marks} == marks


def test_a_page_has_the_seed_but_no_path_and_nothing_that_a_bot_printed(run):
    page = report_page(run)
    assert "the-seed" in page and "its own words" in page and "its own output" not in page
    assert "<script" not in page and "<img" not in page and str(run) not in page


@pytest.mark.parametrize(
    ("bots", "options", "words"),
    [
        (2, {"last_game": 0}, "<b>0</b> games so far"),
        (2, {"last_game": 0, "stopping": Sprt(0, 20)}, "<b>0</b> games so far"),
        (2, {"last_game": 1, "stopping": UntilSure(200)}, "Too few games"),
        (2, {"forfeits": dict.fromkeys(range(1, 5), (Reason.TIMEOUT, ""))}, "2 deals with a forfeit"),
        (4, {"last_game": 3, "anchor": ("bot3", 1000)}, "<b>3</b> games so far"),
        (4, {"gauntlet": True}, "Gauntlet of bot0"),
        (9, {}, 'bot7 <span class="quiet">v</span> bot8'),
    ],
)
def test_any_run_has_a_page_without_holes(tmp_path, bots, options, words):
    page = report_page(stored_run(tmp_path, [f"bot{number}" for number in range(bots)], deals=2, **options))
    assert words in page
    assert not re.search(r"\b(None|nan|inf)\b", page)


def test_no_bar_mixes_wins_with_losses():
    bars = histogram({-5: 2, 0: 9, 5: 1, 100: 3, 105: 4}, Axis.linear([-1500, 1500]))
    assert [bar[:3] for bar in bars] == [(-100, 0, 2), (0, 100, 4), (100, 200, 4)]
