"""This module reads a game from a run's folder or a file of records, and finds its position at any step."""

import os
from dataclasses import dataclass
from pathlib import Path

import handfoot
from handfoot import Action, Bot, Event, Record, RecordError, Round, View
from handfoot.internal import FORCED, events_until, position_at, seat_bot
from handfoot_bot import load
from handfoot_harness import arguments
from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.store import games
from handfoot_harness.store.record_files import game_number, read_records
from handfoot_harness.tournament.settings import RunSettings


@dataclass(frozen=True, slots=True)
class StoredGame:
    """This is a game that was read from a folder or a file, with its number there."""

    source: str
    number: int
    played: PlayedGame
    time: TimeControl | None = None

    @property
    def last_step(self) -> int:
        return sum(1 + len(each.actions) for each in self.played.record.rounds)

    def check_step(self, step: int) -> None:
        if not 0 <= step <= self.last_step:
            raise UsageError(f"Game {self.number} has steps 0 to {self.last_step}, and no step {step}.")

    def check_seat(self, seat: int) -> None:
        players = self.played.record.rules.players
        if not 0 <= seat < players:
            raise UsageError(f"Game {self.number} has seats 0 to {players - 1}, and no seat {seat}.")


def source_folder(source: str) -> Path | None:
    """Return the folder that a source names, directly or by its games.db. A file of records gives None."""
    path = Path(source).parent if Path(source).name == games.FILE_NAME else Path(source)
    return path if source != "-" and path.is_dir() else None


def read_game(source: str | os.PathLike[str], number: int | None = None) -> StoredGame:
    """Read a game and verify it. The default is the first game.

    In a file, a record without a number is numbered by its position.
    """
    source = os.fspath(source)
    folder = source_folder(source)
    try:
        game = _from_folder(folder, number) if folder else _from_file(source, number)
        handfoot.verify(game.played.record)
    except RecordError as error:
        raise HandfootError(f"The game in {source} cannot be replayed: {error}") from None
    return game


def _from_folder(folder: Path, number: int | None) -> StoredGame:
    with games.GameStore.open(folder) as store:
        [(first, last)] = store.database.rows("SELECT MIN(number), MAX(number) FROM games")
        if first is None:
            raise UsageError(f"{folder} has no finished game yet.")
        number = first if number is None else number
        if not (played := store.game(number)):
            raise _no_such_game(str(folder), number, first, last)
        settings = RunSettings.find(store)
        return StoredGame(str(folder), number, played, settings.time if settings else None)


def _from_file(file: str, number: int | None) -> StoredGame:
    seen = set()
    for place, (_, value) in enumerate(read_records(file), start=1):
        found = game_number(value, place)
        if number in (None, found):
            return StoredGame(file, found, PlayedGame(Record.from_json(value)))
        seen.add(found)
    raise _no_such_game(file, number, min(seen), max(seen))


def _no_such_game(source: str, number: int | None, first: int, last: int) -> UsageError:
    there = f"Its only game is {first}" if first == last else f"Its first is {first}, and its last {last}"
    return UsageError(f"{source} has no game {number}. {there}.")


@dataclass(frozen=True, slots=True)
class Position:
    """A position is a stored game at one step, ready to be examined or given to a bot."""

    view: View
    """What the seat sees."""
    round: Round
    """The round with every card. It is a copy, so you may play on in it."""
    events: tuple[Event, ...]
    """Every event that the seat had received in the game."""
    played: Action | None
    """What came next in the game. None at the end of a round."""

    def ask(self, bot: type[Bot] | str | os.PathLike[str]) -> Action:
        """Return what a new instance does here after `events`. `bot` is a class, or what `load` takes."""
        view = self.view
        if not view.legal:
            why = "the round is over" if view.is_over else f"it is for seat {view.to_act} to act"
            raise UsageError(f"Seat {view.seat} has no move here: {why}. Choose another step.")
        if view.legal in FORCED:
            return view.legal[0]
        player = seat_bot(bot if isinstance(bot, type) else load(bot), view.rules, view.seat, seed=0)
        for event in self.events:
            player.on_event(event)
        return Action(type(player).act_batch([player], [view])[0])


def position(
    source: str | os.PathLike[str], *, game: int | None = None, step: int = 0, seat: int | None = None
) -> Position:
    """Return the position that `handfoot replay` shows at `step`. `seat` defaults to the seat to act."""
    number = None if game is None else arguments.whole_number("game", game)
    seat = None if seat is None else arguments.whole_number("seat", seat)
    step = arguments.whole_number("step", step)
    stored = read_game(arguments.path("source", source), number)
    stored.check_step(step)
    if seat is not None:
        stored.check_seat(seat)
    record = stored.played.record
    now, played = position_at(record, step)
    view = now.view(seat)
    return Position(view, now, tuple(events_until(record, step, view.seat)), played)
