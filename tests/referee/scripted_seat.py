"""A seat that plays by a script, on trio's clock."""

import trio

from handfoot_harness.referee.seat import Answer, BaseSeat


def first_legal(questions):
    return [(question.game, Answer([question.view.legal[0]])) for question in questions]


class ScriptedSeat(BaseSeat):
    """Its answers take each of `delays` in turn, and then no time. `choose` makes them."""

    def __init__(self, nursery, delays=(), *, choose=first_legal, start_delay=0, end_delay=0, timed=True):
        super().__init__(timed=timed)
        self.asked, self.limits, self.ends = [], [], []
        self._nursery, self._delays, self._choose = nursery, iter(delays), choose
        self._start_delay, self._end_delay = start_delay, end_delay

    def start_games(self, games, seat, time, limit):
        self._reply_after(self._start_delay, limit)

    def ask(self, questions, limit):
        self.asked.append(questions)
        self.limits.append(limit.seconds)
        self._reply_after(next(self._delays, 0), limit, self._choose(questions))

    def end_games(self, games, limit):
        self.ends = games
        self._reply_after(self._end_delay, limit)

    def _reply_after(self, delay, limit, answers=()):
        async def reply_later():
            await trio.sleep(delay)
            self._deliver_reply(delay, answers)

        if self._expect_reply(limit):
            self._asked_at = trio.current_time()
            if delay:
                self._nursery.start_soon(reply_later)
            else:
                self._deliver_reply(0, answers)

    def _seconds_waited(self):
        return trio.current_time() - self._asked_at
