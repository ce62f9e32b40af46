"""This module starts a review's alternative as a process, and asks what it would play in recorded games."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Final

import trio

from handfoot import Action, Event, Game, IllegalActionError, Reason, Record, View
from handfoot.internal import FORCED, decks_for_replay
from handfoot_harness.bots.builds.declared_params import check_params
from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.printing import printable
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.seat import Answer, GameEnd, GameStart, Question, Reply, TimeLimit
from handfoot_harness.reviews.pricing.alternative import Alternative, Proposals, answers_of
from handfoot_harness.reviews.pricing.decisions import Decision
from handfoot_harness.reviews.pricing.plans import Plan

_LIMIT: Final = TimeLimit(120, "it did not reply within 120 s")
"""The bot has no clock, so that its choices do not depend on the machine. This only ends one that hangs."""


async def collect_proposals(
    alternative: Alternative,
    seats: Sequence[tuple[Record, int]],
    processes: int,
    on_done: Callable[[int], None],
) -> list[Proposals]:
    """Return the bot's proposals for each seat of a game. `on_done` gets the number of seats so far."""
    found: dict[int, Proposals] = {}

    async def ask_about(waiting: deque[int], player: Player) -> None:
        while waiting:
            index = waiting.popleft()
            found[index] = await _RecordedSeat(player, alternative, *seats[index]).proposals()
            on_done(len(found))

    for rules in dict.fromkeys(record.rules for record, _ in seats):  # a bot may be too old for some
        waiting = deque(index for index, (record, _) in enumerate(seats) if record.rules == rules)
        async with open_arena(ArenaOptions(rules=rules, sandbox=alternative.sandbox)) as arena:
            await check_params(arena.builder, alternative.bot, arena.options.start_seconds)
            players = [
                await arena.start_or_raise(alternative.bot) for _ in range(min(processes, len(waiting)))
            ]
            async with trio.open_nursery() as nursery:
                for player in players:
                    nursery.start_soon(ask_about, waiting, player)
            for player in players:
                await player.leave()
    return [found[index] for index in range(len(seats))]


class _RecordedSeat:
    """This takes a player through one seat of a recorded game, in which its own proposals are not played."""

    def __init__(self, player: Player, alternative: Alternative, record: Record, seat: int) -> None:
        self._player, self._record, self._number = player, record, seat
        self._seed = alternative.seed(record, seat)
        self._events: list[Event] = []
        self._told = self._step = 0

    async def proposals(self) -> Proposals:
        record, seat = self._record, self._player.seat
        seat.timed = False
        seat.start_games([GameStart(record.rules, self._seed)], self._number, TimeControl(), _LIMIT)
        await self._reply()
        plans = []
        try:
            for played in answers_of(record, self._number):
                self._step = played[0].step
                plans.append(await self._propose(played))
        except IllegalActionError as error:
            raise self._failure(str(error)) from None
        game = Game(record.rules, decks_for_replay(record))
        for played_round in record.rounds:
            for action in played_round.actions:
                game.apply(action)
        seat.end_games([GameEnd(game.news(self._number)[self._told :], game.result)], _LIMIT)
        await self._reply()
        self._player.take_usage()  # a later failure then shows only its own game's output
        return tuple(plans)

    async def _propose(self, played: Sequence[Decision]) -> Plan:
        """Ask until the plan ends. While the plan is what was played, the bot gets the same news as then."""
        plan: list[Action] = []
        view: View | None = played[0].view
        planned: deque[Action] = deque()
        follow_ups: Sequence[frozenset[Action]] = ()
        unseen, agrees = deque(played), True
        while view:
            if agrees and unseen:
                decision = unseen.popleft()
                self._events += decision.events
            if not planned:
                planned += _continuation(view, follow_ups)
            if not planned:
                answer = await self._ask(view)
                planned, follow_ups = deque(answer.actions), answer.follow_ups
            plan.append(planned.popleft())
            agrees &= plan[-1] == decision.played
            view = view.after(plan[-1])
        if planned:
            raise self._failure(f"its answer went on after '{plan[-1]}', where it had to stop")
        self._events += (event for decision in unseen for event in decision.events)
        return tuple(plan)

    async def _ask(self, view: View) -> Answer:
        news, self._events = self._events, []
        self._told += len(news)
        self._player.seat.ask([Question(0, view, news, math.inf)], _LIMIT)
        answers = (await self._reply()).answers
        if [game for game, _ in answers] != [0]:
            raise self._failure("it did not give exactly one answer, with its game_id, to the question")
        answer = answers[0][1]
        if answer.not_an_action or not answer.actions:
            raise self._failure(answer.not_an_action or "it gave an answer with no action")
        return answer

    async def _reply(self) -> Reply:
        seat, changed = self._player.seat, trio.Event()
        seat.on_change = changed.set
        if seat.is_due:
            with trio.move_on_after(_LIMIT.seconds):
                await changed.wait()
        if seat.is_due:
            seat.fail(Reason.TIMEOUT, _LIMIT.detail)
        if fault := await self._player.end_if_faulted():
            raise self._failure(fault.detail)
        assert seat.reply
        return seat.reply

    def _failure(self, what: str) -> BrokenBotError:
        where = f"{self._player.name} failed at step {self._step} of game {self._record.game}"
        log = "".join(f"\n  | {line}" for line in last_lines(self._player.take_usage().output).splitlines())
        return BrokenBotError(printable(f"The alternative {where}: {what}{log}"))


def _continuation(view: View, follow_ups: Sequence[frozenset[Action]]) -> Sequence[Action]:
    """Return the action that a referee would play without asking, in a list that may be empty."""
    wanted = [action for each in follow_ups for action in view.legal if action in each]
    return wanted[:1] or (view.legal if view.legal in FORCED else ())
