"""The starters in other languages, built with their own toolchains and held against the Python greedy."""

import functools

import pytest
import trio

from handfoot import PARTNERS, Kind
from handfoot_harness.bots.sources.bot_argument import copy_bot, copy_bots
from handfoot_harness.model.games import GameSpec, Moved
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import open_arena
from handfoot_harness.referee.grpc_seat import GrpcSeat
from handfoot_harness.starters.language import STARTERS, Language
from tests.commands import Handfoot
from tests.starters.toolchains import require_toolchain

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

GAMES = 8
ODD_RULES = """
    preset = "family-duel"
    rounds = 1
    out_clean = 2
    take_cards = 3
    red_threes = "dead"
    wilds = "half"
"""


@pytest.fixture(scope="module", params=[language for language in Language if language != "python"])
def sample(request):
    require_toolchain(request.param)
    return STARTERS[request.param].sample


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    @functools.cache
    def of_match(bot, rules, batch):
        flags = f"--rules {rules} --batch {batch} --games {GAMES} --seed starters --time 600 --jobs 1"
        with Handfoot(tmp_path_factory.mktemp("match")) as handfoot:
            handfoot.write("odd.toml", ODD_RULES)
            handfoot("match", f"a={bot}", "b=greedy", *flags.split(), "--out", "run")
            return [record | {"hashes": None} for record in handfoot.records("run")]

    return of_match


@pytest.mark.parametrize(("rules", "batch"), [("partners", 4), ("duel", 1), ("family", 4)])
def test_it_produces_the_records_of_the_python_greedy(sample, records, rules, batch):
    expected = records("greedy", rules, 1)
    assert len(expected) == GAMES
    assert not any(record.get("forfeit") for record in expected)
    assert records(sample, rules, batch) == expected


@pytest.mark.parametrize("rules", ["duel", "odd.toml"])
def test_its_parameter_changes_its_play_as_it_changes_the_python_greedys(sample, records, rules):
    expected = records("greedy:take_from=6", rules, 1)
    assert expected != records("greedy", rules, 1)
    assert records(f"{sample}:take_from=6", rules, 1) == expected


async def test_it_answers_a_partner_as_the_python_greedy_does(sample, tmp_path):
    """Greedy never asks, so in a match, where partners are alike, it never has to answer."""
    specs = [GameSpec.from_seed("starters", PARTNERS, number=deal + 1, deal=deal) for deal in range(GAMES)]
    events, rounds = [], []
    async with open_arena() as arena:
        for bot in ("greedy", sample):
            seats = copy_bots([bot, "greedy", "random", "greedy"], tmp_path)
            played = await arena.play(seats, specs, TimeControl(600), events.append)
            rounds.append([game.record.rounds for game in played])

    moves = [event for event in events if isinstance(event, Moved)]
    assert any(move.seat == 0 and move.actions[0].kind is Kind.YES for move in moves)
    assert rounds[1] == rounds[0]


async def test_it_declares_batches_and_exits_quietly_when_the_stream_ends(sample, tmp_path):
    async with open_arena() as arena:
        player = await arena.start(copy_bot(sample, tmp_path))
        await player.leave(60)
        assert player.max_games >= 32
        assert (player.process.status, player.process.take_output()) == (0, "")


@pytest.mark.parametrize("tcp", [False, True])
async def test_it_uses_no_proxy_and_says_why_the_referee_refused_it(sample, tmp_path, proxy, tcp):
    async with open_arena() as arena:
        launch = (await arena.builder.program(copy_bot(sample, tmp_path))).launch
        with arena.server.invite(GrpcSeat(arena.server.clock), tcp=tcp) as invitation:
            referee = {"HANDFOOT_ADDRESS": invitation.address, "HANDFOOT_TOKEN": "wrong"}
            environment = {**launch.environment, **proxy.environment, **referee}
            ended = await trio.run_process(
                launch.command, cwd=launch.folder, env=environment, capture_stderr=True, check=False
            )
    assert (ended.returncode, proxy.requests) == (1, [])
    assert b"the token is unknown or used" in ended.stderr
