"""This module prints feed events for `handfoot watch --json`. docs/playing.md lists the fields."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from handfoot_harness.live.feed import Ending, FeedEvent, Leaderboard, TableClosed, TableOpened, Tables
from handfoot_harness.model.games import Moved


async def print_feed_events(events: Sequence[FeedEvent]) -> None:
    lines = (json.dumps(_event(item), separators=(",", ":"), allow_nan=False) + "\n" for item in events)
    sys.stdout.write("".join(lines))
    sys.stdout.flush()


def _event(event: FeedEvent) -> dict[str, Any]:
    match event:
        case Moved(game, seat, actions, note, clock):
            move = {"seat": seat, "actions": list(map(str, actions)), "note": note, "clock": clock}
            return {"event": "move", "game": game, **move}
        case TableOpened(game, seats, rules):
            return {"event": "game_start", "game": game, "seats": seats, "rules": rules.to_json()}
        case TableClosed(game, seats, result):
            return {"event": "game_end", "game": game, "seats": seats, **asdict(result)}
        case Tables(listed, count):
            return {"event": "tables", "count": count, "tables": list(map(asdict, listed))}
        case Leaderboard(games, rows, total_games):
            standings = [row.to_json() for row in rows]
            return {"event": "standings", "games": games, "total_games": total_games, "standings": standings}
        case Ending():
            return {"event": str(event)}
