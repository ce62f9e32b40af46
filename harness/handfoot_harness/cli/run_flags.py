"""These groups of flags are shared by the commands that play runs. See `expand_flag_groups`."""

import gc
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handfoot_harness.cli import options
from handfoot_harness.machine.commands import command_line

if TYPE_CHECKING:
    from rich.console import Console

    from handfoot_harness.tournament.runner import RunOptions
    from handfoot_harness.tournament.settings import RunSettings


@dataclass(frozen=True, kw_only=True)
class SettingsFlags:
    """These flags are stored with a new run. Each is a keyword of `parse_settings`."""

    rules: options.RulesName = "partners"
    seed: options.Seed = None
    time: options.Time = "20+0.1"
    move_time: options.MoveTime = None
    start_time: options.StartTime = 60
    batch: options.Batch = None
    adjust_luck: options.AdjustNewLuck = True
    sandbox: options.Sandboxed = False
    build_network: options.BuildNetwork = False
    trust_bots: options.TrustBots = False

    def parse(self, bots: Sequence[str], **more: Any) -> "RunSettings":
        """Return the settings for these flags. `more` holds the command's own `parse_settings` keywords."""
        from handfoot_harness.tournament.settings import parse_settings

        return parse_settings(bots, **vars(self), **more)


@dataclass(frozen=True, kw_only=True)
class EntrantFlags:
    """These flags are for runs. A tuning has no ratings and needs all its bots, so it does not take them."""

    anchor: options.Anchor = None
    skip_broken: options.SkipBroken = False

    def keywords(self) -> dict[str, Any]:
        """Return the flags as keywords of `parse_settings`."""
        return {"anchor": options.parse_anchor(self.anchor), "skip_broken": self.skip_broken}


@dataclass(frozen=True, kw_only=True)
class PlayFlags:
    """These flags say how a run is played and shown this time. `resume` takes them too."""

    jobs: options.Jobs = None
    cluster: options.Cluster = None
    in_process: options.InProcess = False
    log: options.Log = False
    as_json: options.AsJson = False

    def play(
        self,
        folder: Path,
        *,
        play_games: Callable[["RunOptions"], Awaitable[None]],
        show_progress: Callable[["Console", bool], Awaitable[None]],
        print_so_far: Callable[[], None],
        resume_flags: Sequence[str] = (),
    ) -> None:
        """Play the rest of a run or a tuning while its progress is shown. After Ctrl-C, say how to go on.

        `show_progress` is given the console, and whether it may animate. `resume_flags` are repeated in the
        advice, because they may not be stored yet.
        """
        import trio

        from handfoot_harness.machine.event_loop import run_trio
        from handfoot_harness.messages import log
        from handfoot_harness.model.games import ignore
        from handfoot_harness.terminal.console import open_console
        from handfoot_harness.terminal.log import open_log
        from handfoot_harness.tournament.runner import RunOptions

        gc.freeze()  # a search of the imported modules for garbage would pause the games
        console = open_console(stderr=True)

        async def play_and_show(run_options: RunOptions) -> None:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(show_progress, console, console.is_interactive and not self.log)
                await play_games(run_options)
                nursery.cancel_scope.cancel()

        stream = sys.stderr if self.as_json else sys.stdout
        try:
            with open_log(stream) if self.log else nullcontext(ignore) as listener:
                run_options = RunOptions(
                    jobs=self.jobs,
                    cluster=self.cluster,
                    in_process=self.in_process,
                    listener=listener,
                )
                run_trio(play_and_show, run_options)
        except KeyboardInterrupt:
            print_so_far()
            words = ["handfoot", "resume", str(folder), *resume_flags, *["--in-process"] * self.in_process]
            log.info(f"\nInterrupted. To go on: {command_line(words)}")
            raise
