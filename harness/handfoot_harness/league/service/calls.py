"""Implement the gRPC service of league.proto."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Final
from urllib.parse import unquote

import trio
from google.protobuf.message import DecodeError

from handfoot_harness.league.accounts.names import check_bot_name
from handfoot_harness.league.bot_logs.reading import read_logs
from handfoot_harness.league.challenges.asking import (
    challenge_from_seat,
    challenge_with_version,
    own_challenge,
)
from handfoot_harness.league.challenges.games import read_games
from handfoot_harness.league.db.challenges import ChallengeState, Seat
from handfoot_harness.league.db.finals import all_finals
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError, report_internal_errors
from handfoot_harness.league.rate_limits import RateLimiter
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.service.game_messages import write_game
from handfoot_harness.league.service.grpc_messages import (
    write_attempt,
    write_challenge,
    write_fault,
    write_pairing,
    write_submission,
)
from handfoot_harness.league.service.grpc_names import CHUNK_LIMIT, SERVICE
from handfoot_harness.league.service.remote_calls import serve_remote_bot
from handfoot_harness.league.submissions.lifecycle import describe_what_still_plays, own_submission
from handfoot_harness.live.feed_codec import write_leaderboard
from handfoot_harness.machine.address import Address
from handfoot_harness.rpc.bridge import Service
from handfoot_harness.rpc.call import Call, Handler, Violation
from handfoot_protocol.framing import Status
from handfoot_protocol.v1 import league_pb2 as pb

_CODES: Final = {
    ErrorCode.UNKNOWN_TOKEN: Status.UNAUTHENTICATED,
    ErrorCode.PERMISSION_DENIED: Status.PERMISSION_DENIED,
    ErrorCode.NOT_FOUND: Status.NOT_FOUND,
    ErrorCode.INVALID_ARGUMENT: Status.INVALID_ARGUMENT,
    ErrorCode.TOO_LARGE: Status.INVALID_ARGUMENT,
    ErrorCode.RATE_LIMITED: Status.RESOURCE_EXHAUSTED,
    ErrorCode.FAILED_PRECONDITION: Status.FAILED_PRECONDITION,
    ErrorCode.INTERNAL: Status.INTERNAL,
}
_REQUEST_SECONDS: Final = 30
_GAMES_AT_ONCE: Final = 10


def league_service(running: RunningLeague) -> Service:
    api = _Api(running)
    methods = {
        "Submit": api.submit,
        "FollowSubmission": api.follow_submission,
        "GetStandings": api.get_standings,
        "GetLogs": api.get_logs,
        "StartChallenge": api.start_challenge,
        "FollowChallenge": api.follow_challenge,
        "Connect": api.connect,
    }
    return Service(
        SERVICE,
        {name: _with_status_codes(answer, running.request_limiter) for name, answer in methods.items()},
        CHUNK_LIMIT + 64,
    )


def _with_status_codes(answer: Callable[[Call], Awaitable[None]], limiter: RateLimiter) -> Handler:
    """Wrap a handler so that its calls are rate-limited, and its errors end the call with a gRPC status."""

    async def handle(call: Call) -> None:
        try:
            limiter.count(_client_address(call))
            with report_internal_errors():
                try:
                    await answer(call)
                except DecodeError:
                    raise _malformed() from None
        except RefusedError as error:
            call.finish(_CODES[error.code], str(error)[:1500])  # details travel in a header

    return handle


class _Api:
    """This class has one method for each call of the service."""

    def __init__(self, running: RunningLeague) -> None:
        self._running, self._league = running, running.league

    async def submit(self, call: Call) -> None:
        user = await self._member(call)
        first = pb.SubmitRequest.FromString(await _request(call))
        if not first.HasField("header"):
            raise _malformed()
        header = first.header
        try:
            async with aclosing(_chunks(call)) as chunks:
                submission, is_new = await self._running.receiver.receive(
                    user, header.file_name, header.bot_name, chunks, header.size
                )
        except RefusedError as error:
            outcome = await self._league.query(describe_what_still_plays, user)
            raise RefusedError(error.code, f"{str(error)[:1200]} {outcome}") from None
        await call.send(
            pb.SubmitResponse(
                submission=write_submission(submission), unchanged=not is_new
            ).SerializeToString()
        )

    async def follow_submission(self, call: Call) -> None:
        user = await self._member(call)
        id = pb.FollowSubmissionRequest.FromString(await _request(call)).id
        await self._league.query(own_submission, user, id)
        sent = ""
        async with aclosing(self._running.checker.follow(id)) as changes:
            async for progress in changes:
                new_text, sent = progress.log.removeprefix(sent), progress.log
                response = pb.FollowSubmissionResponse(
                    submission=write_submission(progress.submission), log=new_text, ahead=progress.ahead
                )
                await call.send(response.SerializeToString())

    async def get_standings(self, call: Call) -> None:
        request = pb.GetStandingsRequest.FromString(await _request(call))
        table = self._running.standings.snapshot
        deadline, finals = await self._league.query(
            lambda database: (read_deadline(database), all_finals(database))
        )
        response = pb.GetStandingsResponse(
            league_name=self._league.settings.name,
            leaderboard=write_leaderboard(table.leaderboard),
            deadline=deadline,
            announcement=self._running.announcement,
            finals=[
                pb.Final(number=each.number, seed_hash=each.seed_hash, seed=each.seed) for each in finals
            ],
        )
        if request.with_pairings:
            await trio.to_thread.run_sync(
                lambda: response.pairings.extend(map(write_pairing, table.active_pairings()))
            )
        await call.send(response.SerializeToString())

    async def get_logs(self, call: Call) -> None:
        user = await self._member(call)
        name = pb.GetLogsRequest.FromString(await _request(call)).bot_name
        logs = await self._league.query(read_logs, self._league, user, name)
        response = pb.GetLogsResponse(
            submissions=[
                pb.SubmissionLog(submission=write_submission(each), log=log) for each, log in logs.submissions
            ],
            faults=map(write_fault, logs.faults),
            attempts=map(write_attempt, logs.attempts),
            output=logs.output,
        )
        await call.send(response.SerializeToString())

    async def start_challenge(self, call: Call) -> None:
        user, settings = await self._member(call), self._league.settings
        request = pb.StartChallengeRequest.FromString(await _request(call))
        games = request.games or settings.default_challenge_games
        allowance = settings.challenge_games_per_day
        if request.remote_name:
            name, even = check_bot_name(request.remote_name), games + games % 2
            challenge = await self._league.query(
                challenge_from_seat, user, Seat.REMOTE, name, request.rival, even, allowance
            )
        else:
            challenge = await self._league.query(
                challenge_with_version, user, request.rival, games, allowance
            )
        await call.send(
            pb.StartChallengeResponse(challenge=write_challenge(challenge, settings)).SerializeToString()
        )

    async def follow_challenge(self, call: Call) -> None:
        user = await self._member(call)
        request = pb.FollowChallengeRequest.FromString(await _request(call))
        challenge, sent = await self._league.query(own_challenge, user, request.id), request.after
        while True:
            with self._running.challenge_games.next_change(challenge) as changed:
                challenge = await self._league.query(own_challenge, await self._member(call), request.id)
                while games := await trio.to_thread.run_sync(
                    read_games, self._league, challenge.game_ids[sent : sent + _GAMES_AT_ONCE]
                ):
                    for played in games:
                        await call.send(
                            pb.FollowChallengeResponse(game=write_game(played)).SerializeToString()
                        )
                    sent += len(games)
                if challenge.state is not ChallengeState.PLAYING:
                    ended = write_challenge(challenge, self._league.settings)
                    return await call.send(pb.FollowChallengeResponse(ended=ended).SerializeToString())
                await changed.wait()

    async def connect(self, call: Call) -> None:
        user = await self._member(call)
        await serve_remote_bot(
            self._running, call, user, pb.ConnectRequest.FromString(await _request(call)).offer
        )

    async def _member(self, call: Call) -> User:
        scheme, _, token = str(call.metadata.get("authorization", "")).partition(" ")
        if scheme.lower() != "bearer":
            raise RefusedError(ErrorCode.UNKNOWN_TOKEN, "Send your token as `authorization: Bearer TOKEN`.")
        return await self._running.authenticate(token, _client_address(call))


def _client_address(call: Call) -> str:
    """Return the client's IP address. A proxy on this machine can give it in X-Forwarded-For."""
    host = unquote(call.peer).partition(":")[2].rpartition(":")[0].strip("[]")  # as in "ipv6:[::1]:7460"
    forwarded = str(call.metadata.get("x-forwarded-for", "")).rpartition(",")[2].strip()
    return forwarded[:64] if forwarded and Address(host, 0).is_loopback else host


async def _request(call: Call) -> bytes:
    with trio.move_on_after(_REQUEST_SECONDS):
        if (request := await call.receive()) is not None:
            return request
    raise _malformed()


async def _chunks(call: Call) -> AsyncGenerator[bytes, None]:
    while (data := await call.receive()) is not None:
        if not (chunk := pb.SubmitRequest.FromString(data).chunk):
            raise _malformed()
        yield chunk
    if call.violation is Violation.TOO_LARGE:
        raise RefusedError(
            ErrorCode.TOO_LARGE, f"A chunk is larger than the limit of {CHUNK_LIMIT // 2**20} MiB."
        )


def _malformed() -> RefusedError:
    return RefusedError(ErrorCode.INVALID_ARGUMENT, "Send the requests that league.proto describes.")
