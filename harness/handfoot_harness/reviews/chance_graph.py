"""This module draws the chance of winning through a game."""

from collections.abc import Sequence
from typing import Final

from rich.text import Text

from handfoot_harness.formatting.figures import percent
from handfoot_harness.frames import Frame
from handfoot_harness.terminal.log import TEAM_COLOURS

_BARS: Final = " ▁▂▃▄▅▆▇█"
_NAME_WIDTH: Final = 20
_GRAPH_WIDTH: Final = 44


def chance_line(chances: Sequence[float], frame: Frame) -> Text:
    """Return a graph of these chances with the frame's step marked, and the leader's chance there."""
    chance = chances[frame.step]
    team = int(chance < 0.5)
    name = Text(frame.team_names[team], f"bold {TEAM_COLOURS[team]}")
    name.truncate(_NAME_WIDTH, overflow="ellipsis")
    figure = f" {percent(max(chance, 1 - chance))}% to win"
    [graph] = chance_graph(chances, _GRAPH_WIDTH, step=frame.step)
    return Text.assemble(graph, "  ", name, figure, no_wrap=True, overflow="ellipsis")


def chance_graph(
    chances: Sequence[float], width: int, *, rows: int = 1, step: int | None = None
) -> list[Text]:
    """Draw team 0's chance as bars, each in the colour of the team that leads. `step` is marked."""
    shown = [chances[column * (len(chances) - 1) // (width - 1)] for column in range(width)]
    styles = [TEAM_COLOURS[chance < 0.5] for chance in shown]
    if step is not None:
        marked = round(step * (width - 1) / max(len(chances) - 1, 1))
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
