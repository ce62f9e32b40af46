"""Read what users save or type: text, TOML settings, tables and times.

The bot kit and the harness share this package. It is not public Python, and may change in any release.
"""


class InputError(ValueError):
    """A file or a value cannot be used. The message says why, and how to fix it."""
