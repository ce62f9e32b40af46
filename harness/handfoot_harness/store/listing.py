"""Find stored games, a page at a time. No query counts or skips rows, so pages stay fast in a large run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Self

from handfoot_harness.ratings import FAULT_REASONS
from handfoot_harness.store.games import GameRow, GameStore

PAGE_SIZE: Final = 50
RESULTS: Final = ("won", "drawn", "lost")
FAULTS: Final = ("any", "none", *FAULT_REASONS)
_MAX_NAME_LENGTH: Final = 100


@dataclass(frozen=True, kw_only=True)
class GameFilter:
    """Says which games to list. An empty field matches every game."""

    bot: str = ""
    result: str = ""
    """One of `RESULTS`, from the bot's side. Without a bot, a game that is not drawn is both won and lost."""
    fault: str = ""
    """One of `FAULTS`, by either side."""
    before: int | None = None
    """Only games with a lower number."""

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> Self:
        """Read a filter from a URL's query. Raise `ValueError` with a message that the page can show."""
        bot, result, fault, before = (query.get(key, "").strip() for key in cls.__dataclass_fields__)
        for key, value, allowed in (("result", result, RESULTS), ("fault", fault, FAULTS)):
            if value and value not in allowed:
                raise ValueError(f"The {key} must be one of: {', '.join(allowed)}.")
        if len(bot) > _MAX_NAME_LENGTH:
            raise ValueError("No bot has so long a name.")
        return cls(bot=bot, result=result, fault=fault, before=parse_number(before) if before else None)


@dataclass(frozen=True)
class GameList:
    """Holds one page of games."""

    rows: Sequence[GameRow]
    """The highest number first."""
    has_more: bool = False


def parse_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise ValueError("The value must be a whole number of at most 18 digits.")
    return int(text)


def find_games(
    store: GameStore, wanted: GameFilter, *, names: Sequence[str] | None = None, most: int = PAGE_SIZE
) -> GameList:
    """Return a page of matching games. Give `names` if `wanted.bot` is stored under other names."""
    tests, index = ["number < ?"], ""
    values: list[object] = [2**63 - 1 if wanted.before is None else wanted.before]
    if wanted.result == "drawn":
        tests, index = [*tests, "score = 0.5"], "INDEXED BY draws"
    elif wanted.result:
        tests.append("score != 0.5")
    if wanted.fault == "none":
        tests.append("fault IS NULL")
    elif wanted.fault:
        tests, index = [*tests, "fault IS NOT NULL"], index or "INDEXED BY faults"
        if wanted.fault != "any":
            tests, values = [*tests, "fault = ?"], [*values, wanted.fault]

    def find(*more: tuple[str, object]) -> list[GameRow]:
        where = " AND ".join([*tests, *(f"{column} = ?" for column, _ in more)])
        clauses = f"{index} WHERE {where} ORDER BY number DESC LIMIT {most + 1}"
        return list(store.select(clauses, *values, *(value for _, value in more)))

    rows: set[GameRow] = set() if wanted.bot else set(find())
    for name in [wanted.bot] if names is None and wanted.bot else names or ():
        for side, win in (("a", 1), ("b", 0)):
            score = {"won": win, "lost": 1 - win}.get(wanted.result)
            rows.update(find((side, name)) if score is None else find((side, name), ("score", score)))
    return GameList(sorted(rows, key=lambda row: -row.number)[:most], len(rows) > most)
