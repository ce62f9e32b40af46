"""This module shows how far a review has got: as a bar in a terminal, and otherwise as occasional lines."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from handfoot_harness.reviews.runner import OnProgress, ReviewStage

_LABELS: Final = {
    ReviewStage.ASKING: "Asking the alternative",
    ReviewStage.PRICING: "Pricing every move",
    ReviewStage.CONFIRMING: "Checking the examples",
}
_SECONDS_BETWEEN_LINES: Final = 10


@contextmanager
def show_review_progress(console: Console) -> Iterator[OnProgress]:
    """Provide the function to which a review reports its progress."""
    if not console.is_terminal or console.is_dumb_terminal:
        yield _ProgressLines(console).update
        return
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    tasks: dict[ReviewStage, TaskID] = {}
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:

        def update(stage: ReviewStage, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = progress.add_task(_LABELS[stage], total=total)
            progress.update(tasks[stage], completed=done)

        yield update


class _ProgressLines:
    """This prints a review's progress as an occasional plain line."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._printed_at = time.monotonic()

    def update(self, stage: ReviewStage, done: int, total: int) -> None:
        if not done or time.monotonic() - self._printed_at >= _SECONDS_BETWEEN_LINES:
            self._printed_at = time.monotonic()
            self._console.print(f"{_LABELS[stage]}: {100 * done // total}%" if done else f"{_LABELS[stage]}…")
