"""These groups of flags are shared by the commands that play runs. See `expand_flag_groups`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from handfoot_harness.cli import options

if TYPE_CHECKING:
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
    batch: options.Batch = 1
    adjust_luck: options.AdjustLuck = False
    anchor: options.Anchor = None
    skip_broken: options.SkipBroken = False
    sandbox: options.Sandboxed = False
    build_network: options.BuildNetwork = False

    def parse(self, **more: Any) -> "RunSettings":
        """Return the settings for these flags. `more` holds the command's own `parse_settings` keywords."""
        from handfoot_harness.tournament.settings import parse_settings

        values: dict[str, Any] = vars(self) | {"anchor": options.parse_anchor(self.anchor)}
        return parse_settings(**values, **more)


@dataclass(frozen=True, kw_only=True)
class PlayFlags:
    """These flags say how a run is played and shown this time. `resume` takes them too."""

    jobs: options.Jobs = None
    cluster: options.Cluster = None
    in_process: options.InProcess = False
    log: options.Log = False
    as_json: options.AsJson = False

    @contextmanager
    def open_run_options(self, notify: Callable[[str], None]) -> Iterator["RunOptions"]:
        """Yield the options for these flags. With `--log`, moves are printed until the block ends."""
        from handfoot_harness.referee.base_arena import ignore
        from handfoot_harness.terminal.log import open_log
        from handfoot_harness.tournament.runner import RunOptions

        stream = sys.stderr if self.as_json else sys.stdout
        with open_log(stream) if self.log else nullcontext(ignore) as listener:
            yield RunOptions(
                jobs=self.jobs,
                cluster=self.cluster,
                in_process=self.in_process,
                notify=notify,
                listener=listener,
            )
