"""Compare the words that users type with those that handfoot knows."""

import difflib
from collections.abc import Iterable


def normalize_key(key: str) -> str:
    """Return a key in the form in which it is compared. `Hand-Size` counts as `hand_size`."""
    return "_".join(key.casefold().replace("-", " ").split())


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is most likely a misspelling of, if any is close."""
    by_key = {normalize_key(choice): choice for choice in choices}
    matches = difflib.get_close_matches(normalize_key(word[:200]), by_key, n=1)
    return by_key[matches[0]] if matches else None
