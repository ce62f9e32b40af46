"""Choose file names that every system takes, so that a run can be moved between them."""

import re
from typing import Final

_REFUSED_BY_WINDOWS: Final = re.compile(
    r"""
      ^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³])\ *(\.|$)  # a device, with any suffix
    | [\x00-\x1f<>:"|?*]
    | [.\ ]$
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_windows_name(name: str) -> bool:
    """Return whether a file on Windows can have this name."""
    return not _REFUSED_BY_WINDOWS.search(name)


def portable_name(name: str) -> str:
    """Return the name of a file that is called after a bot. No bot's name starts with an underscore."""
    return name if is_windows_name(name) else f"_{name}"
