"""This module reads the value of `--rules`, which is a preset or a rules file."""

import os
from typing import Final

from handfoot import DUEL, PARTNERS, Rules
from handfoot_files.spelling import nearest
from handfoot_files.toml import read_toml
from handfoot_harness.errors import UsageError, as_usage_error

PRESETS: Final = {"partners": PARTNERS, "duel": DUEL}


@as_usage_error()
def load_rules(written: str | os.PathLike[str]) -> Rules:
    written = os.fspath(written)
    if not os.path.isfile(written):
        if preset := PRESETS.get(written.strip().lower()):
            return preset
        if not os.path.exists(written):
            guess = nearest(written, PRESETS)
            advice = f"Did you mean {guess!r}?" if guess else f"The presets are {' and '.join(PRESETS)}."
            raise UsageError(f"There is no preset or rules file called {written[:200]!r}. {advice}")
    if not (values := read_toml(written, PARTNERS.to_json())):
        raise UsageError(f"{written} sets nothing. Add a line such as rounds = 1, or name a preset.")
    try:
        return Rules.from_json(values)
    except ValueError as error:
        is_quoted = any(isinstance(value, str) for value in values.values())
        raise UsageError(f"{written}: {error}.{' Write numbers without quotes.' * is_quoted}") from None


def rules_name(rules: Rules) -> str:
    """Return a preset's name, or else the settings that differ from `partners`."""
    for name, preset in PRESETS.items():
        if rules == preset:
            return name
    usual = PARTNERS.to_json()
    return ", ".join(f"{key} {value}" for key, value in rules.to_json().items() if value != usual[key])
