"""Add bots to a stored run, for `resume --add`."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.bot_argument import copy_bots
from handfoot_harness.bots.sources.copies import keep
from handfoot_harness.bots.sources.names import unique_names
from handfoot_harness.errors import UsageError
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.messages import log
from handfoot_harness.tournament.bot_params import check_run_params
from handfoot_harness.tournament.folder import BOTS, Run
from handfoot_harness.tournament.settings import MAX_BOTS, Entrant, RunSettings
from handfoot_harness.tournament.trust import sandbox_for


@contextmanager
def extend_run(
    run: Run,
    *,
    add: Sequence[str] = (),
    games: int | None = None,
    adjust_luck: bool = False,
    sandbox: bool | SandboxLimits = False,
    build_network: bool = False,
    trust_bots: bool = False,
) -> Iterator[RunSettings]:
    """Yield the settings that `resume` asks for, with the bots in `add` copied into the run's folder.

    The copies are removed again unless the block stores the settings, as `play_run` does.
    """
    settings = run.amended(games=games, adjust_luck=adjust_luck)
    if games not in (None, settings.games):
        log.info(f"The total is {settings.games} games, as that many were begun.")
    if not add:
        if sandbox or build_network or trust_bots:
            raise UsageError(
                "--sandbox, --build-network and --trust-bots need --add. A run keeps its sandbox."
            )
        yield settings
        return
    if run.store.belongs_to_league:
        raise UsageError(f"{run.folder} is a league's final, so no bot can be added to it.")
    settings = replace(settings, sandbox=_sandbox(settings, add, sandbox, build_network, trust_bots))
    copies = run.folder / BOTS
    before = set(copies.iterdir())
    try:
        entrants = _enter(add, settings, run.folder, run.deals_begun())
        if entrants != settings.entrants:
            settings = replace(_without_stopping_rule(settings, run, games), entrants=entrants)
        elif not sandbox:  # no bot is new, so none is a reason for one
            settings = replace(settings, sandbox=run.settings.sandbox)
        yield settings
    finally:
        stored = {copies / entrant.hash for entrant in RunSettings.read(run.store).entrants}
        for unused in set(copies.iterdir()) - before - stored:
            shutil.rmtree(unused, ignore_errors=True)


def _sandbox(
    settings: RunSettings,
    bots: Sequence[str],
    sandbox: bool | SandboxLimits,
    build_network: bool,
    trust_bots: bool,
) -> SandboxLimits | None:
    """Return the run's sandbox from now on. A run can gain one, but never loses it."""
    if not settings.sandbox:
        return sandbox_for(bots, sandbox=sandbox, build_network=build_network, trust_bots=trust_bots)
    if trust_bots:
        raise UsageError("This run uses the sandbox, so bots that are added do too. Remove --trust-bots.")
    return replace(settings.sandbox, build_network=True) if build_network else settings.sandbox


def _enter(bots: Sequence[str], settings: RunSettings, folder: Path, deals_begun: int) -> tuple[Entrant, ...]:
    """Return the run's entrants, followed by those of `bots` whose files or values are new to it."""
    entrants, now = list(settings.entrants), datetime.now(UTC).isoformat(timespec="seconds")
    for bot in bots:
        # Checking its values can replace a copy, so that happens apart from the copies of the run.
        with scratch_folder(folder / BOTS) as scratch:
            checked = check_run_params(
                copy_bots([bot], scratch), replace(settings, skip_broken=False), folder
            )
            (copy,) = checked.values()
            if same := next((entrant for entrant in entrants if entrant.hash == copy.hash), None):
                log.info(f"{bot} is in the run already, as {same.name}.")
                continue
            if len(entrants) >= MAX_BOTS:
                raise UsageError(f"A run has at most {MAX_BOTS:,} bots. Start a new one.")
            keep(copy.folder, folder / BOTS)
        name = unique_names([*(entrant.name for entrant in entrants), copy.name])[-1]
        log.info(f"Adding {bot} as {name}.")
        entrant = Entrant.of(copy, entrants[-1].position + 1)
        entrants.append(replace(entrant, name=name, added_at=now, deals_before=deals_begun))
    return tuple(entrants)


def _without_stopping_rule(settings: RunSettings, run: Run, games: int | None) -> RunSettings:
    """Replace a stopping rule, which is about two bots, by a number of games. No stored game is lost."""
    if not settings.stopping:
        return settings
    begun = 2 * run.deals_begun()
    if games is None and run.board.deciding_deal is not None:
        games = begun
    games = max(games or settings.games or RunSettings().games or 0, begun)
    log.info(f"A stopping rule is for two bots. Each pairing now plays {games:,} games; --games sets more.")
    return replace(settings, stopping=None, games=games)
