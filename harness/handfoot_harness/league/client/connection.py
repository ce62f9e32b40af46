"""Call the gRPC service of league.proto."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Final, Self

from google.protobuf.message import Message

from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.league.client.archive import BotArchive
from handfoot_harness.league.client.target import GrpcTarget
from handfoot_harness.league.service.grpc_names import SERVICE
from handfoot_harness.live.feed import UnreachableError
from handfoot_harness.rpc.grpcio import grpc
from handfoot_protocol.v1 import league_pb2 as pb

_CHUNK: Final = 2**17
_ANSWER_SECONDS: Final = 60
_RESTART_SECONDS: Final = 60


class LeagueClient:
    """This is a connection to a league. A refusal raises `HandfootError` with the league's message."""

    def __init__(self, target: GrpcTarget, token: str = "") -> None:
        token = token.strip()
        if not (token.isascii() and token.isprintable() and len(token) < 1000):
            raise UsageError("That is not a token. Copy it again: it is one word that starts with hf_.")
        self._target, self._channel = target, target.connect()
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def submit(self, archive: BotArchive) -> pb.SubmitResponse:
        with archive.file.open("rb") as file, self._explained():
            name = archive.file.name.encode(errors="replace").decode()
            header = pb.UploadHeader(
                file_name=name, bot_name=archive.name, size=os.fstat(file.fileno()).st_size
            )

            def requests() -> Iterator[bytes]:
                yield pb.SubmitRequest(header=header).SerializeToString()
                while not file.closed and (chunk := file.read(_CHUNK)):
                    yield pb.SubmitRequest(chunk=chunk).SerializeToString()

            call: Any = self._channel.stream_unary(f"/{SERVICE}/Submit")
            return pb.SubmitResponse.FromString(call(requests(), metadata=self._metadata))

    def follow(self, id: int, on_event: Callable[[pb.FollowSubmissionResponse], None]) -> pb.Submission:
        """Report a submission's progress until its check is over, and return the submission.

        If the league restarts, the check starts again and its log is repeated.
        """
        for data in self._stream("FollowSubmission", pb.FollowSubmissionRequest(id=id)):
            on_event(response := pb.FollowSubmissionResponse.FromString(data))
            if response.submission.state != pb.SUBMISSION_STATE_WAITING:
                break
        return response.submission

    def start_challenge(self, rival: str, games: int, remote_name: str = "") -> pb.Challenge:
        request = pb.StartChallengeRequest(rival=_as_text(rival), games=games, remote_name=remote_name)
        return pb.StartChallengeResponse.FromString(self._ask("StartChallenge", request)).challenge

    def follow_challenge(self, id: int, on_game: Callable[[pb.FinishedGame], None]) -> pb.Challenge:
        """Report each game of a challenge once, even if the league restarts. Return it when it has ended."""
        request = pb.FollowChallengeRequest(id=id)
        for data in self._stream("FollowChallenge", request):
            if (response := pb.FollowChallengeResponse.FromString(data)).HasField("ended"):
                break
            request.after += 1
            on_game(response.game)
        return response.ended

    def connect(self, requests: Iterable[pb.ConnectRequest]) -> Iterator[pb.ConnectResponse]:
        """Make the call of a remote bot, and yield the league's messages until it ends the call."""
        with self._explained():
            call: Any = self._channel.stream_stream(f"/{SERVICE}/Connect")
            for data in call((each.SerializeToString() for each in requests), metadata=self._metadata):
                yield pb.ConnectResponse.FromString(data)

    def standings(self, *, with_pairings: bool = False) -> pb.GetStandingsResponse:
        request = pb.GetStandingsRequest(with_pairings=with_pairings)
        return pb.GetStandingsResponse.FromString(self._ask("GetStandings", request))

    def logs(self, name: str) -> pb.GetLogsResponse:
        request = pb.GetLogsRequest(bot_name=_as_text(name))
        return pb.GetLogsResponse.FromString(self._ask("GetLogs", request))

    def _ask(self, method: str, request: Message) -> bytes:
        with self._explained():
            call: Any = self._channel.unary_unary(f"/{SERVICE}/{method}")
            return bytes(call(request.SerializeToString(), timeout=_ANSWER_SECONDS, metadata=self._metadata))

    def _stream(self, method: str, request: Message) -> Iterator[bytes]:
        """Yield a call's messages without end. While the league restarts, `request` is sent again."""
        give_up = time.monotonic() + _RESTART_SECONDS
        while True:
            try:
                with self._explained():
                    call: Any = self._channel.unary_stream(f"/{SERVICE}/{method}")
                    for data in call(request.SerializeToString(), metadata=self._metadata):
                        give_up = float("inf")
                        yield data
            except UnreachableError:
                give_up = min(give_up, time.monotonic() + _RESTART_SECONDS)
                if time.monotonic() >= give_up:
                    raise
            time.sleep(1)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn gRPC errors into errors that a member can act on."""
        try:
            yield
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
            if code in _UNREACHABLE_CODES or "http2" in details:
                raise UnreachableError(self._target.explain_unreachable(details)) from None
            is_a_wrong_call = code in (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.NOT_FOUND)
            raise (UsageError if is_a_wrong_call else HandfootError)(
                details or f"The league refused, with {code.name}."
            ) from None


def _as_text(name: str) -> str:
    """Return a name from the command line as a message can carry it."""
    return name[:100].encode(errors="replace").decode()


_UNREACHABLE_CODES: Final = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.UNIMPLEMENTED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
)
