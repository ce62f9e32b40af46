"""Keep the games of a challenge in a run's folder, as `handfoot match` would."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import trio

from handfoot import Rules
from handfoot_harness.errors import HandfootError
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.service.game_messages import read_game
from handfoot_harness.live.feed_codec import optional
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.tournament.folder import Run, run_in_folder
from handfoot_harness.tournament.settings import Entrant, RunSettings
from handfoot_protocol.v1 import league_pb2 as pb


@contextmanager
def challenge_run(folder: Path, challenge: pb.Challenge) -> Iterator[Run]:
    """Create the run of a challenge. It has no copies of the bots, so it cannot be resumed."""
    settings = RunSettings(
        entrants=(
            Entrant(challenge.name, challenge.hash, 0),
            Entrant(challenge.rival, challenge.rival_hash, 1),
        ),
        rules=Rules.from_json(json.loads(challenge.rules_json)),
        seed="secret until the challenge has ended",
        games=challenge.games,
        time=TimeControl(
            challenge.bank_seconds, challenge.increment_seconds, optional(challenge, "move_seconds")
        ),
        adjust_luck_from=0,
    )
    with run_in_folder(folder, settings) as run:
        yield run


async def download_games(client: LeagueClient, challenge: pb.Challenge, run: Run) -> None:
    """Add each game to the run as it ends. Raise `HandfootError` if the challenge is cancelled."""

    def on_game(game: pb.FinishedGame) -> None:
        trio.from_thread.run_sync(run.add, read_game(game))

    ended = await trio.to_thread.run_sync(
        client.follow_challenge, challenge.id, on_game, abandon_on_cancel=True
    )
    run.change(replace(run.settings, seed=ended.seed))
    if ended.state == pb.CHALLENGE_STATE_CANCELLED:
        raise HandfootError(f"Challenge {ended.id} was cancelled. {ended.problem}")
