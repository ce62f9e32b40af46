import math
import os

import numpy as np
import pytest

from handfoot_bot import load, param
from handfoot_bot._param_values import split_values, values_text
from handfoot_bot._params import Param, ParamError, collect_params, read_declarations

BOT = """
import os
from handfoot_bot import Bot, param, run

class Mine(Bot):
    values = param("count", 4, min=0, max=12), param("style", "calm", choices=["calm", "7"])

    def act(self, view):
        return os.environ.get("HANDFOOT_PARAMS")

run(Mine)
"""


@pytest.mark.parametrize(
    ("declared", "text", "value"),
    [
        (Param("x", 4, 0, 12), "12", 12),
        (Param("x", 4), "1e3", 1000),
        (Param("x", 0.5, 0, 1), "1", 1.0),
        (Param("x", 0.5), "-.25", -0.25),
        (Param("x", False), "Yes", True),
        (Param("x", True), "0", False),
        (Param("x", "a", choices=("a", "007")), "007", "007"),
        (Param("x", "a"), "true", "true"),
        (Param("x", 2, choices=(2, 8)), "8", 8),
    ],
)
def test_a_written_value_gets_the_type_of_the_default(declared, text, value):
    _, values = split_values(f"bot:x={text}")
    assert values_text(values) == f"x={text}"
    parsed = declared.parse(values["x"])
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("declared", "text", "allowed"),
    [
        (Param("x", 4, 0, 12), "13", "a whole number from 0 to 12"),
        (Param("x", 4, 0), "2.5", "a whole number of at least 0"),
        (Param("x", 4), "true", "a whole number"),
        (Param("x", 0.5, max=1), "nan", "a number of at most 1"),
        (Param("x", 0.5), "inf", "a number"),
        (Param("x", True), "2", "true or false"),
        (Param("x", "a", choices=("a", "b")), "c", "one of a, b"),
    ],
)
def test_a_wrong_value_is_told_what_is_allowed(declared, text, allowed):
    with pytest.raises(ParamError, match=f"x must be {allowed}, not '{text}'"):
        declared.parse(text)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"x": {"default": 5, "max": 4}}, "its default, 5, is not a whole number of at most 4"),
        ({"x": {"default": 1, "max": 1.5}}, r"Write 1\.0"),
        ({"x": {"default": "a", "min": 0}}, "min and max are for numbers"),
        ({"x": {"default": 1, "min": "0"}}, "min and max must be numbers"),
        ({"x": {"default": "a", "choices": ["a", "b,c"]}}, "no commas"),
        ({"x": {"default": 1, "maxi": 2}}, "Did you mean 'max'"),
        ({"x": {"min": 1}}, "needs a default"),
        ({"x": {"default": [1]}}, "its default must be"),
        ({"x": 1}, "as in x = { default = 4 }"),
        ({"x": {"default": 4, "": 1}}, "has no key ''"),
        ({"x": {"default": 4, "Default": 1}}, "has a key twice"),
        ({"x": {"default": 0.5, "max": math.inf}}, "For no limit, leave one out"),
        ({"a b": {"default": 1}}, "cannot be a parameter's name"),
        ("x", "must be a table"),
    ],
)
def test_a_wrong_declaration_names_its_problem(table, message):
    with pytest.raises(ParamError, match=message):
        read_declarations(table)


def test_a_parameter_cannot_be_declared_in_two_ways():
    with collect_params():
        assert param("x", 1) == param("x", 1) == 1
        with pytest.raises(ParamError, match="declared twice"):
            param("x", 1.0)


def test_each_loaded_copy_has_its_own_values(tmp_path):
    (path := tmp_path / "mine.py").write_text(BOT)
    changed, plain = load(f"{path}:count=2,style=7"), load(path)
    assert (changed.values, plain.values) == ((2, "7"), (4, "calm"))
    assert changed().act(None) == '{"count": 2, "style": 7}'
    assert plain().act(None) is None
    assert "HANDFOOT_PARAMS" not in os.environ
    with pytest.raises(ValueError, match=r"no parameter 'cont'\. Did you mean 'count'"):
        load(f"{path}:cont=2")


def test_numpy_values_count_as_those_of_python():
    with collect_params() as declared:
        values = param("x", np.float64(0.5), max=np.float32(1)), param("y", np.int64(2), choices=np.arange(3))
    assert list(map(type, values)) == [float, int]
    assert declared == {"x": Param("x", 0.5, max=1), "y": Param("y", 2, choices=(0, 1, 2))}
