"""A bot that may not use the evaluator cannot reach its weights."""

from dataclasses import replace

import pytest

from handfoot_harness.bots.sandbox.evaluator import WEIGHTS
from tests.bots.sandbox.trials import make_bot, run_to_its_end, sandboxed

READ = f"[attempt(lambda: open(path, 'rb').read(1) or open('')) for path in {[*map(str, WEIGHTS)]}]"


@pytest.mark.parametrize("evaluator", [True, False])
async def test_only_a_bot_with_permission_reads_the_weights_in_its_build_or_in_play(tmp_path, evaluator):
    bot = make_bot(
        tmp_path, f"print(open('said').read(), *{READ})", f"print(*{READ}, file=open('said', 'w'))"
    )
    async with sandboxed(tmp_path) as arena:
        _, output = await run_to_its_end(arena, replace(bot, evaluator=evaluator))
    assert [word == "worked" for word in output.split()] == [evaluator] * 4
