"""This module chooses the games to review, from a run, a league or a file of records."""

import difflib
import re
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Generic, TypeVar

from handfoot import Record, verify
from handfoot_harness.errors import UsageError
from handfoot_harness.frames.stored_games import read_game, source_folder
from handfoot_harness.frames.words import one_line
from handfoot_harness.machine.commands import command_line
from handfoot_harness.printing import printable
from handfoot_harness.store.broken_games import blaming_game
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.record_files import game_number, read_records
from handfoot_harness.tournament.settings import RunSettings

_MAX_NAME_LENGTH: Final = 90
_MAX_NAMES_LISTED: Final = 12
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class ChosenGame:
    """A game to review. Its record has a game number, and a printable name for each seat."""

    record: Record
    bots: frozenset[str]
    """The bots to review in this game."""
    can_be_opened: bool = True
    """False if an earlier record of the file has the same number, so that `replay` would open that one."""

    @property
    def number(self) -> int:
        return self.record.game or 0

    @property
    def names(self) -> tuple[str, ...]:
        return self.record.seats or ()


@dataclass(frozen=True, slots=True)
class Selection:
    """The games to review, and how many others were left out."""

    source: str
    games: tuple[ChosenGame, ...]
    run_seed: str = ""
    forfeited: int = 0
    """Forfeited games are left out, because their missing moves would lower the loss a game."""
    older: int = 0
    """The number of games beyond the limit for each bot."""

    def command(self, name: str, *flags: object) -> str:
        """Return a `handfoot` command on the same source, ready to be pasted into a shell."""
        source = "FILE" if self.source == "-" else self.source
        source = f"./{source}" if source.startswith("-") else source
        return printable(command_line(["handfoot", name, source, *map(str, flags)]))


def select_games(source: str, bot: str | None, game: int | None, max_games: int) -> Selection:
    """Choose one game, or else each bot's latest games. A source with a single game gives that game."""
    if max_games < 1:
        raise UsageError(f"--max-games needs 1 or more; got {max_games}.")
    folder = source_folder(source)
    if game is None:
        selection = _from_folder(folder, bot, max_games) if folder else _from_file(source, bot, max_games)
        for chosen in selection.games:
            with blaming_game(f"Game {chosen.number} of {source} cannot be reviewed"):
                verify(chosen.record)
    else:
        record = _named(read_game(source, game).played.record, game)
        names = record.seats or ()
        bots = [_find_bot(bot, names, f"Game {game}")] if bot else names
        selection = Selection(source, (ChosenGame(record, frozenset(bots)),))
    return replace(selection, source=source, run_seed=_run_seed(folder) if folder else "")


def _run_seed(folder: Path) -> str:
    with GameStore.open(folder) as store:
        settings = RunSettings.find(store)
    return settings.seed if settings else ""


def _from_folder(folder: Path, bot: str | None, max_games: int) -> Selection:
    latest = _LatestGames[int](max_games, bot)
    with GameStore.open(folder) as store:
        settings = RunSettings.find(store)
        for row in store.select("ORDER BY number"):
            # Records are slow to read, and only in `play` can partners differ from the row's two bots.
            played = store.game(row.number) if settings and settings.one_game else None
            names = (played and played.record.seats) or (row.a, row.b)
            latest.add(row.number, map(_clean, names), is_forfeited=bool(row.fault))
        games = [
            ChosenGame(_named(played.record, number), bots)
            for number, bots in latest.chosen(str(folder))
            if (played := store.game(number))
        ]
    return latest.selection(games)


def _from_file(file: str, bot: str | None, max_games: int) -> Selection:
    latest = _LatestGames[tuple[Record, bool]](max_games, bot)
    numbers = set()
    for place, (line, value) in enumerate(read_records(file), start=1):
        number = game_number(value, place)
        with blaming_game(f"Game {number} (line {line}) of {file} cannot be reviewed"):
            record = _named(Record.from_json(value), number)
        latest.add((record, number not in numbers), record.seats or (), is_forfeited=bool(record.forfeit))
        numbers.add(number)
    games = [ChosenGame(record, bots, is_first) for (record, is_first), bots in latest.chosen(file)]
    return latest.selection(games)


class _LatestGames(Generic[_T]):
    """This keeps each bot's latest games from a stream of games, in bounded memory."""

    def __init__(self, max_games: int, bot: str | None) -> None:
        self._bot, self._max_games = bot, min(max_games, sys.maxsize)
        self._kept: dict[str, deque[tuple[int, _T]]] = {}
        self._first: _T | None = None
        self._counts = Counter[tuple[frozenset[str], bool]]()
        self._seen = 0

    def add(self, game: _T, names: Iterable[str], *, is_forfeited: bool) -> None:
        bots = frozenset(names)
        self._seen += 1
        self._counts[bots, is_forfeited] += 1
        self._first = game if self._first is None else self._first
        for name in bots:
            kept = self._kept.setdefault(name, deque(maxlen=self._max_games))
            if not is_forfeited:
                kept.append((self._seen, game))

    def chosen(self, source: str) -> Iterator[tuple[_T, frozenset[str]]]:
        """Yield the games that were kept, in their order, each with the bots for which it was kept."""
        if self._first is None:
            raise UsageError(f"{source} has no finished game yet.")
        if self._bot:
            self._bot = _find_bot(self._bot, self._kept, source)
        wanted = [self._bot] if self._bot else list(self._kept)
        if self._seen == 1:
            yield self._first, frozenset(wanted)
            return
        games, bots = {}, defaultdict(set)
        for name in wanted:
            for place, game in self._kept[name]:
                games[place] = game
                bots[place].add(name)
        if not games:
            whose = f" of {self._bot}" if self._bot else ""
            raise UsageError(f"Every game{whose} in {source} was forfeited. Review one with --game N.")
        for place in sorted(games):
            yield games[place], frozenset(bots[place])

    def selection(self, games: Sequence[ChosenGame]) -> Selection:
        counts = Counter[bool]()
        for (bots, is_forfeited), count in self._counts.items():
            counts[is_forfeited] += count * (self._seen > 1 and (not self._bot or self._bot in bots))
        return Selection("", tuple(games), forfeited=counts[True], older=max(counts[False] - len(games), 0))


def _clean(name: str) -> str:
    return one_line(name, _MAX_NAME_LENGTH) or "player"


def _named(record: Record, number: int) -> Record:
    names = record.seats or [f"team {seat % 2}" for seat in range(record.rules.players)]
    return replace(record, game=number, seats=tuple(map(_clean, names)))


def _find_bot(wanted: str, names: Collection[str], where: str) -> str:
    """Return the name that a user means. Letter case matters only if it has to.

    A league's records name each version of a bot, as in `ada@3`. There, `ada` means its latest version.
    """
    matches = {name for name in names if name.casefold() == wanted.casefold()}
    if wanted in names or len(matches) == 1:
        return wanted if wanted in names else matches.pop()
    pattern = re.compile(rf"{re.escape(wanted)}@(\d+)", re.IGNORECASE)
    if versions := {int(found[1]): name for name in names if (found := pattern.fullmatch(name))}:
        return versions[max(versions)]
    closest = difflib.get_close_matches(wanted[:_MAX_NAME_LENGTH], set(names), _MAX_NAMES_LISTED, cutoff=0)
    more = ", and more" if len(set(names)) > len(closest) else ""
    raise UsageError(printable(f"{where} has no bot named {wanted!r}. It has {', '.join(closest)}{more}."))
