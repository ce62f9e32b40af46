"""The `handfoot export` and `handfoot verify` commands write and check game records."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of a run or a league.")],
    legal: Annotated[bool, Option("--legal", help="List the legal actions before each action.")] = False,
) -> None:
    """Print the game records, one on each line, in order of game number."""
    import handfoot
    from handfoot_harness.store.broken_games import blaming_game
    from handfoot_harness.store.games import GameStore

    with GameStore.open(folder) as store:
        for record in store.records():
            if legal:
                with blaming_game(f"Game {record.game} breaks the rules, so it has no legal lists"):
                    handfoot.verify(record)
            sys.stdout.write(json.dumps(record.to_json(legal=legal), separators=(",", ":")) + "\n")


def verify(
    file: Annotated[str, Argument(metavar="FILE", help="A file of game records; - is stdin.")],
    seed: Annotated[
        str | None, Option(metavar="TEXT", help="Also check that the decks come from this seed.")
    ] = None,
) -> None:
    """Replay records, and stop at the first that breaks the rules."""
    import handfoot
    from handfoot_harness.store.broken_games import blaming_game
    from handfoot_harness.store.record_files import game_number, read_records
    from handfoot_harness.tournament.settings import check_seed

    if seed is not None:
        check_seed(seed)
    count = unfinished = 0
    for count, (line, value) in enumerate(read_records(file), start=1):
        with blaming_game(f"game {game_number(value, count)} (line {line})"):
            record = handfoot.Record.from_json(value)
            handfoot.verify(record, seed)
        unfinished += not record.is_finished
    decks = "" if seed is None else ", and the decks come from the seed"
    print(f"{count:,} {'game follows' if count == 1 else 'games follow'} the rules{decks}.")
    if unfinished:
        print(f"{unfinished:,} {'game is' if unfinished == 1 else 'games are'} not finished.")
