"""Locate the sample bots, the protocol files and the manual that come with handfoot."""

from pathlib import Path
from typing import Final

_PACKAGE: Final = Path(__file__).resolve().parents[2]
_CHECKOUT: Final = _PACKAGE.parent.parent
# A wheel carries these folders inside the package; an editable install finds them in the checkout.
_DATA: Final = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _CHECKOUT

SAMPLES: Final = _DATA / "sample_bots"
MANUAL: Final = _DATA / "docs"
BOT_PROTO: Final = _DATA / "protos" / "handfoot" / "v1" / "bot.proto"
PROTO_IN_A_BOT: Final = Path("proto", "handfoot", "v1", "bot.proto")


def sample_folders() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(SAMPLES.glob("*/bot.toml"))}
