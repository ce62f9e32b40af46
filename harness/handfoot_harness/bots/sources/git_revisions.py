"""Read a bot's files as they are in a Git revision, for a BOT that is written as PATH@REVISION.

Only Git's stored objects are read. So the working tree and the index stay as they are, and no hook or filter
that the repository names is run.
"""

import io
import os
import posixpath
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Final, NamedTuple

from handfoot_bot.internal import MANIFEST_FILE
from handfoot_harness.bots.sources.archives import ArchiveLimits, Entry, write_entries
from handfoot_harness.bots.sources.git import git_line, run_git, start_git
from handfoot_harness.errors import UsageError

SHORT_COMMIT: Final = 7
_SUBMODULE: Final = 0o160000
_LFS_POINTER: Final = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n")


@dataclass(frozen=True, slots=True)
class Revision:
    """Identifies a file or folder in one commit."""

    repository: Path
    path: str
    """Inside the repository. It is "." for the whole of it."""
    commit: str
    label: str
    """The tag that it was asked for by, or else the start of the commit."""


class _Object(NamedTuple):
    """Describes a file, link or submodule in a commit."""

    repository: Path
    mode: int
    id: str


def split_revision(source: str) -> tuple[str, str | None]:
    """Split PATH@REVISION into its parts. Both may contain an @, so a path that exists is never split."""
    ends = [found.start() for found in re.finditer(r"[/@]|\Z", source)]
    known = max((end for end in ends if os.path.exists(os.path.expanduser(source[:end]))), default=1)
    at = source.find("@", known)
    return (source, None) if at < 0 else (source[:at], source[at + 1 :])


def find_revision(written_path: str, wanted: str) -> Revision:
    """Find the commit that `wanted` names, in the repository that holds the path. The path may be deleted."""
    path = _real_path(Path(os.path.expanduser(written_path)))
    if path.name.lower() == MANIFEST_FILE:
        path = path.parent
    folder = next(each for each in (path, *path.parents) if os.path.isdir(each) and not each.is_symlink())
    cannot = f"There is no file or folder called {f'{written_path}@{wanted}'[:200]!r}, and"
    try:
        repository = Path(git_line(folder, "rev-parse", "--show-toplevel"))
    except FileNotFoundError:
        raise UsageError(f"{cannot} reading it as PATH@REVISION needs Git. Install git.") from None
    except UsageError as error:
        raise UsageError(f"{cannot} it cannot be read as PATH@REVISION. {error}") from None
    parse = partial(git_line, repository, "rev-parse", "--verify", "--quiet")
    try:
        commit = parse(parse("--end-of-options", wanted) + "^{commit}")
    except UsageError:
        commit = ""
    if not commit.isalnum():
        is_shallow = git_line(repository, "rev-parse", "--is-shallow-repository") == "true"
        advice = "This clone is shallow: run `git fetch --unshallow`." if is_shallow else "See `git log`."
        raise UsageError(f"The repository in {repository} has no revision {wanted[:200]!r}. {advice}")
    reference = parse("--symbolic-full-name", "--end-of-options", wanted)
    label = reference.removeprefix("refs/tags/") if reference.startswith("refs/tags/") else None
    inside = Path(os.path.relpath(path, repository)).as_posix()
    revision = Revision(repository, inside, commit, label or commit[:SHORT_COMMIT])
    if not run_git(repository, "--literal-pathspecs", "ls-tree", commit, "--", inside):
        raise UsageError(
            f"{written_path} is not in the revision {wanted[:200]!r} ({commit[:SHORT_COMMIT]}). "
            "Commit it, or write the path that it had then."
        )
    return revision


def _real_path(path: Path) -> Path:
    """Follow the links in a path, but not a last one that Git tracks, which may have led elsewhere before."""
    with suppress(UsageError, OSError):
        if path.is_symlink() and run_git(path.parent, "--literal-pathspecs", "ls-files", "--", path.name):
            return path.parent.resolve() / path.name
    return Path(os.path.realpath(path))


def write_revision(revision: Revision, target: Path, limits: ArchiveLimits) -> Path:
    """Write the revision's file or folder below `target`, with what its links lead to. Return its path."""
    top = target / (revision.repository.name or "bot")  # a bot may be named after its folder
    top.mkdir(parents=True)
    with ExitStack() as stack:
        write_entries(_entries(revision, _BlobReader(stack)), top, limits)
    return top / revision.path


def _entries(revision: Revision, blobs: "_BlobReader") -> Iterator[Entry]:
    left, wanted = _list_objects(revision.repository, revision.commit), [revision.path]
    while wanted:
        path = wanted.pop()
        for name in [name for name in left if _is_inside(name, path) or _is_inside(path, name)]:
            found = left.pop(name)
            if found.mode == _SUBMODULE:
                left |= _list_submodule(revision.repository, name, found.id)
                wanted.append(name if _is_inside(name, path) else path)
            elif stat.S_ISLNK(found.mode):
                link = os.fsdecode(blobs.read(found))
                leads_to = posixpath.normpath(posixpath.join(posixpath.dirname(name), link))
                if posixpath.isabs(leads_to) or _is_inside(leads_to, ".."):
                    link = str(revision.repository / leads_to)
                else:
                    wanted.append(leads_to)
                yield Entry(name, found.mode, 0, io.BytesIO, link)
            elif pointer := _LFS_POINTER.fullmatch(content := blobs.read(found)):
                stored = _lfs_file(found.repository, name, pointer[1].decode())
                yield Entry(name, found.mode, stored.stat().st_size, partial(io.FileIO, stored))
            else:
                yield Entry(name, found.mode, len(content), partial(io.BytesIO, content))


def _is_inside(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def _list_objects(repository: Path, commit: str, prefix: str = "") -> dict[str, _Object]:
    objects = {}
    for line in os.fsdecode(run_git(repository, "ls-tree", "-r", "-z", "--full-tree", commit)).split("\0")[
        :-1
    ]:
        details, _, name = line.partition("\t")
        mode, _, id = details.split()
        objects[prefix + name] = _Object(repository, int(mode, 8), id)
    return objects


def _list_submodule(repository: Path, name: str, commit: str) -> dict[str, _Object]:
    try:
        return _list_objects(repository / name, commit, f"{name}/")
    except (UsageError, OSError):
        raise UsageError(
            f"the submodule {name[:100]!r} lacks the commit {commit[:SHORT_COMMIT]}. "
            "Fetch it, as with `git submodule update --init`."
        ) from None


def _lfs_file(repository: Path, name: str, digest: str) -> Path:
    """Return the file in which Git LFS keeps the content that a pointer stands for."""
    git_folder = repository / git_line(repository, "rev-parse", "--git-common-dir")
    stored = git_folder / "lfs" / "objects" / digest[:2] / digest[2:4] / digest
    if not stored.is_file():
        raise UsageError(f"{name[:100]!r} is in Git LFS, and is not here. Run `git lfs fetch --all`.")
    return stored


class _BlobReader:
    """Reads the contents of files through one Git process for each repository. They end with `stack`."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._pipes: dict[Path, tuple[IO[bytes], IO[bytes]]] = {}

    def read(self, blob: _Object) -> bytes:
        if blob.repository not in self._pipes:
            process = self._stack.enter_context(start_git(blob.repository, "cat-file", "--batch"))
            assert process.stdin
            assert process.stdout
            self._pipes[blob.repository] = process.stdin, process.stdout
        requests, answers = self._pipes[blob.repository]
        requests.write(f"{blob.id}\n".encode())
        requests.flush()
        match answers.readline().split():
            case [_, b"blob", size] if (content := answers.read(int(size))) is not None and answers.read(1):
                return content
        raise UsageError("the repository lacks some of its files, as a partial clone does. Clone all of it.")
