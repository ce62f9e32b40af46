"""This module reads the value of `--rules`, which is a preset or a rules file, and writes such files."""

import json
import os
import textwrap
from typing import Final

from handfoot import Rules
from handfoot.internal import PRESETS, SETTINGS, allowed_text
from handfoot_files.spelling import nearest
from handfoot_files.toml import read_toml
from handfoot_harness.errors import UsageError, as_usage_error

_MEANINGS: Final = {
    "players": "The seats at the table. Four play as two teams",
    "decks": "The decks of 54 cards that are shuffled together",
    "hand_size": "The cards in each front hand and each back hand",
    "rounds": "The rounds in a game",
    "out_bonus": "The points for going out",
    "out_clean": "The clean canastas that a team needs to go out",
    "out_dirty": "The dirty canastas that a team needs to go out",
    "thresholds": "The points needed to open in each round. Later rounds use the last number. "
    "With [], they depend on the team's total",
    "take_cards": "The most cards that a player takes from the pile. 0 means the whole pile",
    "upcard": "Whether a card from the stock starts the pile",
    "red_threes": "Whether red threes are placed on clean canastas, laid at once and replaced, "
    "or only discarded",
    "red_three_points": "What a red three earns on the table, and costs in a hand",
    "black_three_points": "What a black three costs in a hand",
    "wilds": "Whether a meld has fewer wilds than naturals, or at most half as many",
    "final_discard": "Whether a player can go out only by discarding",
    "asking": "Whether a player may ask the partner before closing a meld",
    "clean_bonus": "The points for each canasta without wilds",
    "dirty_bonus": "The points for each canasta with wilds",
}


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


def rules_toml(rules: Rules) -> str:
    """Return a rules file that gives every setting, each below its meaning and its allowed values."""
    parts = [
        "# Rules for handfoot. Play them with --rules FILE, and check them with `handfoot rules FILE`.\n"
    ]
    for key in SETTINGS:
        lines = [*textwrap.wrap(f"{_MEANINGS[key]}.", 100), f"Allowed: {allowed_text(key)}."]
        parts.append(
            "".join(f"# {line}\n" for line in lines) + f"{key} = {json.dumps(getattr(rules, key))}\n"
        )
    return "\n".join(parts)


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
