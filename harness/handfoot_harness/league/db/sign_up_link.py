"""Read and write the link with which people sign themselves up. A league has at most one."""

import time
from dataclasses import astuple, dataclass, field

from handfoot_harness.store.database import Database


@dataclass(frozen=True, slots=True)
class SignUpLink:
    secret: str = field(repr=False)
    uses_left: int | None = None
    until: float | None = None

    @property
    def is_open(self) -> bool:
        return self.uses_left != 0 and (self.until is None or time.time() < self.until)


def read_link(database: Database) -> SignUpLink | None:
    row = database.row("SELECT * FROM sign_up_link")
    return SignUpLink(*row) if row else None


def store_link(database: Database, link: SignUpLink) -> None:
    """Replace the link. Call it in a transaction."""
    database.execute("DELETE FROM sign_up_link")
    database.execute("INSERT INTO sign_up_link VALUES (?, ?, ?)", *astuple(link))


def count_use(database: Database) -> None:
    database.execute("UPDATE sign_up_link SET uses_left = uses_left - 1")
