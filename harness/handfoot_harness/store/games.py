"""Read and write games.db, which holds the finished games of a run or a league."""

import json
import struct
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Final, NamedTuple, Self

from handfoot import Reason, Record
from handfoot_harness.errors import UsageError
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.ratings import Outcome
from handfoot_harness.store import packing
from handfoot_harness.store.database import Database, Schema, create_database, open_database
from handfoot_harness.store.errors import damaged

FILE_NAME: Final = "games.db"
FINAL_KEY: Final = "final"
"""A league's final stores its number under this key of its settings."""
PLAYED_ONCE: Final = "-once"
"""The name of a pairing ends in this if each of its deals has one game, as with a league's remote bots."""
_RECORDS_AT_ONCE: Final = 100

# `games` is narrow, so that standings never read a record. It repeats what `records` holds.
_SCHEMA: Final = Schema(
    application_id=0x48464731,
    migrations=(
        """
        CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL);
        CREATE TABLE games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            number INTEGER NOT NULL UNIQUE,
            pairing TEXT NOT NULL,
            deal INTEGER NOT NULL,
            swapped INTEGER NOT NULL,
            a TEXT NOT NULL,
            b TEXT NOT NULL,
            a_points INTEGER NOT NULL,
            b_points INTEGER NOT NULL,
            score REAL NOT NULL,
            fault TEXT,
            finished_at REAL NOT NULL
        );
        CREATE INDEX faults ON games (number) WHERE fault IS NOT NULL;
        CREATE INDEX draws ON games (number) WHERE score = 0.5;
        CREATE INDEX games_of_a ON games (a, number);
        CREATE INDEX games_of_b ON games (b, number);
        CREATE TABLE records (id INTEGER PRIMARY KEY, times BLOB NOT NULL, play BLOB NOT NULL)
        """,
    ),
)


class GameRow(NamedTuple):
    """Summarizes one game. `a` is its pairing's first bot, which is team 0, or team 1 if `swapped`."""

    id: int
    """Rises in the order in which games were stored."""
    number: int
    pairing: str
    deal: int
    swapped: bool
    a: str
    b: str
    a_points: int
    b_points: int
    score: float
    """1, 0.5 or 0 for `a`."""
    fault: str | None
    """The reason why the loser forfeited."""
    finished_at: float

    @property
    def is_played_once(self) -> bool:
        return self.pairing.endswith(PLAYED_ONCE)

    @property
    def outcome(self) -> Outcome:
        margin = None if self.fault else self.a_points - self.b_points
        return Outcome(
            self.a, self.b, self.score, None if self.is_played_once else self.deal, margin, self.fault
        )


_COLUMNS: Final = ", ".join(GameRow._fields)
_TYPES: Final = (int, int, str, int, int, str, str, int, int, float)
_FAULTS: Final = frozenset({None, *map(str, Reason)})


class GameStore:
    """Gives access to one games.db. Any number of processes may read while one writes."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    def create(cls, folder: Path, settings: Mapping[str, object]) -> None:
        create_database(folder / FILE_NAME, _SCHEMA, lambda database: cls(database).save_settings(settings))

    @classmethod
    def open(cls, folder: Path, *, write: bool = False) -> Self:
        if not (folder / FILE_NAME).is_file():
            problem = f"has no {FILE_NAME}" if folder.is_dir() else "is not a folder"
            raise UsageError(f"{folder} {problem}. Name the folder of a run, such as one under runs/.")
        return cls(open_database(folder / FILE_NAME, _SCHEMA, write=write))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def settings(self) -> dict[str, Any]:
        with self._reporting_damage():
            return {key: json.loads(text) for key, text in self.database.rows("SELECT * FROM settings")}

    @cached_property
    def belongs_to_league(self) -> bool:
        """Return whether these are the games of a league's ladder, of its milestones or of a final."""
        settings, folder = self.settings(), self.database.path.resolve().parent
        if FINAL_KEY in settings or not settings.keys() & {"run", "tuning"}:
            return True
        # Earlier releases did not mark their finals.
        is_in_league = folder.parent.name == "finals" and (folder.parent.parent / "league.db").exists()
        return is_in_league or (folder / "members.csv").exists()

    def save_settings(self, settings: Mapping[str, object]) -> None:
        with self.database.transaction() as connection:
            rows = [(key, json.dumps(value)) for key, value in settings.items()]
            connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def add(self, played: PlayedGame) -> GameRow:
        record = played.record
        assert record.seats
        a = int(bool(record.swapped))
        values: tuple[Any, ...] = (
            *(record.game, record.pairing, record.deal, record.swapped),
            *(record.seats[a], record.seats[1 - a], record.totals[a], record.totals[1 - a]),
            0.5 if record.winner is None else float(record.winner == a),
            record.forfeit and str(record.forfeit.reason),
            time.time(),
        )
        blobs = packing.pack(played)
        with self.database.transaction() as connection:
            id = connection.execute(f"INSERT INTO games VALUES (NULL{', ?' * len(values)})", values).lastrowid
            connection.execute("INSERT INTO records VALUES (?, ?, ?)", (id, *blobs))
        return GameRow._make((id, *values))

    def drop_deals_after(self, deal: int) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "DELETE FROM records WHERE id IN (SELECT id FROM games WHERE deal > ?)", [deal]
            )
            connection.execute("DELETE FROM games WHERE deal > ?", [deal])

    def rows(self, after_id: int = 0) -> Iterator[GameRow]:
        """Yield the games after the one with this id, in the order in which they were stored."""
        return self.select("WHERE id > ? ORDER BY id", after_id)

    def forfeits(self) -> Iterator[GameRow]:
        return self.select("WHERE fault IS NOT NULL ORDER BY number")

    def select(self, clauses: str, *values: object) -> Iterator[GameRow]:
        """Yield the games that a query finds. `clauses` is the SQL that follows `FROM games`."""
        return map(self._row, self.database.rows(f"SELECT {_COLUMNS} FROM games {clauses}", *values))

    def game(self, number: int) -> PlayedGame | None:
        """Return a game as anyone may see it. In a league, that is without the bots' notes and output."""
        played = self.private_game(number)
        return replace(played, notes=(), fault_output="") if played and self.belongs_to_league else played

    def private_game(self, number: int) -> PlayedGame | None:
        """Return a game with its notes and output, which a league shows only to each bot's owner."""
        query = "SELECT play, times FROM games JOIN records USING (id) WHERE number = ?"
        blobs = self.database.row(query, number) if abs(number) < 2**63 else None
        with self._reporting_damage():
            return packing.unpack(*blobs) if blobs else None

    def records(self) -> Iterator[Record]:
        """Yield the games that are stored now, by number. No read stays open while the caller has one."""
        query = (
            "SELECT number, play FROM games JOIN records USING (id) WHERE number > ? AND +games.id <= ? "
            f"ORDER BY number LIMIT {_RECORDS_AT_ONCE}"
        )
        (last_id,), after = self.database.row("SELECT max(id) FROM games"), -1
        with self._reporting_damage():
            while batch := list(self.database.rows(query, after, last_id)):
                for number, blob in batch:
                    if number <= after:  # a damaged index could otherwise repeat games for ever
                        raise damaged(self.database.path, "its games are out of order")
                    after = number
                    yield packing.unpack_play(blob).record

    def times(self, last_deal: int | None = None) -> Iterator[tuple[str, packing.SeatTimes]]:
        """Yield the bot's name and its times, for every seat of every game."""
        query = "SELECT a, b, swapped, times FROM games JOIN records USING (id) WHERE deal <= ifnull(?, deal)"
        with self._reporting_damage():
            for *names, swapped, blob in self.database.rows(query, last_deal):
                for seat, times in enumerate(packing.unpack_times(blob)):
                    yield names[(seat + swapped) % 2], times

    def _row(self, values: tuple[Any, ...]) -> GameRow:
        """Check a row and convert it. SQLite keeps no checksums, so a damaged page can yield any values."""
        row = GameRow._make(values)
        is_valid = row.score in (0, 0.5, 1) and row.fault in _FAULTS and row.a != row.b
        if not (is_valid and tuple(map(type, row[: len(_TYPES)])) == _TYPES):
            raise damaged(self.database.path, "a game's result makes no sense")
        return row

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (zlib.error, struct.error, ValueError, LookupError, TypeError):
            raise damaged(self.database.path, "a stored value cannot be read") from None
