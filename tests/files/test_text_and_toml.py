import logging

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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_in_any_encoding(encoding, line_end):
    assert decode(CLEAN.replace("\n", line_end).encode(encoding), "file") == CLEAN


def test_a_binary_file_is_refused():
    with pytest.raises(InputError, match="Save it as plain UTF-8"):
        decode(b"PK\x03\x04\x00\x81" + bytes(range(256)), "games.xlsx")


def table_with(name):
    return "name,email\n" + "Ada Byron,ada@example.org\n" * 30 + f"{name},x@example.org\n"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Иван", "cp1251"),
        ("Ян", "cp1251"),
        ("Νίκος", "cp1253"),
        ("Łukasz", "cp1250"),
        ("Wałęsa, Małgorzata", "cp1250"),
        ("王伟", "gbk"),
        ("김민준", "cp949"),
    ],
)
def test_a_table_with_one_name_that_is_not_western_is_refused_until_its_encoding_is_named(name, encoding):
    data = table_with(name).encode(encoding)
    with pytest.raises(InputError, match=r"not in UTF-8.* --encoding"):
        decode(data, "file", is_table=True)
    assert decode(data, "file", is_table=True, encoding=encoding) == table_with(name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Määttä", "cp1252"), ("Conceição", "cp1252"), ("Dvořák", "cp1250"), ("Yılmaz", "cp1254")],
)
def test_a_guessed_encoding_is_reported_with_what_it_gives(name, encoding, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("handfoot"), "handlers", [caplog.handler])
    data = table_with(name).encode(encoding)
    assert decode(data, "file", is_table=True) == data.decode("cp1252")
    assert f"Windows-1252, which gives {name.encode(encoding).decode('cp1252')!r}" in caplog.text
    caplog.clear()
    assert (decode(data, "file", encoding=encoding), caplog.text) == (table_with(name), "")


def test_a_comment_in_another_encoding_does_not_spoil_the_settings(tmp_path):
    assert read(tmp_path, "# Это мой бот\nhand_size = 11\n".encode("cp1251")) == {"hand_size": 11}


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
    assert decode(text.encode(), "file") == text


def test_a_missing_file_and_a_folder_are_named_as_such(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "none", 10)
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path, 10)


@pytest.mark.parametrize(
    "key", ["hand_size", "Hand-Size", "  HAND_SIZE", "hand size", "\xa0hand\xa0size\xa0"]
)
def test_a_key_may_be_written_loosely(tmp_path, key):
    assert read(tmp_path, CLEAN.replace("hand_size", key)) == {"name": "zoë", "hand_size": 11}


def test_a_text_of_several_lines_stays_as_it_is(tmp_path):
    assert read(tmp_path, 'name = """\nhand size=1"""') == {"name": "hand size=1"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hand_sise = 1", "Did you mean 'hand_size'"),
        ("colour = 1", "The keys are name, hand_size"),
        ("name = 1\nname = 2", "line 2: .* each key once"),
        ("hand size = 1\nname = 1\xa0", "line 2: .* ordinary spaces"),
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
