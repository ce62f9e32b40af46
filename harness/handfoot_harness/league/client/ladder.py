"""Keep a bot on a league's ladder from this machine, for `handfoot connect`."""

import signal

import trio

from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.relay import Relay, open_arena_for
from handfoot_harness.messages import log
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.printing import printable
from handfoot_protocol.v1 import league_pb2 as pb


async def play_on_ladder(client: LeagueClient, bot: BotCopy, sandbox: SandboxLimits | None) -> None:
    """Play and print games until Ctrl-C, and then finish the one in play. A second Ctrl-C forfeits it."""
    async with open_arena_for(bot, sandbox) as arena, trio.open_nursery() as nursery:
        relay = Relay(client, arena, bot)
        relay.on_game = lambda played, seat: print(printable(describe_game(played, seat)), flush=True)
        relay.on_joined = lambda joined: log.info(
            f"{joined.bot_name} is on the ladder as version {joined.version}. Ctrl-C takes it offline."
        )
        nursery.start_soon(_leave_at_ctrl_c, relay)
        await relay.run(lambda: pb.RemoteOffer(bot_name=bot.name, hash=bot.hash))
        nursery.cancel_scope.cancel()


async def _leave_at_ctrl_c(relay: Relay) -> None:
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        await anext(signals)
    log.info("Leaving after the game in play. Ctrl-C again forfeits it.")
    relay.leave()


def describe_game(played: PlayedGame, seat: int) -> str:
    record, own = played.record, seat % 2
    result = "drew" if record.winner is None else "won" if record.winner == own else "lost"
    score = f"{record.totals[own]:,} to {record.totals[1 - own]:,}"
    opponent = (record.seats or ())[1 - own]
    line = f"Game {record.game}: {result} {score} against {opponent}"
    if not (forfeit := record.forfeit):
        return line
    loser = (record.seats or ())[forfeit.seat]
    output = "".join(f"\n  | {each}" for each in played.fault_output.splitlines())
    return f"{line}. {loser} forfeits ({forfeit.reason}): {forfeit.detail}{output}"
