"""This module compares a seat's moves with those that another bot proposes, in place of the evaluator."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from handfoot import Kind, Phase, Record, seat_seed
from handfoot.internal import seed_key
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.reviews.pricing.decisions import Decision, decisions
from handfoot_harness.reviews.pricing.differences import Difference, SeatReview, quick_prices
from handfoot_harness.reviews.pricing.kinds import classify
from handfoot_harness.reviews.pricing.plans import Plan, have_same_result

Proposals: TypeAlias = tuple[Plan, ...]
"""The alternative's plan in place of each of a seat's answers in one game."""


@dataclass(frozen=True, slots=True)
class Alternative:
    """A copy of the bot that proposes the moves."""

    bot: BotCopy
    sandbox: SandboxLimits | None
    run_seed: str
    """The seed of the run, if it is known. A bot then gets the random numbers that its seat had."""

    def seed(self, record: Record, seat: int) -> int:
        """Return the seed that the referee gave to a seat of a game."""
        return seat_seed(self.run_seed, seat, pairing=seed_key(record) or "0-1", deal=record.deal or 0)


@contextmanager
def open_alternative(written: str, sandbox: SandboxLimits | None, run_seed: str) -> Iterator[Alternative]:
    """Copy a bot for the length of a review."""
    with scratch_folder() as folder:
        yield Alternative(copy_bot(written, folder), sandbox, run_seed)


def compare_with_proposals(record: Record, seat: int, proposals: Proposals) -> SeatReview:
    """Compare each answer of one seat with the answer that another bot gives in the same position.

    Whole answers are compared, because a bot may plan a turn at its start.
    """
    choices = 0
    differences = []
    for played, proposed in zip(answers_of(record, seat), proposals, strict=True):
        index = _first_difference(played, proposed)
        choices += sum(len(each.view.legal) > 1 for each in played[: None if index is None else index + 1])
        if index is not None:
            differences.append(_price_difference(played[index:], proposed[index:]))
    return SeatReview(choices, tuple(differences))


def answers_of(record: Record, seat: int) -> Iterator[list[Decision]]:
    """Yield a seat's decisions, grouped into the answers in which a bot would send them."""
    group = []
    for decision in decisions(record, [seat]):
        group.append(decision)
        if decision.view.after(decision.played) is None:
            yield group
            group = []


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
