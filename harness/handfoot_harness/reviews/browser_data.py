"""This module turns the analysis of a game into JSON for the scripts. Call its functions in a thread."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

from handfoot import Phase, Record, Round, View
from handfoot.native.evaluator.internal import out_of_reach
from handfoot_harness.frames import Frame
from handfoot_harness.reviews.game_review import game_mistakes, views_before
from handfoot_harness.reviews.mistake_wording import mistake_text
from handfoot_harness.reviews.win_chances import turning_points, win_chance, win_chances


def chances_json(record: Record) -> dict[str, Any]:
    """Return a finished game's chance of winning at each step, and its turning points."""
    if reason := out_of_reach(record.rules):
        return {"chances": None, "turningPoints": [], "whyNoChances": reason}
    chances = win_chances(record)
    return {"chances": chances, "turningPoints": [each.to_json() for each in turning_points(record, chances)]}


def mistakes_json(record: Record, seats: Sequence[int] | None) -> dict[str, Any]:
    """Return the clear mistakes of some seats or of all, with a remark on how to read them."""
    if reason := out_of_reach(record.rules):
        return {"mistakes": [], "aboutMistakes": reason}
    found = game_mistakes(record, seats)
    views, costliest = views_before(record, found), max(found, key=lambda each: each.cost, default=None)
    mistakes = [
        each.to_json() | {"text": mistake_text(each, views[each.step]), "isCostliest": each is costliest}
        for each in found
    ]
    about = (
        "Each move is judged only by what its seat could see." if mistakes else "No clear mistake was found."
    )
    return {"mistakes": mistakes, "aboutMistakes": about}


def live_chances(frames: Sequence[Frame], previous: float | None) -> list[float | None]:
    """Return team 0's chance of winning for frames that show every hand. It changes once a turn.

    Under rules out of the evaluator's reach, each chance is None.
    """
    if out_of_reach(frames[0].rules):
        return [None] * len(frames)

    def chances(chance: float) -> Iterator[float]:
        for frame in frames:
            if frame.result:
                chance = 0.5 if frame.result.winner is None else 1.0 - frame.result.winner
            elif frame.phase is Phase.DRAW and frame.to_act is not None:
                chance = win_chance(_round_at(frame, frame.to_act))
            yield chance

    return list(chances(0.5 if previous is None else previous))


def _round_at(frame: Frame, seat: int) -> Round:
    """Return a round with the hands of a frame at the start of a turn. Its face-down cards are random."""
    hands = {number: each.hand or "" for number, each in enumerate(frame.seats)}
    view = View(
        hand=hands.pop(seat),
        rules=frame.rules,
        seat=seat,
        round=frame.round,
        phase=Phase.DRAW,
        teams=frame.teams,
        pile=frame.pile,
        hand_sizes=[each.hand_size for each in frame.seats],
        has_back_hand=[bool(each.back_hand_size) for each in frame.seats],
        stock_size=frame.stock_size,
    )
    return view.sample(random.Random(0), hands)
