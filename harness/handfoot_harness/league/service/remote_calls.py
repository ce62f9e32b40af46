"""Serve the call through which a member plays a bot from their own machine."""

import re

import trio

from handfoot_harness.league.accounts.names import check_bot_name
from handfoot_harness.league.challenges.asking import own_challenge
from handfoot_harness.league.db.challenges import Seat
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.remote.bots import Purpose, store_placeholder
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.service.grpc_messages import write_submission
from handfoot_harness.league.submissions.lifecycle import enter_remote_bot
from handfoot_harness.messages import log
from handfoot_harness.rpc.call import Call
from handfoot_protocol.v1 import league_pb2 as pb


async def serve_remote_bot(running: RunningLeague, call: Call, user: User, offer: pb.RemoteOffer) -> None:
    if not re.fullmatch(r"[0-9a-f]{64}", offer.hash):
        raise RefusedError(ErrorCode.INVALID_ARGUMENT, "The offer needs the SHA-256 hash of the bot's files.")
    await (_play_challenge if offer.challenge else _play_on_ladder)(running, call, user, offer)


async def _play_challenge(running: RunningLeague, call: Call, user: User, offer: pb.RemoteOffer) -> None:
    challenge = await running.league.query(own_challenge, user, offer.challenge)
    if challenge.seat is not Seat.REMOTE:
        raise RefusedError(ErrorCode.FAILED_PRECONDITION, "That challenge is not for a remote bot.")
    with running.remote.open_link(
        call, user, Purpose(challenge=challenge.id), challenge.name, offer.hash
    ) as link:
        running.remote_challenges.start(challenge, link, offer.after)
        await link.run()


async def _play_on_ladder(running: RunningLeague, call: Call, user: User, offer: pb.RemoteOffer) -> None:
    league, name = running.league, check_bot_name(offer.bot_name)
    if not league.settings.remote_bots:
        raise RefusedError(
            ErrorCode.FAILED_PRECONDITION,
            "This league's ladder takes no remote bots. Use `handfoot submit`, or `challenge --bot`.",
        )
    async with running.receiver.store_lock:
        hash = await trio.to_thread.run_sync(store_placeholder, league, offer.hash)
        version = await league.query(enter_remote_bot, user, name, hash, league.settings)
    with running.remote.open_link(call, user, Purpose(version=version.id), version.label, hash) as link:
        log.info("%s of %s has connected.", version.label, version.owner)
        link.post(pb.ConnectResponse(joined=write_submission(version)))
        await link.run()
