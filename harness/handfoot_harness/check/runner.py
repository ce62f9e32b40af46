"""Taking a bot through the steps of a check."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import trio

import handfoot
from handfoot import Reason, Record, Rules
from handfoot_harness.bots.copies import BotCopy, content_hash
from handfoot_harness.check import failures
from handfoot_harness.check.scenarios import Scenario, Sitting, batch_of, scenarios, several_games
from handfoot_harness.check.steps import CheckReport, Step, Verdict
from handfoot_harness.errors import BrokenBotError, HandfootError
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import Arena, ignore
from handfoot_harness.referee.grpc_seat import GrpcSeat
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.seat import Fault

_SPARRING: Final = Path(__file__).with_name("sparring")
_BATCH_STEP: Final = "batches"
_USUAL_BATCH: Final = 4
_EXIT_STEP: Final = "clean exit"
_EXIT_SECONDS: Final = 10
_MOST_TURNS_IN_A_ROUND: Final = 600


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
    """Whatever the bot does is in the result, and no process is left. `rules` adds a game under them.

    A bot that declares batches plays a few games at once. With `batch`, it must, and plays up to that many.
    The arena's limits bound the build and each start, and `time` each game.
    Advice names flags such as --time only with `has_flags`: a league's member cannot give them.
    """
    examiner = _Examiner(arena, bot, time or TimeControl(), on_step, has_flags)
    try:
        await examiner.examine(rules, batch)
    finally:
        for player in examiner.started:
            player.dismiss()
    return CheckReport(bot.name, tuple(examiner.steps))


@dataclass(frozen=True, slots=True)
class _Mishap:
    fault: Fault
    record: Record
    seat: int
    output: str


class _Examiner:
    """One process plays all the games, for as long as it lasts: some bots take seconds to start."""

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

    async def examine(self, rules: Rules | None, batch: int | None) -> None:
        if await self._build():
            await self._greet()
        self._give_up = self._player is None
        max_games = self._player.max_games if self._player else 1
        for scenario in scenarios(rules):
            self._add(await self._play_scene(scenario))
        if (batch or max_games) > 1:
            self._add(await self._play_batch(min(batch or _USUAL_BATCH, max_games)))
        step = await self._play_scene(several_games())
        if self._failed_in_reuse and step.verdict is not Verdict.FAIL:
            step = failures.reuse_failure(step.name, *self._failed_in_reuse)
        self._add(step)
        self._add(await self._exit())

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self._on_step(step)

    async def _build(self) -> bool:
        try:
            program = await self._arena.builder.program(self._bot)
        except BrokenBotError as error:
            for step in (failures.build_failure(str(error)), _skipped("start-up"), _skipped("greeting")):
                self._add(step)
            return False
        self._add(Step("build", Verdict.PASS, "built" if program.build_log else "nothing to build"))
        return True

    async def _greet(self) -> None:
        before = self._arena.server.refusals.copy()
        player = await self._start(self._bot)
        assert isinstance(player.seat, GrpcSeat)
        hello, refused = player.seat.hello, self._arena.server.refusals - before
        fault = None if hello else await player.settle_fault()
        assert player.process
        if fault and fault.reason is not Reason.PROTOCOL and not refused:
            output = player.take_usage().output
            self._add(failures.start_failure(fault, player.process, output, has_flags=self._has_flags))
            return self._add(_skipped("greeting"))
        self._add(Step("start-up", Verdict.PASS, "connected to the referee"))
        if fault:
            came = f"the referee refused it: {next(iter(refused))}" if refused else fault.detail
            return self._add(failures.greeting_failure(came, player.take_usage().output))
        assert hello
        self._player = player
        batches = f"up to {player.max_games:,} games at once" if player.max_games > 1 else "no batches"
        revisions = f"protocol revision {hello.protocol_revision}, rules revision {hello.rules_revision}"
        return self._add(Step("greeting", Verdict.PASS, f"{revisions}, {batches}"))

    async def _play_scene(self, scenario: Scenario) -> Step:
        if self._give_up:
            return _skipped(scenario.name)
        for sitting in scenario.sittings:
            outcome = await self._play_fairly(sitting)
            if isinstance(outcome, _Mishap):
                return self._failure(scenario.name, outcome)
            own = (
                move for record in outcome for move in handfoot.steps(record) if move.seat in sitting.seats
            )
            if scenario.sought and any(map(scenario.sought, own)):
                return Step(scenario.name, Verdict.PASS, scenario.shown)
        if scenario.sought:
            return Step(scenario.name, Verdict.UNSEEN, scenario.unseen)
        return Step(scenario.name, Verdict.PASS, scenario.shown)

    async def _play_batch(self, count: int) -> Step:
        """Then one of the games alone: a bot that mixes its games up may still make only legal moves."""
        if self._give_up:
            return _skipped(_BATCH_STEP)
        if count == 1:
            return failures.no_batches_failure(_BATCH_STEP)
        sitting = batch_of(count)
        if isinstance(together := await self._play_fairly(sitting), _Mishap):
            return self._failure(_BATCH_STEP, together)
        if isinstance(alone := await self._play_fairly(replace(sitting, setups=sitting.setups[:1])), _Mishap):
            return self._failure(_BATCH_STEP, alone)
        text = f"played {count} games at once, and one of them "
        if alone[0].rounds == together[0].rounds:
            return Step(_BATCH_STEP, Verdict.PASS, f"{text}alike on its own")
        doubt = "differently on its own. Unless it plays by chance or by the clock, its games share state"
        return Step(_BATCH_STEP, Verdict.PASS, text + doubt)

    def _failure(self, name: str, mishap: _Mishap) -> Step:
        # Each time-out takes a whole clock, and a bot that fails both presets would fail the rest alike.
        both_presets = name == "partners" and self.steps[-1].verdict is Verdict.FAIL
        self._give_up = both_presets or mishap.fault.reason is Reason.TIMEOUT
        return failures.play_failure(
            name,
            mishap.fault,
            mishap.record,
            mishap.seat,
            mishap.output,
            self._time,
            has_flags=self._has_flags,
        )

    async def _play_fairly(self, sitting: Sitting) -> list[Record] | _Mishap:
        """A fault that a fresh process does not repeat is put down to the games before it."""
        was_used = self._is_used
        outcome = await self._play(sitting)
        if not (was_used and isinstance(outcome, _Mishap) and outcome.seat == sitting.seats[0]):
            return outcome
        if not isinstance(again := await self._play(sitting), _Mishap):
            self._failed_in_reuse = outcome.fault, outcome.output
            self._drop_player()
        return again

    async def _play(self, sitting: Sitting) -> list[Record] | _Mishap:
        rules = sitting.setups[0].rules
        self._player = self._player or await self._start(self._bot)
        own = [self._player, *[await self._start(self._bot) for _ in sitting.seats[1:]]]
        players = await self._sparring_players(rules.players - len(own))
        for seat, player in zip(sitting.seats, own, strict=True):
            players.insert(seat, player)
        # Only a sparring seat, which has no clock, could run into this limit.
        thinking = self._time.bank + self._time.increment * _MOST_TURNS_IN_A_ROUND * rules.rounds
        limit = 4 * thinking * len(sitting.setups) + 2 * self._arena.options.start_seconds + 60
        with trio.move_on_after(limit) as waiting:
            played = await self._arena.play_seated(players, sitting.setups, self._time)
        if waiting.cancelled_caught:
            raise _disturbed("it stopped answering")
        self._is_used = True
        records = [game.record for game in played]
        mishap = None
        if record := next((record for record in records if record.forfeit), None):
            assert record.forfeit
            if record.forfeit.seat not in sitting.seats:
                raise _disturbed(record.forfeit.detail)
            fault, seat = Fault(record.forfeit.reason, record.forfeit.detail), record.forfeit.seat
            mishap = _Mishap(fault, record, seat, played[0].usage[seat].output)
        for seat in sitting.seats:
            connection = players[seat].seat
            if not mishap and connection.fault and not connection.reply:  # it never acknowledged the end
                mishap = _Mishap(connection.fault, records[0], seat, played[0].usage[seat].output)
        for player in own[1:]:
            player.dismiss()
        if mishap:
            self._drop_player()
        return mishap or records

    async def _exit(self) -> Step:
        if self._give_up:
            return _skipped(_EXIT_STEP)
        player = self._player or await self._start(self._bot)
        assert player.process
        await player.leave(_EXIT_SECONDS)
        if player.process.status == 0:
            return Step(_EXIT_STEP, Verdict.PASS, "exited with status 0 when its stream ended")
        came = f"it {player.process.ending or f'was still running {_EXIT_SECONDS} s later'}"
        return failures.exit_failure(_EXIT_STEP, came, player.take_usage().output)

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


def _disturbed(detail: str) -> HandfootError:
    return HandfootError(
        f"The check's own sparring bot failed ({detail}), so there is no verdict. Try again."
    )
