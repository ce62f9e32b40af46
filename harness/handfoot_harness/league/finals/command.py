"""Call a final and wait for its end, whether this process or the league's server plays it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Final

import trio
from rich.console import Console
from rich.text import Text

from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.league.db.finals import FinalTournament, Stage, all_finals
from handfoot_harness.league.db.submissions import active_versions, count_waiting
from handfoot_harness.league.finals.calling import call_final, deciding_final
from handfoot_harness.league.folder import League
from handfoot_harness.league.organiser_log import log_to_file
from handfoot_harness.league.running import PlayOptions, run_league
from handfoot_harness.machine.locks import is_held
from handfoot_harness.printing import printable
from handfoot_harness.store import games
from handfoot_harness.store.games import GameStore
from handfoot_harness.terminal.progress import show_progress
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import RunSettings

_POLL_SECONDS: Final = 0.25


@dataclass(frozen=True, kw_only=True)
class FinalOptions:
    games: int
    with_house: bool
    top: int | None
    hold: bool
    again: bool
    """Call another, even if nothing can have changed since the last."""


async def run_final(
    league: League, wanted: FinalOptions, play: PlayOptions, console: Console
) -> FinalTournament:
    """Call a final, show its progress, and return it when it is over."""
    if not wanted.again and (over := await league.query(deciding_final)):
        console.print(f"Final {over.number} is over. To play another, add --again.")
        return over
    if is_held(league.lock):
        number = await _call(league, wanted, console)
        console.print("The league's server plays it, and continues if you stop this command.")
        await _follow(league, number, console, show_problems=True)
    elif any(each.is_remote for each in await league.query(active_versions)):
        raise UsageError("Remote bots can play only in a league that is being served. Start `league serve`.")
    else:
        log_to_file(league)
        async with run_league(league, play) as running, trio.open_nursery() as nursery:
            number = await _call(league, wanted, console)
            nursery.start_soon(_follow, league, number, console)
            await running.play_called_final()
    final = (await league.query(all_finals))[number - 1]
    if final.stage is not Stage.FINISHED:
        raise HandfootError(f"Final {number} could not be played. {final.problem}")
    return final


async def _call(league: League, wanted: FinalOptions, console: Console) -> int:
    final = await league.query(
        lambda database: call_final(
            database, wanted.games, with_house=wanted.with_house, top=wanted.top, hold=wanted.hold
        )
    )
    console.print(f"Final {final.number} is called, with {final.games:,} games for each pairing.")
    console.print(f"Submissions are frozen. The seed's SHA-256 hash is {final.seed_hash}", soft_wrap=True)
    if waiting := await league.query(count_waiting):
        console.print(f"Submissions that are checked first: {waiting:,}.")
    return final.number


async def _follow(league: League, number: int, console: Console, *, show_problems: bool = False) -> None:
    """Show a final's progress until it is finished or cancelled."""
    shown_problem = ""
    folder = league.final_folder(number)
    board: Scoreboard | None = None

    def latest() -> Scoreboard:
        nonlocal board
        with suppress(UsageError), GameStore.open(folder) as store:  # a final that is cancelled has none
            if board is None or board.settings != RunSettings.read(store):
                board = Scoreboard.read(store)
            for row in store.rows(board.last_id):
                board.add(row)
        return board or Scoreboard(RunSettings())

    async def show() -> None:
        while not (folder / games.FILE_NAME).exists():
            await trio.sleep(_POLL_SECONDS)
        await show_progress(console, latest, animate=console.is_interactive)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(show)
        while True:
            is_served = is_held(league.lock)
            final = (await league.query(all_finals))[number - 1]
            if final.stage is not Stage.CALLED:
                break
            if show_problems and final.problem not in ("", shown_problem):
                shown_problem = final.problem
                message = f"Final {number} is held up, and the server keeps trying. {final.problem}"
                console.print(Text(printable(message)), soft_wrap=True)
            if not is_served:
                raise HandfootError(
                    "The league's server has stopped. The final continues when it starts again, "
                    "or when you run this command again."
                )
            await trio.sleep(_POLL_SECONDS)
        nursery.cancel_scope.cancel()
