"""One table: a process in each seat, playing one game, or several at once under --batch."""

import math
from collections.abc import Sequence
from typing import Final

import trio

from handfoot import Forfeit, Reason
from handfoot_harness.model.games import Listener, Setup
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee import messages
from handfoot_harness.referee.game import ProtocolError, RefereedGame
from handfoot_harness.referee.grpc_seat import Connection

_FINISH_THINKING_SECONDS: Final = 0.5


class Table:
    """`ack_seconds` limits the replies that are off the clock: to a game's start and its end."""

    def __init__(
        self,
        setups: Sequence[Setup],
        seats: Sequence[Connection],
        time: TimeControl,
        ack_seconds: float,
        listener: Listener,
    ) -> None:
        timed = [seat.timed for seat in seats]
        self.games = [RefereedGame(setup, time, timed, listener) for setup in setups]
        self._seats, self._time, self._ack_seconds = seats, time, ack_seconds
        self._first_ids = [seat.reserve_game_ids(len(setups)) for seat in seats]
        self._started: list[int] = []
        self._changed = trio.Event()
        self._culprit: int | None = None

    async def play(self) -> None:
        """Play every game to its end or its forfeit. A process at fault forfeits all that are left."""
        for connection in self._seats:
            connection.on_change = self._on_change
        self._on_change()
        if self._culprit is None:
            await self._start()
        while self._culprit is None and (waiting := self._most_waiting()):
            await self._ask(waiting)
        if self._culprit is not None:
            fault = self._seats[self._culprit].fault
            assert fault
            for refereed in self.games:
                if not refereed.game.is_over:
                    refereed.game.forfeit(Forfeit(self._culprit, fault.reason, fault.detail))

    async def tell_results(self) -> None:
        """A fault from here on costs the process, but changes no result."""
        with trio.move_on_after(_FINISH_THINKING_SECONDS):
            await self._replies(self._started, stop_at_fault=False)
        for seat in self._started:
            if self._seats[seat].is_due:
                self._seats[seat].fail(
                    Reason.TIMEOUT, "it was still thinking when another seat's fault ended the game"
                )
            first = self._first_ids[seat]
            ended = [(first + i, each.game.news(seat), each.game.result) for i, each in enumerate(self.games)]
            self._request_ack(seat, messages.ends(ended, seat), "end")
        await self._replies(self._started, stop_at_fault=False)

    async def _start(self) -> None:
        for seat, connection in enumerate(self._seats):
            first = self._first_ids[seat]
            games = [
                (first + i, each.setup.rules, each.setup.seeds[seat]) for i, each in enumerate(self.games)
            ]
            self._request_ack(
                seat, messages.starts(games, seat, self._time if connection.timed else None), "start"
            )
            self._started.append(seat)
        # Every seat gets its full limit, so that the first seat at fault is blamed, not the quickest.
        await self._replies(self._started, stop_at_fault=False)
        self._culprit = next((seat for seat in self._started if self._seats[seat].fault), None)
        if self._culprit is None:
            for refereed in self.games:
                refereed.start_turn()

    def _request_ack(self, seat: int, body: bytes, what: str) -> None:
        too_late = f"it did not acknowledge the game's {what} within {self._ack_seconds:g} s"
        self._seats[seat].request(body, "ack", self._ack_seconds, too_late)

    def _most_waiting(self) -> list[int]:
        """The games that wait for the seat with most. Others pile up meanwhile, and fill messages."""
        by_seat: list[list[int]] = [[] for _ in self._seats]
        for index, refereed in enumerate(self.games):
            if not refereed.game.is_over:
                by_seat[refereed.game.to_act].append(index)
        return max(by_seat, key=len)

    async def _ask(self, waiting: list[int]) -> None:
        seat = self.games[waiting[0]].game.to_act
        connection, first = self._seats[seat], self._first_ids[seat]
        asked = {first + index: self.games[index] for index in waiting}
        each, too_late = min([refereed.clocks[seat] for refereed in asked.values()]), "its clock ran out"
        if self._time.move is not None and self._time.move < each:
            each, too_late = self._time.move, f"an answer took more than {self._time.move:g} s"
        limit = each * len(asked)
        questions = [refereed.question(game_id, limit) for game_id, refereed in asked.items()]
        connection.request(messages.questions(questions), "answers", limit, too_late)
        await self._replies((seat,), stop_at_fault=True)

        if connection.reply or (connection.fault and connection.fault.reason is Reason.TIMEOUT):
            for refereed in asked.values():
                refereed.charge(connection.seconds / len(asked))
        if not connection.reply:
            return
        answers = connection.reply.answers.answers
        try:
            if len(answers) != len(asked) or {answer.game_id for answer in answers} != asked.keys():
                raise ProtocolError("it did not give exactly one answer, with its game_id, to each question")
            for answer in answers:
                asked[answer.game_id].apply(answer)
        except ProtocolError as error:
            connection.fail(Reason.PROTOCOL, str(error))

    async def _replies(self, seats: Sequence[int], *, stop_at_fault: bool) -> None:
        """Wait until these seats have replied or failed, or with `stop_at_fault` until any has failed."""
        while True:
            delay = math.inf
            pending = False
            for seat in seats:
                connection = self._seats[seat]
                delay = min(delay, connection.check_time())
                pending |= connection.is_due
            if not pending or (stop_at_fault and self._culprit is not None):
                return
            self._changed = trio.Event()
            with trio.move_on_after(delay):
                await self._changed.wait()

    def _on_change(self) -> None:
        if self._culprit is None:
            for seat, connection in enumerate(self._seats):
                if connection.fault:
                    self._culprit = seat
                    break
        self._changed.set()
