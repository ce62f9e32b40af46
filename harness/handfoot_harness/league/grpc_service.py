"""Implement the gRPC service of league.proto."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import asdict
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot_harness.league.client.connection import CHUNK_LIMIT, SERVICE
from handfoot_harness.league.db.finals import all_finals
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError, report_internal_errors
from handfoot_harness.league.logs import read_logs
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions import own_submission
from handfoot_harness.league.users import authenticate
from handfoot_harness.live.feed_codec import write_leaderboard
from handfoot_harness.rpc.bridge import Call, Handler, Service, grpc
from handfoot_protocol.v1 import league_pb2 as pb

_CODES: Final = {
    ErrorCode.UNKNOWN_TOKEN: grpc.StatusCode.UNAUTHENTICATED,
    ErrorCode.PERMISSION_DENIED: grpc.StatusCode.PERMISSION_DENIED,
    ErrorCode.NOT_FOUND: grpc.StatusCode.NOT_FOUND,
    ErrorCode.INVALID_ARGUMENT: grpc.StatusCode.INVALID_ARGUMENT,
    ErrorCode.TOO_LARGE: grpc.StatusCode.INVALID_ARGUMENT,
    ErrorCode.RATE_LIMITED: grpc.StatusCode.RESOURCE_EXHAUSTED,
    ErrorCode.FAILED_PRECONDITION: grpc.StatusCode.FAILED_PRECONDITION,
    ErrorCode.INTERNAL: grpc.StatusCode.INTERNAL,
}
_REQUEST_SECONDS: Final = 30


def league_service(running: RunningLeague) -> Service:
    api = _Api(running)
    methods = {
        "Submit": api.submit,
        "FollowSubmission": api.follow_submission,
        "GetStandings": api.get_standings,
        "GetLogs": api.get_logs,
    }
    return Service(
        SERVICE, {name: _with_status_codes(answer) for name, answer in methods.items()}, CHUNK_LIMIT + 64
    )


def _with_status_codes(answer: Callable[[Call], Awaitable[None]]) -> Handler:
    """Wrap a handler so that its errors end the call with a gRPC status."""

    async def handle(call: Call) -> None:
        try:
            with report_internal_errors():
                try:
                    await answer(call)
                except DecodeError:
                    raise _malformed() from None
        except RefusedError as error:
            call.finish(_CODES[error.cause], str(error)[:1500])  # details travel in a header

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
        async with aclosing(_chunks(call)) as chunks:
            submission, is_new = await self._running.receiver.receive(
                user, header.file_name, header.bot_name, chunks, header.size
            )
        await call.send(
            pb.SubmitResponse(submission=_write(submission), unchanged=not is_new).SerializeToString()
        )

    async def follow_submission(self, call: Call) -> None:
        user = await self._member(call)
        id = pb.FollowSubmissionRequest.FromString(await _request(call)).id
        await self._league.ask(own_submission, user, id)
        sent = ""
        async with aclosing(self._running.checker.follow(id)) as changes:
            async for progress in changes:
                new_text, sent = progress.log.removeprefix(sent), progress.log
                response = pb.FollowSubmissionResponse(
                    submission=_write(progress.submission), log=new_text, ahead=progress.ahead
                )
                await call.send(response.SerializeToString())

    async def get_standings(self, call: Call) -> None:
        await _request(call)
        deadline, finals = await self._league.ask(
            lambda database: (read_deadline(database), all_finals(database))
        )
        response = pb.GetStandingsResponse(
            league_name=self._league.settings.name,
            leaderboard=write_leaderboard(self._running.standings.table.leaderboard),
            deadline=deadline,
            finals=[
                pb.Final(number=each.number, seed_hash=each.seed_hash, seed=each.seed) for each in finals
            ],
        )
        await call.send(response.SerializeToString())

    async def get_logs(self, call: Call) -> None:
        user = await self._member(call)
        name = pb.GetLogsRequest.FromString(await _request(call)).bot_name
        logs = await self._league.ask(read_logs, self._league, user, name)
        response = pb.GetLogsResponse(
            submissions=[
                pb.SubmissionLog(submission=_write(each), log=log) for each, log in logs.submissions
            ],
            faults=[pb.LostByFault(**asdict(fault)) for fault in logs.faults],
            output=logs.output,
        )
        await call.send(response.SerializeToString())

    async def _member(self, call: Call) -> User:
        scheme, _, token = str(call.metadata.get("authorization", "")).partition(" ")
        if scheme.lower() != "bearer":
            raise RefusedError(ErrorCode.UNKNOWN_TOKEN, "Send your token as `authorization: Bearer TOKEN`.")
        return await self._league.ask(authenticate, token)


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
    if call.too_large:
        raise RefusedError(
            ErrorCode.TOO_LARGE, f"A chunk is larger than the limit of {CHUNK_LIMIT // 2**20} MiB."
        )


def _malformed() -> RefusedError:
    return RefusedError(ErrorCode.INVALID_ARGUMENT, "Send the requests that league.proto describes.")


def _write(submission: Submission) -> pb.Submission:
    return pb.Submission(
        id=submission.id,
        bot_name=submission.name,
        state=pb.SubmissionState.Value(f"SUBMISSION_STATE_{submission.state.name}"),
        version=submission.version,
        hash=submission.hash,
        received_at=submission.received_at,
    )
