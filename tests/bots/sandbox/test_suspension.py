"""A bot runs only while the referee waits for it."""

import psutil
import pytest
import trio

from handfoot import Rules
from handfoot_harness.model.games import GameSpec
from handfoot_harness.model.time_control import TimeControl
from tests.bots.sandbox.trials import make_bot, printed, sandboxed

_PLAYS = """
from handfoot_bot import Bot, run
run(type("Plays", (Bot,), {"act": lambda self, view: view.legal[0]}))
"""
_BURNER = """
if not os.fork():
    attempt(os.setsid)
    attempt(os.setpgid, 0, 0)
    while time.process_time() < 20:
        pass
    os._exit(0)
"""


def _game():
    return [
        GameSpec.from_seed(
            "turns", Rules(players=2, decks=2, rounds=1), number=1, pairing="0-1", deal=0, swapped=False
        )
    ]


async def _until_stopped(player):
    """Its family is the sandbox's first process, the bot and its child."""
    family = psutil.Process(player.process.pid).children(recursive=True)
    assert len(family) == 3
    with trio.fail_after(60):
        while any(member.status() != psutil.STATUS_STOPPED for member in family):
            await trio.sleep(0.01)


async def test_a_bot_and_its_children_stand_still_while_its_opponent_thinks(tmp_path):
    thinker = """
from handfoot_bot import Bot, run
class Thinks(Bot):
    def act(self, view):
        print("thinking", flush=True)
        time.sleep(120)
run(Thinks)
"""
    async with sandboxed(tmp_path) as arena, trio.open_nursery() as nursery:
        burner = await arena.start_or_raise(make_bot(tmp_path, _BURNER + _PLAYS))
        await _until_stopped(burner)
        opponent = await arena.start_or_raise(make_bot(tmp_path, thinker))
        nursery.start_soon(arena.play_seated, [burner, opponent], _game(), TimeControl.parse("600", None))
        while not opponent.take_usage().output:
            await trio.sleep(0.01)
        await _until_stopped(burner)
        nursery.cancel_scope.cancel()


@pytest.mark.slow
async def test_a_bot_plays_on_after_a_suspension_longer_than_grpc_waits_for_a_ping(tmp_path, mock_clock):
    mock_clock.rate = 1
    ponders = """
from handfoot_bot import Bot, run
pauses = [2]
class Ponders(Bot):
    def act(self, view):
        time.sleep(pauses.pop() if pauses else 0)
        return view.legal[0]
run(Ponders)
"""
    async with sandboxed(tmp_path) as arena:
        players = [await arena.start_or_raise(make_bot(tmp_path, play)) for play in (_PLAYS, ponders)]
        mock_clock.rate = 40  # so the referee's timers take the pause for 80 s
        (played,) = await arena.play_seated(players, _game(), TimeControl.parse("600", None))
        mock_clock.rate = 1
    assert played.record.forfeit is None


async def test_a_bot_cannot_arrange_to_be_woken(tmp_path):
    play = """
        import ctypes, fcntl, signal, threading
        libc = ctypes.CDLL(None)
        print(attempt(os.kill, 0, signal.SIGCONT))
        print(attempt(signal.pthread_kill, threading.get_ident(), signal.SIGCONT))
        print(attempt(fcntl.fcntl, 1, fcntl.F_SETSIG, signal.SIGCONT), libc.prctl(1, signal.SIGCONT, 0, 0, 0))
        print(libc.timer_create(time.CLOCK_MONOTONIC, None, ctypes.byref(ctypes.c_void_p())))
    """
    assert await printed(tmp_path, play) == ["EPERM", "EPERM", "EPERM", "-1", "-1"]


async def test_bots_play_over_the_socket_and_over_tcp_and_leave_by_themselves(tmp_path):
    says_where = "print(os.environ['HANDFOOT_ADDRESS'].split(':')[0])" + _PLAYS
    bots = [make_bot(tmp_path, says_where, manifest=manifest) for manifest in ("", "tcp = true")]
    async with sandboxed(tmp_path) as arena:
        players = [await arena.start_or_raise(bot) for bot in bots]
        (played,) = await arena.play_seated(players, _game(), TimeControl.parse("600", None))
        for player in players:
            await player.leave(60)
    assert played.record.forfeit is None
    assert [seat.output for seat in played.usage] == ["unix\n", "127.0.0.1\n"]
    assert all(seat.cpu_seconds > 0 and seat.peak_memory > 2**24 for seat in played.usage)
    assert [player.process.status for player in players] == [0, 0]
