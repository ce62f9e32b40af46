import pytest

from handfoot import PARTNERS, Record
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.model.games import AnswerTime, GameEnded, PlayedGame, SeatUsage
from handfoot_harness.tournament.in_process_hint import InProcessHint


@pytest.mark.parametrize(
    ("program", "games", "cpu_seconds", "tips"),
    [
        ("python", 2000, 0.0003, 1),
        ("python", None, 0.0003, 1),
        ("python", 100, 0.0003, 0),
        ("python", 2000, 0.02, 0),
        ("node", 2000, 0.0003, 0),
    ],
)
def test_the_flag_is_suggested_once_for_a_long_run_of_quick_python_bots(
    caplog, tmp_path, program, games, cpu_seconds, tips
):
    (tmp_path / "bot.toml").write_text(f'run = ["{program}", "main"]')
    caplog.set_level("INFO", "handfoot")
    hint = InProcessHint([BotCopy("ada", "hash", tmp_path)], games)
    record = Record(rules=PARTNERS, rounds=(), totals=(0, 0))
    for _ in range(100):
        hint.on_event(
            GameEnded(PlayedGame(record, (AnswerTime(0, 0, 0.1),), usage=(SeatUsage(cpu_seconds),)))
        )
    assert ["--in-process" in remark for remark in caplog.messages] == [True] * tips
