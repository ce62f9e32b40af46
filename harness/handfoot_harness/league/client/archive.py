"""Turn a BOT from the command line into one file to upload."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.machine.file_names import portable_name
from handfoot_harness.machine.scratch import scratch_folder


@dataclass(frozen=True, slots=True)
class BotArchive:
    file: Path
    name: str
    """Empty if the league is to take it from the file."""


@contextmanager
def pack_bot(written: str) -> Iterator[BotArchive]:
    """Yield the file to upload. An archive is packed again, because it too may hold private files."""
    with scratch_folder() as scratch:
        copy = copy_bot(written, scratch, for_league=True)
        file = Path(scratch, portable_name(f"{copy.name}.tar.gz"))
        with tarfile.open(file, "w:gz", compresslevel=6) as archive:
            for entry in sorted(copy.folder.iterdir()):
                archive.add(entry, entry.name)
        yield BotArchive(file, copy.name)
