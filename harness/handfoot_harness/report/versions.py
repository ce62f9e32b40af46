"""List the versions of a bot that a run holds, in order, and compare each with the one before."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from handfoot_harness.bots.sources.samples import sample_folders
from handfoot_harness.formatting.figures import UNKNOWN, with_interval
from handfoot_harness.ratings import Results, Standing
from handfoot_harness.ratings.gains import Gain
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import Entrant, RunSettings


@dataclass(frozen=True)
class Version:
    """Holds one version's rating, and what it gained over the version before."""

    entrant: Entrant
    standing: Standing
    previous: str | None
    gain: Gain | None
    """None for the first version, and while the two have no games that can be compared."""

    @property
    def gain_text(self) -> str:
        margin = self.gain and self.gain.margin
        return with_interval(margin.mean, margin.half_width) if margin else UNKNOWN

    @property
    def added_text(self) -> str:
        return (self.entrant.added_at or "")[: len("2000-01-01T00:00")].replace("T", " ")

    @property
    def verdict(self) -> str:
        return (self.gain.verdict or "not sure") if self.gain else ""

    def to_json(self) -> dict[str, Any]:
        margin = self.gain and self.gain.margin
        return {
            **{key: getattr(self.entrant, key) for key in ("name", "hash", "commit", "added_at")},
            **{key: getattr(self.standing, key) for key in ("elo", "elo95", "games")},
            "previous": self.previous,
            "gain": margin and margin.mean,
            "gain95": margin and margin.half_width,
            "verdict": self.gain and self.gain.verdict,
        }


def list_versions(board: Scoreboard, results: Results, with_values: Container[str]) -> tuple[Version, ...]:
    """Return the run's versions in order. `with_values` names the bots that were given values."""
    entrants = _find_versions(board.settings, with_values)
    names = [entrant.name for entrant in entrants]
    standings = {standing.name: standing for standing in results.standings}
    rows = zip(entrants, [None, *names], [None, *board.gains(names)], strict=False)
    return tuple(Version(each, standings[each.name], previous, gain) for each, previous, gain in rows)


def versions_note(results: Results) -> str:
    points = "luck-adjusted points" if results.adjusted else "points"
    return f"The gain is in {points} a game, over the version before. Verdicts are at least 95% sure."


def _find_versions(settings: RunSettings, with_values: Container[str]) -> list[Entrant]:
    """Return the bots that were added or come from Git, after the first bots that they are versions of.

    Those are the first bots with a like name, or else all of them. A plain sample is a version only by name.
    """
    samples = {name for name in sample_folders() if name not in with_values}
    first = [each for each in settings.entrants if not each.added_at]
    added = [each for each in settings.entrants if each.added_at and each.name not in samples]
    stems = {_stem(each.name) for each in added or [each for each in first if each.commit]}
    if not stems or len(settings.entrants) < 3:
        return []
    related = [each for each in first if _stem(each.name) in stems]
    related = related or [each for each in first[settings.gauntlet :] if each.name not in samples]
    versions = sorted(related, key=lambda each: not each.commit) + added  # the working tree is the newest
    return versions if len(versions) > 1 else []


def _stem(name: str) -> str:
    """Return a name without what marks a version: `ada` for `ada-2`, `ada_v3` or `ada-3f2a1c9`."""
    return re.sub(r"(-[0-9a-f]{7})?([-_.]v?\d|\d)*\Z", "", name.lower(), count=1)
