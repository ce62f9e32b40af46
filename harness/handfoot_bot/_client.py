"""Connect a class of bots to the referee, and reply to its messages."""

import os
import sys
import time
from contextlib import ExitStack, closing

from handfoot import Bot
from handfoot.internal import answer, seat_bot, set_deadline
from handfoot_protocol import codec
from handfoot_protocol.v1 import bot_pb2 as pb

from ._shared_state import GUARD_PREFIX, GUARD_VARIABLE, SharedState
from ._stream import Stream, StreamError

_MAX_GAMES = 1024
_OWN_PACKAGES = ("handfoot", "handfoot_bot")


def play(kind: type[Bot], address: str, token: str) -> None:
    """Play games for the referee at `address` until it ends the stream."""
    hello = pb.Hello(
        token=token,
        protocol_revision=codec.PROTOCOL_REVISION,
        rules_revision=codec.RULES_REVISION,
        max_games=_MAX_GAMES,
    )
    reply, games = pb.PlayRequest(hello=hello).SerializeToString(), _Games(kind)
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(closing(Stream(address)))
            while (data := stream.exchange(reply)) is not None:
                reply = games.reply_to(pb.PlayResponse.FromString(data))
        except StreamError as error:
            sys.exit(f"The referee at {address} ended the stream: {error}")
        except Exception as error:
            # Now, while the stream is open: once it closes, the referee soon kills this process.
            _print_traceback(error)
            sys.exit(1)


def _print_traceback(error: BaseException) -> None:
    """Print the traceback, without handfoot's own frames that lead to the author's code."""
    import traceback

    frames = error.__traceback__
    while frames and str(frames.tb_frame.f_globals.get("__package__")).partition(".")[0] in _OWN_PACKAGES:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames or error.__traceback__)


class _Games:
    """Keeps one bot for each game in play, and passes the referee's messages to it."""

    def __init__(self, kind: type[Bot]) -> None:
        self._kind = kind
        self._bots: dict[int, Bot] = {}
        self._shared: SharedState | None = None

    def reply_to(self, message: pb.PlayResponse) -> bytes:
        kind = message.WhichOneof("kind")
        if kind == "starts" and len(message.starts.games) > 1 and GUARD_VARIABLE in os.environ:
            self._shared = self._shared or SharedState()
        if kind == "ends":
            self._check_shared_state()  # before `on_game_end` can put it back
        reply = self._reply(kind, message)
        if self._shared and (kind != "questions" or self._shared.is_due()):
            self._check_shared_state()
        return reply

    def _check_shared_state(self) -> None:
        if self._shared and (change := self._shared.find_change()):
            print(f"\n{GUARD_PREFIX}it changes {change}, which its games would share", file=sys.__stderr__)
            sys.exit(1)

    def _reply(self, kind: str | None, message: pb.PlayResponse) -> bytes:
        match kind:
            case "questions":
                return self._answer(message.request_id, message.questions)
            case "starts":
                for start in message.starts.games:
                    rules = codec.read_rules(start.rules)
                    self._bots[start.game_id] = seat_bot(self._kind, rules, start.seat, start.seed)
            case "ends":
                for end in message.ends.games:
                    bot = self._bots.pop(end.game_id)
                    _pass_events(bot, end)
                    bot.on_game_end(codec.read_result(end))
        return pb.PlayRequest(request_id=message.request_id, ack=pb.Ack()).SerializeToString()

    def _answer(self, request_id: int, message: pb.Questions) -> bytes:
        now = time.monotonic()
        ids, bots, views = [], [], []
        for question in message.questions:
            bot = self._bots[question.game_id]
            if question.HasField("clock"):
                clock = question.clock
                set_deadline(bot, now + min(clock.remaining_seconds, clock.limit_seconds))
            _pass_events(bot, question)
            ids.append(question.game_id)
            bots.append(bot)
            views.append(codec.read_view(question.view, bot.rules))
        return codec.write_answers(request_id, ids, answer(bots, views))


def _pass_events(bot: Bot, message: pb.Question | pb.GameEnd) -> None:
    if getattr(bot.on_event, "__func__", None) is Bot.on_event:  # decoding events is not free
        return
    for written in message.events:
        if event := codec.read_event(written):
            bot.on_event(event)
