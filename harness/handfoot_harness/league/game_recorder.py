"""Store finished games, and append what the bots printed in them to the bots' logs.

Output can reveal cards, so it waits in a file of its own until both games of its deal are over.
"""

import json
from contextlib import suppress
from pathlib import Path

from handfoot_harness.league.bot_logs.writing import append_entry
from handfoot_harness.league.db.games import game_number, is_public, stored_numbers
from handfoot_harness.league.folder import League
from handfoot_harness.league.submissions.lifecycle import split_label
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.logs import FOLDER_NAME, log_entry


class GameRecorder:
    """This class stores the games of the ladder, or those of the milestones, with their output."""

    def __init__(self, league: League, store: GameStore, *, is_milestone: bool = False) -> None:
        self._league, self._store, self._is_milestone = league, store, is_milestone
        self._folder = store.database.path.with_name(FOLDER_NAME)
        self._folder.mkdir(exist_ok=True)
        # The league may have been killed between the steps of `add`.
        for number in sorted(int(path.stem.removeprefix(".held-")) for path in self._folder.glob(".held-*")):
            if is_public(store, number):
                self._release(number)
            elif not stored_numbers(store, range(number, number + 1)):
                self._held(number).unlink()

    def add(self, played: PlayedGame) -> None:
        self._hold(played)
        row = self._store.add(played)
        if is_public(self._store, row.number):
            for swapped in (False, True):
                self._release(game_number(row.deal, swapped))

    def _held(self, number: int) -> Path:
        return self._folder / f".held-{number}.json"  # no bot's name starts with a dot

    def _hold(self, played: PlayedGame) -> None:
        game = GameId(played.record.game or 0, is_milestone=self._is_milestone)
        entries = [
            (name, entry)
            for seat, (name, version) in enumerate(map(split_label, played.record.seats or ()))
            if (entry := log_entry(played, seat, version, str(game)))
        ]
        if entries:
            self._held(game.number).write_text(json.dumps(entries))

    def _release(self, number: int) -> None:
        with suppress(FileNotFoundError, json.JSONDecodeError):  # a power cut can leave the file empty
            for name, entry in json.loads(self._held(number).read_text()):
                append_entry(self._league, name, entry)
        self._held(number).unlink(missing_ok=True)
