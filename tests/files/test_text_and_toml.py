import pytest

from handfoot_files import InputError
from handfoot_files.spelling import nearest
from handfoot_files.text import decode, read_text
from handfoot_files.toml import TOML_LIMIT, read_toml

KEYS = ("name", "hand_size")
CLEAN = 'name = "zoë"\nhand_size = 11\n'


def read(tmp_path, data):
    path = tmp_path / "rules.toml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_toml(path, KEYS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_in_any_encoding(encoding, line_end):
    assert decode(CLEAN.replace("\n", line_end).encode(encoding), "file").text == CLEAN


@pytest.mark.parametrize(
    "data",
    [
        b"PK\x03\x04\x00\x81" + bytes(range(256)),
        CLEAN.encode("utf-16-le"),
        "Иван Петров\nАнна Смирнова\n".encode("cp1251"),
    ],
)
def test_a_binary_file_or_an_unclear_encoding_is_refused(data):
    with pytest.raises(InputError, match="Save it as plain UTF-8"):
        decode(data, "games.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ÉÉ\n",
        "a,b,margin\nzoë,ada,−35\n",
        "王伟,★☆→,🙂\n",
        "#=-" * 50 + " Zoë\n",
        "# coding: cp1252\nZoë\n",
    ],
)
def test_utf_8_is_never_taken_for_something_else(text):
    assert decode(text.encode(), "file").text == text


def test_a_missing_file_and_a_folder_are_named_as_such(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "none", 10)
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path, 10)


@pytest.mark.parametrize("key", ["hand_size", "Hand-Size", "  HAND_SIZE"])
def test_a_key_may_be_written_loosely(tmp_path, key):
    assert read(tmp_path, CLEAN.replace("hand_size", key)) == {"name": "zoë", "hand_size": 11}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hand_sise = 1", "Did you mean 'hand_size'"),
        ("colour = 1", "The keys are name, hand_size"),
        ("name = 1\nname = 2", "line 2: .* each key once"),
        ("hand size = 1", "line 1: 'hand size = 1' .* _ for a space"),
        ("name = 1\nNAME = 2", "set twice"),
        ("name = “ada”", "straight quotes"),
        ("name = ada", "text in straight quotes"),
        ("[bot]\nname = 1", r"Remove the line \[bot\]"),
        pytest.param("name = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="deep list"),
        pytest.param("a." * 20_000 + "a = 1", "nested too deeply", id="long dotted key"),
        pytest.param("#" * (TOML_LIMIT + 1), "limit of 64 KiB", id="too large"),
    ],
)
def test_unusable_settings_are_refused_with_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_only_a_close_word_is_suggested():
    assert nearest("Gredy", ["random", "greedy"]) == "greedy"
    assert nearest("zzz", ["random", "greedy"]) is None
