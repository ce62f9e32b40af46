"""league.toml, and what a league does with its house bots and rules when it starts."""

import re
from dataclasses import fields, replace

import pytest

from handfoot import DUEL
from handfoot_harness.bots.builds.declared_params import open_builder
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.submissions import active_versions, all_submissions
from handfoot_harness.league.folder import create_league, open_league
from handfoot_harness.league.ladder.house_bots import update_house_bots
from handfoot_harness.league.settings import TEMPLATE, LeagueSettings
from handfoot_harness.machine.event_loop import run_trio
from tests.league.leagues import bot

CLEAN = 'name = "Café cup"\nrules = "duel"\nbots_per_user = 2\nhouse = ["greedy"]\nmemory_mib = 256\n'


def reopened(league, text):
    (league.folder / "league.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return open_league(league.folder)


def seat_house(league, text):
    async def update():
        async with open_builder(None) as builder:
            return await update_house_bots(reopened(league, text), builder)

    return run_trio(update)


@pytest.mark.parametrize(("allowance", "games"), [(400, 20), (15, 14)])
def test_a_challenge_of_the_usual_size_fits_the_allowance(league, allowance, games):
    settings = reopened(league, f"challenge_games_per_day = {allowance}").settings
    assert settings.default_challenge_games == games


def test_the_template_shows_every_setting_with_its_default(league):
    shown = dict(re.findall(r"^# (\w+) = (.*)$", TEMPLATE.read_text(), re.MULTILINE))
    keys = {field.name for field in (*fields(LeagueSettings), *fields(SandboxLimits))}
    assert set(shown) == keys - {"sandbox", "hidden", "milestones"} | {"move_time"}
    examples = ("public_address", "tls_certificate", "tls_key", "move_time")
    text = "".join(f"{key} = {value}\n" for key, value in shown.items() if key not in examples)
    assert reopened(league, text).settings == replace(league.settings, anchor="greedy")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("bots_per_user", "  Bots-Per-User").replace('"duel"', '" Duel "'),
        CLEAN.replace('["greedy"]', '"greedy"'),
        CLEAN.replace("user = 2", 'user = "2"'),
        CLEAN.replace("user = 2", "user = 2.0"),
    ],
)
def test_it_is_read_however_it_was_saved(league, saved):
    settings = reopened(league, saved).settings
    assert (settings.name, settings.rules, settings.bots_per_user) == ("Café cup", DUEL, 2)
    assert (settings.house, settings.sandbox.memory_mib) == (("greedy",), 256)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bots_per_usr = 2", "Did you mean 'bots_per_user'"),
        ("bots_per_user = 0", "from 1 to 1,000"),
        ("bots_per_user = true", "whole number"),
        ('upload_mib = "64 MiB"', "whole number"),
        ("upload_mib = nan", "whole number"),
        ('time = "fast"', 'as in time = "20\\+0.1"'),
        ("move_time = -1", "move_time needs seconds above 0"),
        ('rules = "partner"', "Did you mean 'partners'"),
        ("house = []", "at least one bot"),
        ("house = [1]", "list of texts"),
        ('build_network = "yes"', "true or false"),
        ("memory_mib = 1", "memory_mib must be"),
        ('tls_key = "key.pem"', "both tls_certificate and tls_key"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(league, line, message):
    with pytest.raises(UsageError, match=f"league.toml: .*{message}"):
        reopened(league, line)


def test_a_league_is_private_and_never_overwritten(league, tmp_path):
    assert league.folder.stat().st_mode & 0o077 == 0
    with pytest.raises(UsageError, match="already holds a league"):
        create_league(league.folder)
    with pytest.raises(UsageError, match="not an empty folder"):
        create_league(tmp_path)
    with pytest.raises(UsageError, match="handfoot league init"):
        open_league(tmp_path)


def test_house_bots_follow_the_file_and_a_changed_one_gets_a_new_version(league, database):
    def seat(house):
        anchor = seat_house(league, f"house = {house}")
        return anchor, [each.label for each in active_versions(database)]

    (league.folder / "own.py").write_text(bot())
    assert seat('["random", "greedy", "own.py"]') == ("greedy", ["random@1", "greedy@1", "own@1"])
    assert seat('["random", "greedy", "own.py"]') == ("greedy", ["random@1", "greedy@1", "own@1"])
    (league.folder / "own.py").write_text(bot("print(2)"))
    assert seat('["own.py", "easy=random"]') == ("own", ["own@2", "easy@1"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('house = ["gredy"]', "Did you mean 'greedy'"),
        ('house = ["greedy", "Greedy=random"]', "two house bots"),
        ('anchor = "ada"', "not a house bot"),
    ],
)
def test_a_house_that_cannot_be_seated_changes_nothing(league, database, text, message):
    with pytest.raises(UsageError, match=message):
        seat_house(league, text)
    assert all_submissions(database) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[milestones]\n{}score = 0.6", "double brackets"),
        ("[[milestones]]\n{}score = 60", "milestone 1: score must be a share"),
        ("[[milestones]]\n{}score = nan", "score must be a share"),
        ("[[milestones]]\n{}score = 0.6\nfiles = 9", "must come before the first"),
        ("[[milestones]]\n{0}score = 1\n[[milestones]]\n{0}score = 1", "two milestones are called"),
        ('[[milestones]]\nname = "=1"\nagainst = "greedy"\nscore = 1', "cannot be its name"),
        ('base_path = "https://example.org/canasta"', "only the path"),
        ('starters = ["cobol"]', "python, go"),
    ],
)
def test_a_wrong_milestone_or_page_setting_is_explained(league, text, message):
    with pytest.raises(UsageError, match=message):
        reopened(league, text.format('name = "first"\nagainst = "greedy"\n'))


def test_a_house_bot_gets_a_new_version_when_its_parameters_change(league, database):
    versions = []
    for values in ("", ":take_from=2", ":take_from=2", ":take_from=3"):
        seat_house(league, f'house = ["bold=steady{values}"]')
        versions += [each.label for each in active_versions(database)]
    assert versions == ["bold@1", "bold@2", "bold@2", "bold@3"]


@pytest.mark.parametrize(
    ("before", "after", "version"),
    [
        ("steady:take_from=2", "steady:take_from=02", 1),
        ("own.py:share=0.1", "own.py:share=0.10", 1),
        ("own.py:model=0.1", "own.py:model=0.10", 2),
    ],
)
def test_a_house_bot_keeps_its_version_if_a_number_is_spelt_anew(league, database, before, after, version):
    declarations = 'from handfoot_bot import param\nparam("share", 0.5)\nparam("model", "a")\n'
    (league.folder / "own.py").write_text(declarations + bot())
    for written in (before, after):
        seat_house(league, f'house = ["{written}"]')
    assert [each.version for each in active_versions(database)] == [version]
