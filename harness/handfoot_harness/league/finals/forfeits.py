"""Let a final go on without a retired bot that can no longer be built."""

from dataclasses import replace
from typing import Final

import trio

from handfoot import Forfeit, Game, Reason
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.executors.base import Block, Executor
from handfoot_harness.league.db.submissions import active_versions
from handfoot_harness.league.folder import League
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameSpec, PlayedGame, SeatUsage
from handfoot_harness.tournament import schedule
from handfoot_harness.tournament.folder import Run

_DETAIL: Final = "it could no longer be built or started, and the organiser retired it"


async def forfeit_retired_bots(league: League, run: Run, executor: Executor) -> None:
    """Store a forfeit for each unplayed game of a bot that is retired and cannot start.

    The bot stays in the run, since the numbers of all games depend on the list of bots.
    """
    active = {(each.name, each.hash) for each in await league.query(active_versions)}
    if not (retired := [each.name for each in run.settings.entrants if (each.name, each.hash) not in active]):
        return
    bots = {bot.name: bot for bot in await trio.to_thread.run_sync(run.bots, abandon_on_cancel=True)}
    for name in retired:
        try:
            await executor.try_start(bots[name])
        except BrokenBotError:
            log.warning("%s is retired and cannot start, so it forfeits the rest of the final.", name)
            played = {row.number for row in run.store.rows()}
            for block in schedule.blocks(run.settings, bots, played, 1):
                if bots[name] in block.bots:
                    run.add(forfeited_game(block, block.spec(*block.games[0]), name, _DETAIL))
                await trio.lowlevel.checkpoint()


def forfeited_game(block: Block, spec: GameSpec, loser: str, detail: str) -> PlayedGame:
    """Return a block's one game, lost before its first action."""
    seats = [block.bots[(seat + block.swapped) % 2] for seat in range(block.rules.players)]
    names = tuple(bot.name for bot in seats)
    game = Game(block.rules, spec.decks)
    game.forfeit(Forfeit(names.index(loser), Reason.CRASH, detail))
    record = replace(
        game.record(),
        game=spec.number,
        pairing=spec.pairing,
        deal=spec.deal,
        swapped=block.swapped,
        seats=names,
        hashes=tuple(bot.hash for bot in seats),
    )
    return PlayedGame(record, usage=(SeatUsage(),) * len(seats))
