"""Play a final. It is an ordinary run, in a folder inside the league's."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.executors.base import Executor
from handfoot_harness.league.accounts.member_tables import write_member_results
from handfoot_harness.league.db.finals import FinalTournament, cancel_final, finish_final, set_problem
from handfoot_harness.league.db.submissions import Submission, active_versions
from handfoot_harness.league.finals.calling import final_entrants, has_begun
from handfoot_harness.league.finals.forfeits import forfeit_retired_bots
from handfoot_harness.league.folder import BUSY_SECONDS, MEMBER_RESULTS, REPORT, League
from handfoot_harness.league.ladder.standings import LadderSnapshot
from handfoot_harness.league.remote.bots import RemoteBots
from handfoot_harness.league.remote.finals import RemoteFinal, WithoutRemoteBots
from handfoot_harness.live.hub import Hub
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.messages import log
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.model.games import GameEnded, GameStarted, Moved, TableEvent
from handfoot_harness.report.html_page import report_page
from handfoot_harness.store import games
from handfoot_harness.store.database import Database
from handfoot_harness.tournament.folder import create_run_of, open_run
from handfoot_harness.tournament.runner import RunOptions, play_run_in
from handfoot_harness.tournament.settings import Entrant, RunSettings

_TOO_FEW_BOTS: Final = "Fewer than two bots have passed their checks, so there is nothing to play."


async def play_final(
    league: League,
    final: FinalTournament,
    anchor: str,
    ladder: LadderSnapshot,
    executor: Executor,
    hub: Hub,
    sandbox: SandboxLimits | None,
    remote: RemoteBots,
) -> None:
    """Play a final from wherever it had got to.

    A bot that cannot be built, or cannot start before the first game, raises `BrokenBotError` unless it has
    been retired. A final whose bots cannot be chosen is cancelled.
    """
    folder, base = league.final_folder(final.number), int(GameId(0, final.number))
    in_play: set[int] = set()
    game_ended = trio.Event()

    async def clear_problem() -> None:
        await game_ended.wait()
        await league.query(set_problem, final, "")

    def on_event(event: TableEvent) -> None:
        if isinstance(event, Moved):
            event = Moved(base + event.game, event.seat, event.actions, event.note, event.clock)
        elif isinstance(event, GameStarted):
            event = replace(event, spec=replace(event.spec, number=base + event.spec.number))
            in_play.add(event.spec.number)
        else:
            number = base + (event.played.record.game or 0)
            event = GameEnded(replace(event.played, record=replace(event.played.record, game=number)))
            in_play.discard(number)
            game_ended.set()
        if not final.is_held:
            hub.on_event(event)

    if problem := await trio.to_thread.run_sync(_prepare, league, final, anchor, ladder, sandbox):
        log.warning("Final %d is cancelled. %s", final.number, problem)
        await league.query(cancel_final, final, problem)
        return
    try:
        with open_run(folder) as run:
            log.info("Final %d: %d bots, %d games.", final.number, len(run.settings.names), run.board.total)
            run.store.save_settings({games.FINAL_KEY: final.number})
            run.store.database.set_busy_timeout(BUSY_SECONDS)
            remote_versions = await league.query(_remote_entrants, league, final)
            executor = WithoutRemoteBots(executor, frozenset(remote_versions))
            if run.board.games:
                await forfeit_retired_bots(league, run, executor)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(clear_problem)
                async with trio.open_nursery() as tables:
                    if remote_versions:
                        tables.start_soon(
                            RemoteFinal(league, remote, run, remote_versions, on_event).play, final.number
                        )
                    await play_run_in(executor, run, RunOptions(listener=on_event))
                nursery.cancel_scope.cancel()
            title = f"{league.settings.name}: final {final.number}"
            page = await trio.to_thread.run_sync(
                lambda: report_page(folder, title=title), abandon_on_cancel=True
            )
            (folder / REPORT).write_text(page, encoding="utf-8")
            await league.query(write_member_results, folder / MEMBER_RESULTS, run.board)
    except* BrokenBotError as errors:
        if has_begun(league, final):
            then = "it then forfeits its remaining games in the final"
        else:
            then = "the final then begins without it"
            shutil.rmtree(folder, ignore_errors=True)
        raise BrokenBotError(
            f"{next(leaves(errors))}\n"
            f"Fix what the bot needs, or remove it with `handfoot league retire`: {then}."
        ) from None
    else:
        await league.query(finish_final, final)
        seed = "It is held until `league reveal`." if final.is_held else f"Its seed was {final.secret_seed}."
        log.info("Final %d is over. %s", final.number, seed)
    finally:
        for number in in_play:
            hub.forget(number)


def _remote_entrants(database: Database, league: League, final: FinalTournament) -> dict[str, Submission]:
    with games.GameStore.open(league.final_folder(final.number)) as store:
        return {name: each for name, each in final_entrants(database, final, store).items() if each.is_remote}


def _prepare(
    league: League, final: FinalTournament, anchor: str, ladder: LadderSnapshot, sandbox: SandboxLimits | None
) -> str:
    """Create the final's run from the active versions, unless it has begun. Return any problem."""
    if has_begun(league, final):
        return ""
    folder = league.final_folder(final.number)
    shutil.rmtree(folder, ignore_errors=True)
    with league.database() as database:
        active = [each for each in active_versions(database) if each.team is not None or final.with_house]
    if len(active) < 2:
        return _TOO_FEW_BOTS
    if final.top and final.top < len(active):
        rated = [label for label, each in ladder.versions.items() if each.standing.elo is not None]
        if unrated := [each.name for each in active if each.label not in rated]:
            return (
                f"The ladder's best cannot be chosen, because it has no rating yet for {', '.join(unrated)}. "
                "Submissions stay frozen. Let the served league play for a while, and call the final again."
            )
        best = sorted(active, key=lambda each: rated.index(each.label))[: final.top]
        active = [each for each in active if each in best]

    def enter(copies: Path) -> list[Entrant]:
        for hash in {each.hash for each in active}:
            shutil.copytree(league.bots / hash, copies / hash, symlinks=True)
        return [
            Entrant(each.name, each.hash, place, evaluator=league.copy_of(each).evaluator)
            for place, each in enumerate(active)
        ]

    settings = RunSettings(
        rules=league.settings.rules,
        seed=final.secret_seed,
        games=final.games,
        time=league.settings.time,
        start_seconds=league.settings.start_time,
        sandbox=sandbox,  # for `handfoot resume`
    )
    if any(each.name == anchor for each in active):
        settings = replace(settings, anchor=(anchor, league.settings.anchor_elo))
    with create_run_of(enter, settings, folder):
        return ""
