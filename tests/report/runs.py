"""Run folders filled with the reference games, so that no bot has to play."""

import functools
import json
import lzma
from dataclasses import replace
from pathlib import Path

from handfoot import Forfeit, Record
from handfoot_harness.model.games import AnswerTime, PlayedGame, SeatUsage
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.schedule import pairings
from handfoot_harness.tournament.settings import Entrant, RunSettings


@functools.cache
def reference_records():
    def without_legal(fields):
        return {key: value for key, value in fields.items() if key != "legal"}

    with lzma.open(Path(__file__).parent.parent / "cases" / "records.jsonl.xz", "rt") as lines:
        return [Record.from_json(json.loads(line, object_hook=without_legal)) for line in lines]


def stored_run(folder, names, deals, forfeits=None, last_game=None, records=None, **settings):
    """`forfeits` maps a game's number to the reason and words with which seat 0 lost it.

    The games repeat `records`, which by default are all the reference games under the run's rules.
    """
    entrants = tuple(Entrant(name, "0", place) for place, name in enumerate(names))
    settings = RunSettings(**{"entrants": entrants, "games": 2 * deals, "seed": "the-seed"} | settings)
    records = records or [one for one in reference_records() if one.rules == settings.rules]
    games = [(deal, a, b, side) for deal in range(deals) for a, b in pairings(settings) for side in (0, 1)]
    folder.mkdir(exist_ok=True)
    GameStore.create(folder, {"run": settings.to_json()})
    with GameStore.open(folder, write=True) as store:
        for number, (deal, a, b, side) in enumerate(games[:last_game], start=1):
            reason, words = (forfeits or {}).get(number, (None, ""))
            record = replace(
                records[number % len(records)],
                seats=(a.name, b.name, a.name, b.name, a.name)[side:][:4],
                game=number,
                pairing=f"{a.position}-{b.position}",
                deal=deal,
                swapped=bool(side),
                forfeit=reason and Forfeit(0, reason, words),
            )
            answers = tuple(AnswerTime(seat, seat, 0.25 * (seat + 1)) for seat in range(4))
            output = words and "its own output"
            store.add(PlayedGame(record, answers, usage=(SeatUsage(0.5, 2**25),) * 4, fault_output=output))
    return folder
