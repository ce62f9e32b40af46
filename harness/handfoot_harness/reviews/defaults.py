"""This module holds a review's defaults. They are kept apart, so that `--help` stays quick."""

from typing import Final

DEFAULT_MAX_GAMES: Final = 500
