"""This module analyses a stored game in the background, and draws the results under its replay."""

from collections.abc import Callable, Sequence
from functools import partial

import trio
from rich.text import Text

from handfoot import Record, View
from handfoot.native.evaluator.internal import out_of_reach
from handfoot_harness.frames import Frame
from handfoot_harness.reviews.chance_graph import chance_line
from handfoot_harness.reviews.game_review import game_mistakes, views_before
from handfoot_harness.reviews.mistake_wording import cost_text, plan_text, with_effect
from handfoot_harness.reviews.pricing.mistakes import Mistake
from handfoot_harness.reviews.win_chances import win_chances


class ReplayAnalysis:
    """This holds a game's chances of winning and its mistakes, as far as `run` has found them."""

    def __init__(self, record: Record, first_frame: Frame) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.chances: list[float] = []
        self.mistakes: dict[int, Mistake] = {}
        """By step."""
        self.refusal = out_of_reach(record.rules)
        """Why the game cannot be analysed, if it cannot."""
        self.is_complete = False
        self._views: dict[int, View] = {}
        self._record, self._first_frame = record, first_frame

    async def run(self) -> None:
        """Analyse the game in a thread. Cancelling this does not wait for the thread.

        A replay that starts at a later step often opens a review's example, so that seat is reviewed first.
        """
        if self.refusal:
            return
        step, to_act = self._first_frame.step, self._first_frame.to_act
        first = [to_act] if step and to_act is not None else []
        await self._find_mistakes(first)
        self.chances = await trio.to_thread.run_sync(win_chances, self._record, abandon_on_cancel=True)
        self.on_change()
        await self._find_mistakes([seat for seat in range(self._record.rules.players) if seat not in first])
        self.is_complete = True
        self.on_change()

    async def _find_mistakes(self, seats: Sequence[int]) -> None:
        find = partial(game_mistakes, self._record, seats, also_step=self._first_frame.step)
        found = await trio.to_thread.run_sync(find, abandon_on_cancel=True)
        self._views |= views_before(self._record, found)
        self.mistakes |= {each.step: each for each in found}
        self.on_change()

    def lines(self, frame: Frame, seats: frozenset[int], *, spoilers: bool) -> list[Text]:
        """Return the lines for a frame: any mistake that one of `seats` is about to make, and the chance."""
        if self.refusal:
            return [Text(self.refusal, "dim")]
        mistake = self.mistakes.get(frame.step)
        shown = [mistake_line(mistake, self._views[frame.step])] if mistake and mistake.seat in seats else []
        chances = self.chances if spoilers else self.chances[: frame.step + 1]
        return [*shown, chance_line(chances, frame) if chances else Text()]


def mistake_line(mistake: Mistake, view: View) -> Text:
    """Return a mistake with its moves as they are typed, which is short enough for one line."""
    played = with_effect(mistake.played[0], view, mistake.played)
    text = f"{played} costs {cost_text(mistake)}. Better: {plan_text(mistake.better)}"
    return Text.assemble((f" Seat {mistake.seat}'s next move ", "bold reverse red"), " ", text)
