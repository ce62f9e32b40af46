"""Play games between seats: decide whom to ask, wait for the reply, and charge the time."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

import trio

from handfoot import Forfeit, Reason
from handfoot_harness.model.games import GameSpec, Listener
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.game import ProtocolError, RefereedGame
from handfoot_harness.referee.seat import GameEnd, GameStart, Seat, TimeLimit

_FINISH_THINKING_SECONDS: Final = 0.5


class _Request(NamedTuple):
    """Says which seat has been asked about which games, and how many seconds it has for each."""

    seat: Seat
    games: list[int]
    seconds: float


class Table:
    """Plays one game between its seats, or several at once as a batch.

    Call `play`, and then `send_results`. Acknowledging a game's start or end is off the clock, and
    `ack_seconds` limits it instead. With `shares_time`, the games that a reply covers share its time equally.
    Otherwise each one's clock pays for all of it, so a batch hides no timeout.
    """

    def __init__(
        self,
        specs: Sequence[GameSpec],
        seats: Sequence[Seat],
        time: TimeControl,
        ack_seconds: float,
        listener: Listener,
        *,
        shares_time: bool = True,
    ) -> None:
        self._shares_time = shares_time
        timed = [seat.timed for seat in seats]
        confirming = [number for number, seat in enumerate(seats) if seat.confirms_draws]
        self.games = [RefereedGame(spec, time, timed, listener, confirming) for spec in specs]
        self._seats, self._time, self._ack_seconds = seats, time, ack_seconds
        self._started: Sequence[Seat] = ()
        self._changed = trio.Event()
        self._at_fault: int | None = None
        self._request: _Request | None = None
        self._timer = trio.CancelScope()
        self._is_advancing = False
        self._error: Exception | None = None

    async def play(self) -> None:
        """Play every game to its end. A seat with a fault forfeits all the games that are unfinished."""
        for seat in self._seats:
            seat.on_change = self._on_change
        self._on_change()
        if self._at_fault is None:
            await self._start()
        await self._play_turns()
        if self._at_fault is not None:
            fault = self._seats[self._at_fault].fault
            assert fault
            for refereed in self.games:
                if not refereed.game.is_over:
                    refereed.game.forfeit(Forfeit(self._at_fault, fault.reason, fault.detail))

    async def send_results(self) -> None:
        """Tell the seats how the games ended. A fault from here on ends that seat, but changes no result."""
        with trio.move_on_after(_FINISH_THINKING_SECONDS):
            await self._wait_for(self._started)
        for number, seat in enumerate(self._started):
            if seat.is_due:
                seat.fail(Reason.TIMEOUT, "it was still thinking when another seat's fault ended the game")
            ends = [GameEnd(each.game.news(number), each.game.result) for each in self.games]
            seat.end_games(ends, self._ack_limit("end"))
        await self._wait_for(self._started)

    async def _start(self) -> None:
        self._started = self._seats
        for number, seat in enumerate(self._seats):
            starts = [GameStart(each.spec.rules, each.spec.seeds[number]) for each in self.games]
            seat.start_games(starts, number, self._time, self._ack_limit("start"))
        # Every seat gets its full limit, so that the first seat at fault is blamed, not the quickest.
        await self._wait_for(self._seats)
        self._at_fault = self._first_at_fault()
        if self._at_fault is None:
            for refereed in self.games:
                refereed.start_turn()

    def _ack_limit(self, what: str) -> TimeLimit:
        seconds = self._ack_seconds
        return TimeLimit(seconds, f"it did not acknowledge the game's {what} within {seconds:g} s")

    def _longest_queue(self) -> list[int]:
        """Return the games waiting for the seat with the longest queue, which keeps batches large."""
        by_seat: list[list[int]] = [[] for _ in self._seats]
        for index, refereed in enumerate(self.games):
            if not refereed.game.is_over:
                by_seat[refereed.game.to_act].append(index)
        return max(by_seat, key=len)

    async def _play_turns(self) -> None:
        """Wait while `_advance` plays the games, and make sure that a late reply is noticed."""
        try:
            self._advance()
            while request := self._request:
                self._changed = trio.Event()
                self._timer = trio.move_on_at(trio.current_time() + request.seat.check_time())
                with self._timer:
                    await self._changed.wait()
        finally:
            self._request = None
        if self._error:
            raise self._error

    def _advance(self) -> None:
        """Play the reply that has come and ask the next seat, until a reply must be waited for.

        A seat's `on_change` calls this, in whichever task received the reply. Waking the table's own task for
        every reply would cost more than playing it.
        """
        self._is_advancing = True
        try:
            while True:
                if request := self._request:
                    if request.seat.is_due and self._at_fault is None:
                        self._set_timer(request.seat)
                        if request.seat.is_due:
                            return
                    self._request = None
                    self._play_reply(request)
                if self._at_fault is not None or not (waiting := self._longest_queue()):
                    break
                self._ask(waiting)
        except Exception as error:  # such as a listener's, which the table's own task must raise
            self._error = error
        finally:
            self._is_advancing = False
        self._request = None
        self._changed.set()

    def _set_timer(self, seat: Seat) -> None:
        """Wake the table's task in time to check this seat. Waking too early does no harm, and is rare."""
        if (deadline := trio.current_time() + seat.check_time()) < self._timer.deadline:
            self._timer.deadline = deadline

    def _ask(self, waiting: list[int]) -> None:
        """Ask one seat about these games."""
        games, count = self.games, len(waiting)
        seat = self._seats[games[waiting[0]].game.to_act]
        questions = [games[index].question(index) for index in waiting]
        allowed, detail = min([question.clock for question in questions]), "its clock ran out"
        if self._time.move is not None and self._time.move < allowed:
            allowed, detail = self._time.move, f"an answer took more than {self._time.move:g} s"
        self._request = _Request(seat, waiting, allowed)
        seat.ask(questions, TimeLimit(allowed * count if self._shares_time else allowed, detail))

    def _play_reply(self, request: _Request) -> None:
        """Play a seat's answers, if it gave any."""
        seat, waiting, allowed = request
        games, reply = self.games, seat.reply
        if reply or (seat.fault and seat.fault.reason is Reason.TIMEOUT):
            share = reply.seconds / len(waiting) if reply else allowed
            charged = reply.seconds if reply and not self._shares_time else share
            for index in waiting:
                games[index].charge(charged, share)
        if not reply:
            return
        try:
            if sorted([index for index, _ in reply.answers]) != waiting:
                raise ProtocolError("it did not give exactly one answer, with its game_id, to each question")
            for index, answer in reply.answers:
                games[index].apply(answer)
        except ProtocolError as error:
            seat.fail(Reason.PROTOCOL, str(error))

    async def _wait_for(self, seats: Sequence[Seat]) -> None:
        """Wait until these seats have replied or failed."""
        while True:
            delay = math.inf
            pending = False
            for seat in seats:
                if seat.is_due:
                    delay = min(delay, seat.check_time())
                    pending |= seat.is_due
            if not pending:
                return
            self._changed = trio.Event()
            with trio.move_on_after(delay):
                await self._changed.wait()

    def _first_at_fault(self) -> int | None:
        for number, seat in enumerate(self._seats):
            if seat.fault:
                return number
        return None

    def _on_change(self) -> None:
        if self._at_fault is None:
            self._at_fault = self._first_at_fault()
        if self._is_advancing:
            return
        if self._request:
            self._advance()
        else:
            self._changed.set()
