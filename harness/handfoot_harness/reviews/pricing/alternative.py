"""This module lets another Python bot propose the moves, in place of the evaluator."""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from handfoot import Bot, IllegalActionError, Kind, Phase, Record, View, seat_seed
from handfoot.internal import answer, seat_bot, seed_key
from handfoot_bot.internal import bind_class, load_copy
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.printing import printable
from handfoot_harness.reviews.pricing.decisions import Decision, decisions
from handfoot_harness.reviews.pricing.differences import Difference, SeatReview, quick_prices
from handfoot_harness.reviews.pricing.kinds import classify
from handfoot_harness.reviews.pricing.plans import Plan, have_same_result


@dataclass(frozen=True, slots=True)
class Alternative:
    """A copy of the Python bot that proposes the moves."""

    name: str
    hash: str
    folder: Path
    run_seed: str
    """The seed of the run, if it is known. A bot then gets the random numbers that its seat had."""

    def seed(self, record: Record, seat: int) -> int:
        """Return the seed that the referee gave to a seat of a game."""
        return seat_seed(self.run_seed, seat, pairing=seed_key(record) or "0-1", deal=record.deal or 0)


@contextmanager
def open_alternative(written: str, run_seed: str) -> Iterator[Alternative]:
    """Copy a bot for the length of a review, and check that it can be loaded."""
    with scratch_folder() as folder:
        copy = copy_bot(written, folder)
        alternative = Alternative(copy.name, copy.hash, copy.folder, run_seed)
        try:
            with redirect_stdout(sys.stderr):
                _load(alternative)
        except Exception as error:
            reason = (
                "".join(traceback.format_exception_only(error)).strip().replace(str(copy.folder), written)
            )
            raise UsageError(
                printable(f"--alternative needs a Python bot that loads in this Python. {reason}")
            ) from None
        yield alternative


def compare_with_alternative(record: Record, seat: int, alternative: Alternative) -> SeatReview:
    """Compare each answer of one seat with the answer that another bot gives in the same position.

    Whole answers are compared, because a bot may plan a turn at its start. The bot receives the events of
    the real game, in which its own proposals were not played.
    """
    choices = 0
    differences = []
    with _running(alternative, record, 0):
        bot = seat_bot(_load(alternative), record.rules, seat, alternative.seed(record, seat))
    for played in _answers(record, seat):
        with _running(alternative, record, played[0].step):
            _deliver(bot, played[:1])
            proposed = _propose(bot, played[0].view)
            _deliver(bot, played[1:])
        index = _first_difference(played, proposed)
        choices += sum(len(each.view.legal) > 1 for each in played[: None if index is None else index + 1])
        if index is not None:
            differences.append(_price_difference(played[index:], proposed[index:]))
    return SeatReview(choices, tuple(differences))


@cache
def _load(alternative: Alternative) -> type[Bot]:
    return bind_class(load_copy(alternative.folder))


@contextmanager
def _running(alternative: Alternative, record: Record, step: int) -> Iterator[None]:
    """Keep what the bot prints out of the review's output, and report its failure as the bot's own."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(alternative.folder.resolve())]
        lines = "".join([*traceback.format_list(own), *traceback.format_exception_only(error)])
        lines = lines.replace(f"{alternative.folder.resolve()}/", "").rstrip()
        where = f"{alternative.name} failed at step {step} of game {record.game}"
        raise BrokenBotError(printable(f"The alternative {where}:\n{lines}")) from None


def _answers(record: Record, seat: int) -> Iterator[list[Decision]]:
    """Yield a seat's decisions, grouped into the answers in which a bot would send them."""
    group = []
    for decision in decisions(record, [seat]):
        group.append(decision)
        if decision.view.after(decision.played) is None:
            yield group
            group = []


def _deliver(bot: Bot, played: Sequence[Decision]) -> None:
    for decision in played:
        for event in decision.events:
            bot.on_event(event)


def _propose(bot: Bot, view: View) -> Plan:
    """Return the bot's plan. Unlike an answer to the referee, it goes on after a note."""
    plan = []
    now: View | None = view
    while now:
        [reply] = answer([bot], [now])
        if reply.not_an_action:
            raise IllegalActionError(reply.not_an_action)
        for action in reply.actions:
            now = now and now.after(action)
        plan += reply.actions
    return tuple(plan)


def _first_difference(played: Sequence[Decision], proposed: Plan) -> int | None:
    """Return the index of the first action that differs, or None if the answers have the same result."""
    plan = tuple(each.played for each in played)
    if have_same_result(played[0].view, plan, proposed):
        return None
    index = next(index for index, pair in enumerate(zip(plan, proposed, strict=False)) if pair[0] != pair[1])
    # A question ends an answer but not the turn, so there is no whole plan to compare.
    is_cut_short = Kind.ASK in (plan[-1].kind, proposed[-1].kind) and played[index].view.phase is Phase.PLAY
    return None if is_cut_short else index


def _price_difference(played: Sequence[Decision], proposed: Plan) -> Difference:
    decision, plan = played[0], tuple(each.played for each in played)
    if (
        decision.view.phase is Phase.DRAW
    ):  # what follows a draw is unknown, so what follows a take is left out
        plan, proposed = plan[:1], proposed[:1]
    before, after = quick_prices(decision, [plan, proposed])
    cost = round(after - before, 1)
    return Difference(decision.step, classify(decision.view, plan, proposed), plan, proposed, cost, cost)
