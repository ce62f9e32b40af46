"""Decide whether a version that has reached a milestone's score is a copy of a sample bot.

The evidence is the version's own games at the milestone, whose deals come from a secret seed.
"""

import tempfile
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Final

from handfoot import Record
from handfoot_bot.internal import VALUES_FILE, read_stored_values
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.bots.sources.copies import content_hash
from handfoot_harness.bots.sources.samples import sample_folders
from handfoot_harness.executors.workers import Workers
from handfoot_harness.league.milestones.sample_choices import (
    ALL_SAMPLES,
    CHOICES_NEEDED,
    Sample,
    seat_histories,
)

_FIRST_DEALS: Final = 2
"""Most bots differ from every sample within this many deals."""
_MAX_DEALS: Final = 1000


async def find_copied_sample(
    workers: Workers, bot: Path, seed: str, games_of: Callable[[int], Awaitable[list[Record]]]
) -> str:
    """Return the name of the sample bot that the bot in this folder copies, or "" if there is none.

    `games_of(n)` returns the two games of its n-th deal from `seed`. A bot that makes too few choices in
    them to be judged is no copy.
    """
    records: list[Record] = []
    suspects, deals = ALL_SAMPLES, _FIRST_DEALS
    with closing(await workers.start()) as worker:
        name: str = await worker.call(partial(_sample_with_same_files, bot))
        while not name and suspects and deals <= _MAX_DEALS:
            for deal in range(len(records) // 2, deals):
                records += await games_of(deal)
            suspects, choices = await worker.call(partial(_compare, suspects, records, seed, bot))
            if suspects and choices >= CHOICES_NEEDED:
                name = suspects[0].name
            deals = deals * CHOICES_NEEDED // max(choices, 1) + 1
    return name


def _sample_with_same_files(bot: Path) -> str:
    """Name the sample that has the same files. One that thinks by the clock may not repeat its choices."""
    files = content_hash(bot, without=VALUES_FILE)
    with tempfile.TemporaryDirectory() as store:
        copies = (copy_bot(str(folder), Path(store)) for folder in sample_folders().values())
        return next((each.name for each in copies if each.hash == files), "")


def _compare(
    suspects: Sequence[Sample], records: Sequence[Record], seed: str, bot: Path
) -> tuple[tuple[Sample, ...], int]:
    """Return the suspects that make the same choices as the bot, and the number of those choices."""
    histories = [each for record in records for each in seat_histories(record, seed)]
    given = read_stored_values(bot)
    matching = tuple(each for each in suspects if each.matches(histories, given))
    return matching, sum(len(each.choices) for each in histories)
