"""Define, create and open league.db, which holds all that a league knows except its games.

The server and the organiser's commands write to it at the same time, each in short transactions.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Final

from handfoot_harness.league.db.finals import announce_final
from handfoot_harness.store.database import Database, Schema, create_database, open_database
from handfoot_harness.tournament.settings import new_seed

FILE_NAME: Final = "league.db"

_SCHEMA: Final = Schema(
    application_id=0x48464C31,
    migrations=(
        """
        CREATE TABLE league (ladder_seed TEXT NOT NULL, deadline REAL);
        CREATE TABLE users (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded TEXT NOT NULL UNIQUE,
            token_hash BLOB UNIQUE,
            invited_at REAL NOT NULL
        );
        CREATE TABLE uploads (user INTEGER NOT NULL REFERENCES users, at REAL NOT NULL);
        CREATE TABLE submissions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            user INTEGER REFERENCES users,
            name TEXT NOT NULL COLLATE NOCASE,
            version INTEGER,
            hash TEXT NOT NULL,
            state TEXT NOT NULL,
            received_at REAL NOT NULL,
            UNIQUE (name, version)
        );
        CREATE INDEX submissions_by_user ON submissions (user);
        CREATE TABLE check_logs (submission INTEGER PRIMARY KEY REFERENCES submissions, text TEXT NOT NULL);
        CREATE TABLE ratings (
            submission INTEGER NOT NULL REFERENCES submissions,
            games INTEGER NOT NULL,
            elo REAL NOT NULL,
            elo95 REAL NOT NULL,
            PRIMARY KEY (submission, games)
        ) WITHOUT ROWID;
        CREATE TABLE finals (
            number INTEGER PRIMARY KEY,
            seed TEXT NOT NULL,
            announced_at REAL NOT NULL,
            state TEXT NOT NULL,
            games INTEGER NOT NULL DEFAULT 0,
            with_house INTEGER NOT NULL DEFAULT 1,
            problem TEXT NOT NULL DEFAULT ''
        )
        """,
        """
        ALTER TABLE users ADD COLUMN token_printed INTEGER NOT NULL DEFAULT 1;
        CREATE TABLE milestones (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            opponent INTEGER NOT NULL REFERENCES submissions,
            score REAL NOT NULL,
            games INTEGER NOT NULL,
            is_current INTEGER NOT NULL,
            UNIQUE (name, opponent, score, games)
        );
        CREATE TABLE attempts (
            id INTEGER PRIMARY KEY,
            milestone INTEGER NOT NULL REFERENCES milestones,
            submission INTEGER NOT NULL REFERENCES submissions,
            seed TEXT NOT NULL,
            first_deal INTEGER NOT NULL,
            state TEXT NOT NULL,
            UNIQUE (submission, milestone)
        );
        CREATE INDEX attempts_by_state ON attempts (state)
        """,
        """
        ALTER TABLE submissions ADD COLUMN evaluator INTEGER NOT NULL DEFAULT 0;
        UPDATE submissions SET evaluator = 1 WHERE version IS NOT NULL;
        ALTER TABLE attempts ADD COLUMN copy_of TEXT NOT NULL DEFAULT '';
        ALTER TABLE finals ADD COLUMN is_from_backup INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE finals ADD COLUMN earlier_hash TEXT NOT NULL DEFAULT '';
        ALTER TABLE finals ADD COLUMN reseeded_at REAL;
        ALTER TABLE finals ADD COLUMN top INTEGER;
        ALTER TABLE finals ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0
        """,
        """
        CREATE TABLE teams (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded TEXT NOT NULL UNIQUE,
            code TEXT UNIQUE
        );
        INSERT INTO teams SELECT id, name, folded, NULL FROM users;
        ALTER TABLE users ADD COLUMN team INTEGER REFERENCES teams;
        ALTER TABLE users ADD COLUMN joined_at REAL NOT NULL DEFAULT 0;
        UPDATE users SET team = id;
        CREATE TABLE former_members (
            user INTEGER NOT NULL REFERENCES users,
            team INTEGER NOT NULL REFERENCES teams,
            joined_at REAL NOT NULL,
            left_at REAL NOT NULL
        );
        ALTER TABLE submissions ADD COLUMN team INTEGER REFERENCES teams;
        UPDATE submissions SET team = user;
        DROP INDEX submissions_by_user;
        CREATE INDEX submissions_by_team ON submissions (team);
        CREATE TABLE team_uploads (team INTEGER NOT NULL REFERENCES teams, at REAL NOT NULL);
        INSERT INTO team_uploads SELECT user, at FROM uploads;
        DROP TABLE uploads;
        ALTER TABLE team_uploads RENAME TO uploads;
        CREATE TABLE sign_up_link (secret TEXT NOT NULL, uses_left INTEGER, until REAL);
        CREATE TABLE challenges (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            team INTEGER NOT NULL REFERENCES teams,
            seat TEXT NOT NULL,
            name TEXT NOT NULL,
            own INTEGER REFERENCES submissions,
            rival INTEGER NOT NULL REFERENCES submissions,
            games INTEGER NOT NULL,
            charged INTEGER NOT NULL,
            state TEXT NOT NULL,
            problem TEXT NOT NULL DEFAULT '',
            asked_at REAL NOT NULL,
            seed TEXT NOT NULL
        );
        CREATE INDEX challenges_by_team ON challenges (team, asked_at);
        CREATE INDEX challenges_by_state ON challenges (state);
        CREATE TABLE reviews (
            submission INTEGER PRIMARY KEY REFERENCES submissions,
            games_played INTEGER NOT NULL,
            json TEXT NOT NULL
        )
        """,
        """
        ALTER TABLE submissions ADD COLUMN is_remote INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE starts (series TEXT PRIMARY KEY, count INTEGER NOT NULL)
        """,
    ),
)


def create_league_database(folder: Path) -> None:
    def fill(database: Database) -> None:
        with database.transaction() as connection:
            connection.execute("INSERT INTO league VALUES (?, NULL)", [new_seed()])
            announce_final(database)

    create_database(folder / FILE_NAME, _SCHEMA, fill)


@contextmanager
def open_league_database(folder: Path, *, write: bool = True) -> Iterator[Database]:
    """Open league.db. A connection is cheap, so each task opens its own, in its own thread."""
    with closing(open_database(folder / FILE_NAME, _SCHEMA, write=write, durable=True)) as database:
        yield database
