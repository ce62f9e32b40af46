"""This module analyses a stored game in the background, and draws the results under its replay."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

import trio
from rich.text import Text

from handfoot import Record
from handfoot.native.evaluator.internal import is_trained_for
from handfoot_harness.analysis.game_review import game_mistakes
from handfoot_harness.analysis.mistakes import Mistake
from handfoot_harness.analysis.win_chances import win_chances
from handfoot_harness.analysis.wording import mistake_text
from handfoot_harness.replay import Frame
from handfoot_harness.report.formatting import percent
from handfoot_harness.terminal.log import TEAM_COLOURS

_BARS: Final = " ▁▂▃▄▅▆▇█"
_NAME_WIDTH: Final = 20
_GRAPH_WIDTH: Final = 44


class ReplayAnalysis:
    """This holds a game's chances of winning and its mistakes, as far as `run` has found them."""

    def __init__(self, record: Record, first_frame: Frame) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.chances: list[float] = []
        self.mistakes: dict[int, Mistake] = {}
        """By step."""
        self.is_complete = False
        self._record, self._first_frame = record, first_frame

    async def run(self) -> None:
        """Analyse the game in a thread. Cancelling this does not wait for the thread.

        A replay that starts at a later step often opens a review's example, so that seat is reviewed first.
        """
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
        self.mistakes |= {each.step: each for each in found}
        self.on_change()

    def lines(self, frame: Frame, seats: frozenset[int]) -> list[Text]:
        """Return the lines for a frame: any mistake that one of `seats` is about to make, and the chance."""
        mistake = self.mistakes.get(frame.step)
        shown = [mistake_line(mistake)] if mistake and mistake.seat in seats else []
        return [*shown, chance_line(self.chances, frame) if self.chances else Text()]


def mistake_line(mistake: Mistake) -> Text:
    return Text.assemble(
        (f" Seat {mistake.seat}'s next move ", "bold reverse red"), " ", mistake_text(mistake)
    )


def chance_line(chances: Sequence[float], frame: Frame) -> Text:
    """Return a graph of the whole game with the frame's step marked, and the leader's chance there."""
    chance = chances[frame.step]
    team = int(chance < 0.5)
    name = Text(frame.team_names[team], f"bold {TEAM_COLOURS[team]}")
    name.truncate(_NAME_WIDTH, overflow="ellipsis")
    about = "" if is_trained_for(frame.rules) else "~"
    figure = f" {about}{percent(max(chance, 1 - chance))}% to win"
    [graph] = chance_graph(chances, _GRAPH_WIDTH, step=frame.step)
    return Text.assemble(graph, "  ", name, figure, no_wrap=True, overflow="ellipsis")


def chance_graph(
    chances: Sequence[float], width: int, *, rows: int = 1, step: int | None = None
) -> list[Text]:
    """Draw team 0's chance as bars, each in the colour of the team that leads. `step` is marked."""
    shown = [chances[column * (len(chances) - 1) // (width - 1)] for column in range(width)]
    styles = [TEAM_COLOURS[chance < 0.5] for chance in shown]
    if step is not None:
        marked = round(step * (width - 1) / (len(chances) - 1))
        shown[marked], styles[marked] = chances[step], "bright_white on grey35"
    heights = [max(round(chance * rows * 8), 1) for chance in shown]
    return [
        Text.assemble(
            *(
                (_BARS[min(max(height - 8 * row, 0), 8)], style)
                for height, style in zip(heights, styles, strict=True)
            ),
            no_wrap=True,
        )
        for row in reversed(range(rows))
    ]
