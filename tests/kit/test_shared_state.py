"""The kit notices any change to what a bot's games share, and nothing else."""

import os
import sys
from types import ModuleType

import pytest

from handfoot_bot._shared_state import SharedState

CHANGES = {
    "seen = 0": "seen = 1",
    "seen = {'K': [1, 2]}": "seen['K'][0] = 3",
    "seen = {'K': True}": "seen['Q'] = seen.pop('K')",
    "seen = set()": "seen.add(1)",
    "class seen: cards = []": "seen.cards.append(1)",
    "class seen: turn = 0": "seen.turn = 1",
    "import types; seen = types.SimpleNamespace(turn=0)": "seen.turn = 1",
    "def seen(cards=[]): cards.append(1)": "seen()",
    "seen = (lambda cards: lambda: cards.append(1))([])": "seen()",
    "import collections; seen = collections.deque()": "seen.append(1)",
    "import itertools; seen = itertools.count()": "next(seen)",
    "seen = bytearray(4)": "seen[0] = 1",
    "import numpy; seen = numpy.zeros((4, 4))[:, 1]": "seen[0] = 1",
    "import numpy; seen = numpy.random.default_rng(1)": "seen.random()",
    "import random; seen = random.Random(1)": "seen.random()",
    "pass": "seen = 1",
}
HARMLESS = {
    "import functools; seen = functools.cache(lambda n: n * n)": "seen(3)",
    "import logging; seen = logging.getLogger('a bot')": "seen.debug('a move')",
    "import re; seen = re.compile('K+')": "seen.match('KK')",
    "from handfoot import Action, View; seen = View(hand='KKK29')": "Action('draw'), seen.legal",
    "import enum\nclass Mood(enum.Enum): BOLD = 1": "Mood(1).name",
    "import dataclasses\n@dataclasses.dataclass\nclass Plan: cards: list": "Plan([]).cards.append(1)",
}


def change_after(monkeypatch, tmp_path, top, play):
    monkeypatch.chdir(tmp_path)
    module = ModuleType("__main__")
    module.__file__ = os.path.abspath("main.py")
    monkeypatch.setitem(sys.modules, "__main__", module)
    exec(top, vars(module))
    state = SharedState()
    assert state.find_change() is None
    exec(play, vars(module))
    return state.find_change()


@pytest.mark.parametrize(("top", "play"), CHANGES.items())
def test_a_change_is_named_by_its_global(monkeypatch, tmp_path, top, play):
    assert "`seen`" in change_after(monkeypatch, tmp_path, top, play)


@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_a_global_random_generator_is_shared_too(monkeypatch, tmp_path, module):
    change = change_after(monkeypatch, tmp_path, f"import {module}", f"{module}.random()")
    assert change == f"the state of `{module}`"


@pytest.mark.parametrize(("top", "play"), HARMLESS.items())
def test_pure_caches_and_libraries_are_no_change(monkeypatch, tmp_path, top, play):
    assert change_after(monkeypatch, tmp_path, top, play) is None


def test_a_bot_may_resize_its_buffer_while_it_is_watched(monkeypatch, tmp_path):
    assert change_after(monkeypatch, tmp_path, "seen = bytearray(4)", "seen.extend(b'K' * 99)")
