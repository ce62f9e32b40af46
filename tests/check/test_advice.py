import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.check import Verdict, check_bot
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import ArenaOptions, open_arena

SLOW = """
import time
from handfoot_bot import Bot, run
class Slow(Bot):
    def act(self, view):
        time.sleep(60)
run(Slow)
"""


async def advice(folder, code, *, single_file=True, start_seconds=60, **more):
    bot = folder / "bot"
    bot.mkdir()
    (bot / "oak.py").write_text(code)
    (bot / "bot.toml").write_text('run = ["python", "oak.py"]')
    copy = copy_bot(str(bot / "oak.py" if single_file else bot), folder / "copies")
    async with open_arena(ArenaOptions(start_seconds=start_seconds)) as arena:
        result = await check_bot(arena, copy, **more)
    return next(step.fix for step in result.steps if step.verdict is Verdict.FAIL)


@pytest.mark.parametrize(
    ("code", "single_file", "words"),
    [
        ("import no_such_thing", True, "'no_such_thing'. Check its spelling. A single .py file runs"),
        ("import no_such_thing", False, "'no_such_thing'. Check its spelling. Put your own modules"),
        ("1 / 0", True, "Fix the error that its output shows."),
        ("print('done')", True, "must end with run(YourBot)"),
    ],
)
async def test_advice_for_a_failed_start_fits_its_cause(code, single_file, words, tmp_path):
    given = await advice(tmp_path, code, single_file=single_file)
    assert words in given
    assert "TLS" not in given and "`run` in bot.toml" not in given


@pytest.mark.parametrize("has_flags", [True, False])
async def test_only_a_reader_who_has_flags_is_told_of_start_time(has_flags, tmp_path):
    given = await advice(tmp_path, "import time; time.sleep(60)", start_seconds=0.2, has_flags=has_flags)
    assert ("--start-time" in given, "organiser" in given) == (has_flags, not has_flags)


@pytest.mark.slow
@pytest.mark.parametrize("has_flags", [True, False])
async def test_only_a_reader_who_has_flags_is_told_of_time(has_flags, tmp_path):
    given = await advice(tmp_path, SLOW, time=TimeControl(0.2, 0), has_flags=has_flags)
    assert ("--time" in given, "organiser" in given) == (has_flags, not has_flags)
