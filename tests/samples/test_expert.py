import time
from pathlib import Path

import pytest

from handfoot import DUEL, PARTNERS, Action, Card, Played, Rules, Team, View, play_game
from handfoot.internal import set_deadline
from handfoot_bot import load

SAMPLES = Path(__file__).parents[2] / "sample_bots"
Expert, Steady = load(SAMPLES / "expert"), load(SAMPLES / "steady")


@pytest.mark.slow
@pytest.mark.parametrize("rules", [PARTNERS, DUEL, Rules(decks=5, hand_size=11, out_clean=1, out_dirty=1)])
def test_expert_outscores_steady(rules):
    lead = 0
    for deal in range(3):
        first = play_game([Expert, Steady], rules, seed="expert", deal=deal).totals
        second = play_game([Steady, Expert], rules, seed="expert", deal=deal).totals
        lead += first[0] - first[1] + second[1] - second[0]
    assert lead > 0


@pytest.mark.parametrize(("taken", "discard"), [("88K", "discard 9"), ("99K", "discard 8")])
def test_expert_remembers_the_cards_that_the_next_seat_took(taken, discard):
    bot = Expert()
    bot.on_event(Played(1, Action("take"), tuple(map(Card, taken))))
    teams = (Team(["AAA", "4444444"]), Team(["8888", "9999", "KKK"]))
    assert bot.act(View(hand="89", teams=teams, pile="KKQQJJTT2567A")) == discard


def test_expert_answers_without_the_evaluator_when_its_time_is_nearly_up(monkeypatch):
    monkeypatch.setitem(Expert.act.__globals__, "evaluate", None)
    bot = Expert()
    set_deadline(bot, time.monotonic())
    assert bot.act(View(hand="59B")) == "discard B"
