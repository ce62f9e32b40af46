"""Keep the games of a challenge in a run's folder, as `handfoot match` would."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Final, TypeAlias

import trio

from handfoot import Rules
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import HandfootError
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.relay import Relay, open_arena_for
from handfoot_harness.league.service.game_messages import read_game
from handfoot_harness.live.feed_codec import optional
from handfoot_harness.messages import log
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.tournament.folder import Run, run_in_folder
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import Entrant, RunSettings
from handfoot_protocol.v1 import league_pb2 as pb

ShowProgress: TypeAlias = Callable[[Callable[[], Scoreboard]], Awaitable[None]]

_RECONNECT_SECONDS: Final = 100
"""A league keeps a challenge for a little longer than this."""


async def play_challenge(
    client: LeagueClient, folder: Path, rival: str, games: int, show: ShowProgress
) -> None:
    """Have the league play the team's active version, and store each game in `folder` as it ends."""
    challenge = await trio.to_thread.run_sync(client.start_challenge, rival, games)
    async with _challenge_run(folder, challenge, challenge.hash, show) as run:

        def on_game(game: pb.FinishedGame) -> None:
            trio.from_thread.run_sync(run.add, read_game(game))

        _end(
            run,
            await trio.to_thread.run_sync(
                client.follow_challenge, challenge.id, on_game, abandon_on_cancel=True
            ),
        )


async def play_challenge_with_bot(
    client: LeagueClient,
    folder: Path,
    rival: str,
    games: int,
    show: ShowProgress,
    bot: BotCopy,
    sandbox: SandboxLimits | None,
) -> None:
    """Do what `play_challenge` does, with the team's side played by a bot on this machine."""
    async with open_arena_for(bot, sandbox) as arena:
        challenge = await trio.to_thread.run_sync(client.start_challenge, rival, games, bot.name)
        async with _challenge_run(folder, challenge, bot.hash, show) as run:
            relay = Relay(client, arena, bot)
            relay.on_game = lambda played, _: run.add(played)
            await relay.run(
                lambda: pb.RemoteOffer(hash=bot.hash, challenge=challenge.id, after=run.board.games),
                _RECONNECT_SECONDS,
            )
            if not relay.ended:
                raise HandfootError(f"The league ended the call before the end of challenge {challenge.id}.")
            _end(run, relay.ended)


@asynccontextmanager
async def _challenge_run(
    folder: Path, challenge: pb.Challenge, hash: str, show: ShowProgress
) -> AsyncIterator[Run]:
    """Create the run of a challenge, and show its progress. It lacks the rival, so it cannot be resumed."""
    log.info(
        f"Challenge {challenge.id}: {challenge.name} v {challenge.rival}. "
        "The league's Challenges page shows it live."
    )
    settings = RunSettings(
        entrants=(Entrant(challenge.name, hash, 0), Entrant(challenge.rival, challenge.rival_hash, 1)),
        rules=Rules.from_json(json.loads(challenge.rules_json)),
        seed="secret until the challenge has ended",
        games=challenge.games,
        time=TimeControl(
            challenge.bank_seconds, challenge.increment_seconds, optional(challenge, "move_seconds")
        ),
        adjust_luck_from=0,
    )
    with run_in_folder(folder, settings) as run:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(show, lambda: run.board)
            yield run
            nursery.cancel_scope.cancel()


def _end(run: Run, ended: pb.Challenge) -> None:
    run.change(replace(run.settings, seed=ended.seed))
    if ended.state == pb.CHALLENGE_STATE_CANCELLED:
        raise HandfootError(f"Challenge {ended.id} was cancelled. {ended.problem}")
