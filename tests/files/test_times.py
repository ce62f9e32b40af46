"""Deadlines, as people type them."""

import time
from datetime import datetime

import pytest

from handfoot_files import InputError
from handfoot_files.times import parse_time, show_time

CHICAGO, SHANGHAI = "CST6CDT,M3.2.0,M11.1.0", "CST-8"


@pytest.fixture(autouse=True)
def move_to(monkeypatch):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    move_to(CHICAGO)
    yield move_to
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2035-03-01 18.30+01:00", "2035-03-01 18:30+01:00"),
        ("2035-03-01T18.30", "2035-03-01 18:30-06:00"),
        ("2035-03-01 11:59 PM", "2035-03-01 23:59-06:00"),
        ("2035-03-01 9:00", "2035-03-01 09:00-06:00"),
        ("2035/07/01 9.05pm", "2035-07-01 21:05-05:00"),
        ("March 1, 2035 at 6 pm", "2035-03-01 18:00-06:00"),
        ("1 March 2035 18h30", "2035-03-01 18:30-06:00"),
        ("25.03.2035 18.30", "2035-03-25 18:30-05:00"),
        ("03/25/2035 18:30", "2035-03-25 18:30-05:00"),
        ("2035-03-01 18:00 UTC+1", "2035-03-01 18:00+01:00"),
        ("2035-03-01 18:00 GMT-05:30", "2035-03-01 18:00-05:30"),
        ("2035-03-01 18:00 UTC", "2035-03-01 18:00+00:00"),
        ("2035-03-01 18:00 GMT", "2035-03-01 18:00+00:00"),
        (" 2035-03-01T18:00:59.5Z ", "2035-03-01 18:00:59.5+00:00"),
        ("2035-03-01 18:00 CST.", "2035-03-01 18:00-06:00"),
        ("2035-11-04 01:30 CDT", "2035-11-04 01:30-05:00"),
    ],
)
def test_a_time_means_what_its_writer_meant(written, meant):
    assert parse_time(written, "--at") == datetime.fromisoformat(meant).timestamp()


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("11:59 PM", "needs a day"),
        ("March 1 18:00", "needs a day"),
        ("March 2035 18:00", "needs a day"),
        ("01/02/03 18:00", "four digits"),
        ("2035-03-01", "start of that day or its end"),
        ("01/03/2035 9:00", "day or the month"),
        ("01.03.2035 9.00", "day or the month"),
        ("2035-03-01 18:00 IST", "names such as IST"),
        ("2035-07-01 18:00 CST", "names such as CST"),
        ("2035-03-01 18:00 CET+1", "both CET and an offset"),
        ("2035-03-11 02:30", "clocks change"),
        ("2035-11-04 01:30", "clocks change"),
        ("2035-03-01 18:00-19:00", "not a date"),
        ("2035-02-30 18:00", "not a date"),
        ("2035-03-01 18:00 PM tomorrow", "not a date"),
        ("9" * 70, "not a date"),
        ("", "not a date"),
        ("1" * 10_000, "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_a_time_that_is_unclear_is_refused_with_the_cause(written, cause):
    with pytest.raises(InputError, match=f"^--at cannot use .*{cause}"):
        parse_time(written, "--at")


def test_a_time_that_is_shown_means_the_same_in_every_zone(move_to):
    moment = parse_time("2035-03-01 18:00", "--at")
    shown = [show_time(moment), show_time(moment + 37)]
    assert shown == ["2035-03-01 18:00-06:00", "2035-03-01 18:00:37-06:00"]
    move_to(SHANGHAI)
    assert show_time(moment) == "2035-03-02 08:00+08:00"
    assert [parse_time(f"{text}.", "--at") for text in shown] == [moment, moment + 37]
