import re

import pytest

from handfoot import Reason
from handfoot_harness.report.html_page import report_page
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.tournament.settings import Entrant
from tests.report.runs import stored_run

ADDED = {"added_at": "2030-03-01T12:00:00+00:00", "deals_before": 0}


def ladder(folder, bots, deals=1, **settings):
    """Store a gauntlet. A name starts with + if the bot was added, and with @ if it is from Git."""
    marks = {"+": ADDED, "@": {"commit": "0" * 40}}
    entrants = tuple(
        Entrant(bot.lstrip("+@"), bot, place, **marks.get(bot[0], {}))
        for place, bot in enumerate(bots.split())
    )
    return stored_run(folder, [], deals, entrants=entrants, gauntlet=True, same_deals=True, **settings)


@pytest.mark.parametrize(
    ("bots", "versions"),
    [
        ("steady ada rival +ada-10 +greedy +ada-2", "ada ada-10 ada-2"),
        ("steady ada @ada-3f2a1c9", "ada-3f2a1c9 ada"),
        ("rival first +second", "first second"),
        (f"steady {'1' * 39}x +ada", f"{'1' * 39}x ada"),
        ("steady ada bo", ""),
    ],
)
def test_versions_are_listed_in_the_order_of_adding_without_their_opponents(tmp_path, bots, versions):
    assert [one.entrant.name for one in summarize_run(ladder(tmp_path, bots)).versions] == versions.split()


def test_the_page_plots_each_version_and_says_which_was_a_step_back(tmp_path):
    # The first seat of each deal's fourth game is ada-2.
    crashes = {6 * deal + 4: (Reason.CRASH, "") for deal in range(20)}
    page = report_page(ladder(tmp_path, "steady ada +ada-2 +ada-3", deals=20, forfeits=crashes))
    section = re.search(r'<section id="versions">.*?</section>', page, re.DOTALL)[0]
    dots = re.findall(r'<circle [^>]*cx="([\d.]+)%" cy="([\d.]+)%"[^>]*><title>([\w-]+):', section)
    assert [name for *_, name in sorted(dots, key=lambda dot: float(dot[0]))] == ["ada", "ada-2", "ada-3"]
    assert max(dots, key=lambda dot: float(dot[1]))[2] == "ada-2"
    assert re.findall(r">(better|worse)<", section) == ["worse", "better"]
