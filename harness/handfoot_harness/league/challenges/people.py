"""Let members play against a league's bot in their browser. The bot takes every other seat."""

from dataclasses import dataclass, field, replace
from typing import Final

import trio

from handfoot_harness.league.accounts.names import as_bot_name
from handfoot_harness.league.challenges.asking import challenge_from_seat
from handfoot_harness.league.challenges.games import ChallengeGames
from handfoot_harness.league.challenges.runner import CANNOT_START
from handfoot_harness.league.db.challenges import Challenge, Seat
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.folder import League
from handfoot_harness.league.waiting_tables import WaitingTables
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, GameSpec, TableEvent
from handfoot_harness.play.game import GameInPlay
from handfoot_harness.play.human_seat import HumanSeat
from handfoot_harness.play.web.screen import Screen
from handfoot_harness.referee.players import Player

IDLE_SECONDS: Final = 600
"""A table is freed when its person has done nothing for this long."""
_RESULT_SECONDS: Final = 600
"""How long the page of a finished game can still be reloaded."""


@dataclass
class PersonsTable:
    user: int
    challenge: Challenge
    screen: Screen = field(default_factory=lambda: Screen([0]))
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    is_ready: trio.Event = field(default_factory=trio.Event)
    """This is set once the cards are dealt, or the table is closed."""
    problem: str = ""
    """Why the table was closed before the end of its game."""


class PeoplesTables:
    """This keeps a limited number of tables, and at most one for each member. `run` must be running."""

    def __init__(self, league: League, games: ChallengeGames, tables: WaitingTables) -> None:
        self._league, self._games, self._bots = league, games, tables
        self._in_play: dict[int, PersonsTable] = {}
        self._latest: dict[int, PersonsTable] = {}
        """Both are by the id of the user."""
        self._seating = trio.Lock()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as self._nursery:
            task_status.started()
            await trio.sleep_forever()

    def table_of(self, user: User, challenge: int) -> PersonsTable | None:
        """Return the table of this challenge, if this member sits at it or has just finished its game."""
        table = self._latest.get(user.id)
        return table if table and table.challenge.id == challenge and not table.problem else None

    async def sit_down(self, user: User, rival: str) -> Challenge:
        """Deal a game, or raise `RefusedError`. The member leaves any table at which they sat."""
        settings, name = self._league.settings, as_bot_name(user.name) or "you"
        async with self._seating:
            if len(self._in_play.keys() - {user.id}) >= settings.tables_for_people:
                raise RefusedError(
                    ErrorCode.RATE_LIMITED, "All the tables for people are taken. Try again in a few minutes."
                )
            challenge = await self._league.query(
                challenge_from_seat, user, Seat.PERSON, name, rival, 1, settings.challenge_games_per_day
            )
            if earlier := self._latest.get(user.id):
                self._close(earlier, "You sat down at another table.")
            table = self._in_play[user.id] = self._latest[user.id] = PersonsTable(user.id, challenge)
            self._nursery.start_soon(self._keep, table)
        await table.is_ready.wait()
        if table.problem:
            raise RefusedError(ErrorCode.FAILED_PRECONDITION, table.problem)
        return challenge

    def close(self, challenge: Challenge, problem: str) -> None:
        for table in self._in_play.values():
            if table.challenge.id == challenge.id:
                self._close(table, problem)

    def _close(self, table: PersonsTable, problem: str) -> None:
        table.problem = table.problem or problem
        table.scope.cancel()

    async def _keep(self, table: PersonsTable) -> None:
        try:
            with table.scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._close_when_idle, table)
                    await self._play(table)
                    nursery.cancel_scope.cancel()
        except* Exception as errors:  # no table may stop the league
            log.warning("Challenge %d is cancelled. %s", table.challenge.id, next(leaves(errors)))
            table.problem = CANNOT_START
        if self._in_play.get(table.user) is table:
            del self._in_play[table.user]
        table.is_ready.set()
        if self._games.missing(table.challenge):
            table.screen.notify(f"This table is closed. {table.problem}")
            await self._games.cancel(table.challenge, table.problem)
        else:
            await self._games.finish(table.challenge)
            with trio.move_on_after(_RESULT_SECONDS) as table.scope:
                await trio.sleep_forever()
        if self._latest.get(table.user) is table:
            del self._latest[table.user]

    async def _close_when_idle(self, table: PersonsTable) -> None:
        while trio.current_time() < (deadline := table.screen.last_command_at + IDLE_SECONDS):
            await trio.sleep_until(deadline)
        self._close(table, f"Nobody had moved for {IDLE_SECONDS // 60} minutes.")

    async def _play(self, table: PersonsTable) -> None:
        challenge, settings = table.challenge, self._league.settings
        spec = GameSpec.from_seed(challenge.seed, settings.rules)
        async with self._bots.players(
            self._league.copy_of(challenge.rival), settings.rules.players - 1
        ) as bots:
            players = [Player(challenge.name, "", HumanSeat()), *bots]
            game = GameInPlay(players)

            def listen(event: TableEvent) -> None:
                if isinstance(event, GameEnded):
                    record = replace(event.played.record, game=challenge.game_id(1))
                    self._games.on_event(challenge, GameEnded(replace(event.played, record=record)))
                game.on_event(event)
                if not table.is_ready.is_set():
                    table.screen.show(game, 1, f"/games/{challenge.game_id(1)}")
                    table.is_ready.set()

            await self._bots.arena.play_seated(players, [spec], settings.time, listen)
