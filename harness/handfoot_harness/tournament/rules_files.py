"""This module reads the value of `--rules`, which is a preset or a rules file."""

import json
import os

from handfoot import Rules
from handfoot.internal import PRESETS, SETTINGS
from handfoot_files.spelling import nearest
from handfoot_files.toml import read_toml
from handfoot_harness.errors import UsageError, as_usage_error


@as_usage_error()
def load_rules(written: str | os.PathLike[str]) -> Rules:
    written = os.fspath(written)
    if not os.path.isfile(written):
        if preset := PRESETS.get(written.strip().lower()):
            return preset
        if not os.path.exists(written):
            guess = nearest(written, PRESETS)
            advice = f"Did you mean {guess!r}?" if guess else f"The presets are {', '.join(PRESETS)}."
            raise UsageError(f"There is no preset or rules file called {written[:200]!r}. {advice}")
    if not (values := read_toml(written, ("preset", *SETTINGS))):
        raise UsageError(f"{written} sets nothing. Add a line such as rounds = 1, or name a preset.")
    try:
        return Rules.from_json(values)
    except ValueError as error:
        raise UsageError(f"{written}: {error}{'' if str(error).endswith('?') else '.'}") from None


def rules_name(rules: Rules) -> str:
    """Return a preset's name, or else the settings that differ from `partners` or a nearer family preset."""
    for name, preset in PRESETS.items():
        if rules == preset:
            return name
    changes = {name: _differences(rules, PRESETS[name]) for name in ("partners", "family", "family-duel")}
    base = min(changes, key=lambda name: len(changes[name]))
    return ("" if base == "partners" else f"{base} with ") + ", ".join(changes[base])


def _differences(rules: Rules, preset: Rules) -> list[str]:
    changed = {key: value for key in SETTINGS if (value := getattr(rules, key)) != getattr(preset, key)}
    return [
        f"{key} {value if isinstance(value, str) else json.dumps(value)}" for key, value in changed.items()
    ]
