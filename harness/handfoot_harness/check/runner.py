"""This module runs the steps of a check."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import trio

import handfoot
from handfoot import Reason, Record, Rules
from handfoot_harness.bots.builds.declared_params import check_params
from handfoot_harness.bots.sandbox.evaluator import find_weights
from handfoot_harness.bots.sources.copies import BotCopy, content_hash
from handfoot_harness.check import failures
from handfoot_harness.check.scenarios import GameGroup, Scenario, batch_of, scenarios, several_games
from handfoot_harness.check.steps import CheckReport, Step, Verdict
from handfoot_harness.errors import BrokenBotError, HandfootError, UsageError
from handfoot_harness.model.games import ignore
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import Arena
from handfoot_harness.referee.grpc_seat import GrpcSeat
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.seat import Fault

_SPARRING: Final = Path(__file__).with_name("sparring")
_BATCH_STEP: Final = "batches"
_DEFAULT_BATCH: Final = 4
_EXIT_STEP: Final = "clean exit"
_EXIT_SECONDS: Final = 10
_MAX_TURNS_IN_A_ROUND: Final = 600


async def check_bot(
    arena: Arena,
    bot: BotCopy,
    *,
    time: TimeControl | None = None,
    rules: Rules | None = None,
    batch: int | None = None,
    on_step: Callable[[Step], None] = ignore,
    has_flags: bool = False,
) -> CheckReport:
    """Check a bot and return the report. A bot's faults never raise, and no process is left running.

    `rules` adds a game under those rules. A bot that declares batches plays a few games at once. With
    `batch`, it must declare them, and plays up to that many. The arena's options limit the build and each
    start, and `time` limits each game. Advice names flags such as --time only with `has_flags`, because
    a league's member cannot give them.
    """
    checker = _Checker(arena, bot, time or TimeControl(), on_step, has_flags)
    try:
        await checker.run(rules, batch)
    finally:
        for player in checker.started:
            player.dismiss()
    return CheckReport(bot.name, tuple(checker.steps))


@dataclass(frozen=True, slots=True)
class _GameFault:
    """This holds a fault of the checked bot, with the game in which it happened."""

    fault: Fault
    record: Record
    seat: int
    output: str


class _Checker:
    """This runs one check. It reuses one process until it fails, as some bots take seconds to start."""

    def __init__(
        self, arena: Arena, bot: BotCopy, time: TimeControl, on_step: Callable[[Step], None], has_flags: bool
    ) -> None:
        self._has_flags = has_flags
        self.steps: list[Step] = []
        self.started: list[Player] = []
        self._arena, self._bot, self._time, self._on_step = arena, bot, time, on_step
        self._sparring: list[Player] = []
        self._player: Player | None = None
        self._is_used = False
        self._failed_in_reuse: tuple[Fault, str] | None = None
        self._give_up = False

    async def run(self, rules: Rules | None, batch: int | None) -> None:
        if await self._build():
            await self._greet()
        self._give_up = self._player is None
        max_games = self._player.max_games if self._player else 1
        for scenario in scenarios(rules):
            self._add(await self._play_scenario(scenario))
        if (batch or max_games) > 1:
            self._add(await self._play_batch(min(batch or _DEFAULT_BATCH, max_games)))
        step = await self._play_scenario(several_games())
        if self._failed_in_reuse and step.verdict is not Verdict.FAIL:
            step = failures.reuse_failure(step.name, *self._failed_in_reuse)
        self._add(step)
        self._add(await self._exit())

    def _add(self, step: Step) -> None:
        if refusal := failures.evaluator_failure(step):
            step, self._give_up = refusal, True
        self.steps.append(step)
        self._on_step(step)

    async def _build(self) -> bool:
        try:
            program = await self._arena.builder.program(self._bot)
        except BrokenBotError as error:
            return self._fail_before_start(failures.build_failure(str(error)))
        self._add(Step("build", Verdict.PASS, "built" if program.build_log else "nothing to build"))
        for folder in () if self._bot.evaluator else (self._bot.folder, program.launch.folder):
            if weights := await trio.to_thread.run_sync(find_weights, folder):
                return self._fail_before_start(failures.weights_failure(weights))
        try:
            await check_params(self._arena.builder, self._bot, self._arena.options.start_seconds)
        except (BrokenBotError, UsageError) as error:
            return self._fail_before_start(failures.params_failure(str(error)))
        return True

    def _fail_before_start(self, failure: Step) -> bool:
        for step in (failure, _skipped("start-up"), _skipped("greeting")):
            self._add(step)
        return False

    async def _greet(self) -> None:
        """Start the bot, and add the steps for its start-up and its greeting."""
        before = self._arena.server.refusals.copy()
        player = await self._start(self._bot)
        assert isinstance(player.seat, GrpcSeat)
        hello, refused = player.seat.hello, self._arena.server.refusals - before
        fault = None if hello else await player.end_if_faulted()
        assert player.process
        if fault and fault.reason is not Reason.PROTOCOL and not refused:
            output = player.take_usage().output
            self._add(failures.start_failure(fault, player.process, output, has_flags=self._has_flags))
            return self._add(_skipped("greeting"))
        self._add(Step("start-up", Verdict.PASS, "connected to the referee"))
        if fault:
            actual = f"the referee refused it: {next(iter(refused))}" if refused else fault.detail
            return self._add(failures.greeting_failure(actual, player.take_usage().output))
        assert hello
        self._player = player
        batches = f"up to {player.max_games:,} games at once" if player.max_games > 1 else "no batches"
        revisions = f"protocol revision {hello.protocol_revision}, rules revision {hello.rules_revision}"
        return self._add(Step("greeting", Verdict.PASS, f"{revisions}, {batches}"))

    async def _play_scenario(self, scenario: Scenario) -> Step:
        if self._give_up:
            return _skipped(scenario.name)
        for group in scenario.groups:
            outcome = await self._play_with_retry(group)
            if isinstance(outcome, _GameFault):
                return self._failure(scenario.name, outcome)
            own = (move for record in outcome for move in handfoot.steps(record) if move.seat in group.seats)
            if scenario.is_wanted_move and any(map(scenario.is_wanted_move, own)):
                return Step(scenario.name, Verdict.PASS, scenario.pass_text)
        if scenario.is_wanted_move:
            return Step(scenario.name, Verdict.UNSEEN, scenario.unseen_text)
        return Step(scenario.name, Verdict.PASS, scenario.pass_text)

    async def _play_batch(self, count: int) -> Step:
        """Play games at once, and then one of them alone, to find a bot that mixes up its games' state."""
        if self._give_up:
            return _skipped(_BATCH_STEP)
        if count == 1:
            return failures.no_batches_failure(_BATCH_STEP)
        group = batch_of(count)
        if isinstance(together := await self._play_with_retry(group), _GameFault):
            return self._failure(_BATCH_STEP, together)
        if isinstance(
            alone := await self._play_with_retry(replace(group, specs=group.specs[:1])), _GameFault
        ):
            return self._failure(_BATCH_STEP, alone)
        text = f"played {count} games at once, and one of them "
        if alone[0].rounds == together[0].rounds:
            return Step(_BATCH_STEP, Verdict.PASS, f"{text}alike on its own")
        doubt = "differently on its own. Unless it plays by chance or by the clock, its games share state"
        return Step(_BATCH_STEP, Verdict.PASS, text + doubt)

    def _failure(self, name: str, game_fault: _GameFault) -> Step:
        # Each time-out takes a whole clock, and a bot that fails both presets would fail the rest alike.
        both_presets = name == "partners" and self.steps[-1].verdict is Verdict.FAIL
        self._give_up = both_presets or game_fault.fault.reason is Reason.TIMEOUT
        return failures.play_failure(
            name,
            game_fault.fault,
            game_fault.record,
            game_fault.seat,
            game_fault.output,
            self._time,
            has_flags=self._has_flags,
        )

    async def _play_with_retry(self, group: GameGroup) -> list[Record] | _GameFault:
        """Play the games. If a used process fails and a fresh one does not, record a fault of reuse."""
        was_used = self._is_used
        outcome = await self._play(group)
        if not (was_used and isinstance(outcome, _GameFault) and outcome.seat == group.seats[0]):
            return outcome
        if not isinstance(again := await self._play(group), _GameFault):
            self._failed_in_reuse = outcome.fault, outcome.output
            self._drop_player()
        return again

    async def _play(self, group: GameGroup) -> list[Record] | _GameFault:
        rules = group.specs[0].rules
        self._player = self._player or await self._start(self._bot)
        own = [self._player, *[await self._start(self._bot) for _ in group.seats[1:]]]
        players = await self._sparring_players(rules.players - len(own))
        for seat, player in zip(group.seats, own, strict=True):
            players.insert(seat, player)
        # Only a sparring seat, which has no clock, could run into this limit.
        thinking = self._time.bank + self._time.increment * _MAX_TURNS_IN_A_ROUND * rules.rounds
        limit = 4 * thinking * len(group.specs) + 2 * self._arena.options.start_seconds + 60
        with trio.move_on_after(limit) as waiting:
            played = await self._arena.play_seated(players, group.specs, self._time)
        if waiting.cancelled_caught:
            raise _sparring_bot_error("it stopped answering")
        self._is_used = True
        records = [game.record for game in played]
        game_fault = None
        if record := next((record for record in records if record.forfeit), None):
            assert record.forfeit
            if record.forfeit.seat not in group.seats:
                raise _sparring_bot_error(record.forfeit.detail)
            fault, seat = Fault(record.forfeit.reason, record.forfeit.detail), record.forfeit.seat
            game_fault = _GameFault(fault, record, seat, played[0].usage[seat].output)
        for seat in group.seats:
            connection = players[seat].seat
            if not game_fault and connection.fault and not connection.reply:  # it never acknowledged the end
                game_fault = _GameFault(connection.fault, records[0], seat, played[0].usage[seat].output)
        for player in own[1:]:
            player.dismiss()
        if game_fault:
            self._drop_player()
        return game_fault or records

    async def _exit(self) -> Step:
        if self._give_up:
            return _skipped(_EXIT_STEP)
        player = self._player or await self._start(self._bot)
        assert player.process
        await player.leave(_EXIT_SECONDS)
        if player.process.status == 0:
            return Step(_EXIT_STEP, Verdict.PASS, "exited with status 0 when its stream ended")
        actual = f"it {player.process.ending or f'was still running {_EXIT_SECONDS} s later'}"
        return failures.exit_failure(_EXIT_STEP, actual, player.take_usage().output)

    def _drop_player(self) -> None:
        if self._player:
            self._player.dismiss()
        self._player, self._is_used = None, False

    async def _sparring_players(self, count: int) -> list[Player]:
        self._sparring = [player for player in self._sparring if not player.seat.fault]
        while len(self._sparring) < count:
            player = await self._start(BotCopy("sparring", content_hash(_SPARRING), _SPARRING))
            player.seat.timed = False
            self._sparring.append(player)
        return self._sparring[:count]

    async def _start(self, bot: BotCopy) -> Player:
        self.started.append(await self._arena.start(bot))
        return self.started[-1]


def _skipped(name: str) -> Step:
    return Step(name, Verdict.SKIP, "not tried")


def _sparring_bot_error(detail: str) -> HandfootError:
    return HandfootError(
        f"The check's own test opponent failed ({detail}), so there is no verdict. Try again."
    )
