"""The programs that each starter's tests need."""

import shutil

from handfoot_harness.starters.language import Language
from tests.commands import require

_PROGRAMS = {
    Language.PYTHON: (),
    Language.GO: ("go",),
    Language.NODE: ("node", "npm"),
    Language.RUST: ("cargo", "cc"),
    Language.JAVA: ("java", "javac", "mvn"),
}


def require_toolchain(language):
    for program in _PROGRAMS[language]:
        require(shutil.which(program), program)
