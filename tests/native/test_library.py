"""The binding matches the header, and a library that does not match it is refused."""

import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import handfoot
from handfoot import ACTIONS, FAMILY, PARTNERS, Card
from handfoot.internal import SETTINGS
from handfoot.native import _structs
from handfoot.native._arguments import rules_struct
from handfoot.native._library import LIBRARY, SOURCES, declare
from tests.commands import require

STRUCTS = {
    "hf" + re.sub("([A-Z])", r"_\1", name.removesuffix("Struct")).lower(): struct
    for name, struct in vars(_structs).items()
    if name.endswith("Struct")
}


def test_every_struct_and_constant_of_the_binding_is_as_the_header_has_it():
    require(shutil.which("cc"), "a C compiler")
    claims = [f"HF_{name} == {value}" for name, value in vars(_structs).items() if type(value) is int]
    for name, struct in STRUCTS.items():
        claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, kind in struct._fields_:
            claims.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            claims.append(f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}")
    assert len(claims) > 100
    program = '#include <stddef.h>\n#include "handfoot.h"\n'
    program += "".join(f'_Static_assert({claim}, "");\n' for claim in claims)
    subprocess.run(
        ["cc", "-fsyntax-only", "-I", SOURCES, "-x", "c", "-"], input=program, text=True, check=True
    )


def test_the_core_has_every_setting_and_the_same_presets():
    assert {field[0] for field in _structs.RulesStruct._fields_} == {*SETTINGS, "threshold_count"}
    for name, rules in [("hf_partners", PARTNERS), ("hf_family", FAMILY)]:
        assert bytes(declare(name, _structs.RulesStruct)()) == bytes(rules_struct(rules))


def test_cards_and_actions_have_the_numbers_that_python_gives_them():
    text = declare("hf_action_text", ctypes.c_char_p, ctypes.c_int)
    assert [text(number).decode() for number in range(-1, 98)] == ["", *ACTIONS, ""]
    card = declare("hf_card_from_char", ctypes.c_int, ctypes.c_char)
    points = declare("hf_card_points", ctypes.c_int, ctypes.c_int)
    assert [(card(each.encode()), points(each.number)) for each in Card] == [
        (c.number, c.points) for c in Card
    ]
    assert (card(b"\0"), card(b"3"), points(15)) == (-1, -1, 0)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda core: (core / LIBRARY.name).unlink(), "cannot be loaded"),
        (lambda core: (core / "src" / "handfoot.h").write_text("/* newer */"), "built from older sources"),
    ],
)
def test_a_missing_or_stale_library_says_how_to_build_it(tmp_path, damage, words):
    shutil.copytree(Path(handfoot.__file__).parent, tmp_path / "handfoot")
    damage(tmp_path / "handfoot" / "native")
    done = subprocess.run(
        [sys.executable, "-c", "import handfoot.native"], cwd=tmp_path, capture_output=True, text=True
    )
    assert words in done.stderr and "make native" in done.stderr
