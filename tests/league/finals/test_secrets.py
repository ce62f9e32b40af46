"""What a league keeps secret stays out of all that is made from its folder, and out of a restored league."""

import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from starlette.requests import Request

from handfoot_harness.frames.stored_games import read_game
from handfoot_harness.league.backup import back_up
from handfoot_harness.league.db.finals import all_finals, mark_as_backup, mark_called
from handfoot_harness.league.finals.seed import renew_seed_after_restore
from handfoot_harness.league.folder import open_league
from handfoot_harness.model.games import Note
from handfoot_harness.report.html_page import report_page
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.store.games import FINAL_KEY, GameStore
from handfoot_harness.web import RunSource
from tests.league.leagues import ServedLeague
from tests.report.runs import stored_run

OLD_RELEASE = Path(__file__).parents[2] / "fixtures" / "1.1.0" / "folders.tar.xz"


def run_with_secrets(folder, **settings):
    """Game 1 has a note and a crash's output. Of four games, two are played."""
    folder.parent.mkdir(exist_ok=True)
    stored_run(folder, ["ada", "bo"], deals=2, last_game=2, forfeits={2: ("crash", "")}, **settings)
    with GameStore.open(folder, write=True) as store:
        games = [store.private_game(number) for number in (1, 2)]
        store.drop_deals_after(-1)
        for game in games:
            store.add(replace(game, notes=(Note(1, 0, "my note"),), fault_output="my output"))
    return folder


def secrets_shown(folder):
    shown = [
        report_page(folder),
        summarize_run(folder).to_json(),
        read_game(folder, 1),
        RunSource(folder).replay(1, Request({"type": "http"})),
    ]
    return {secret for secret in ("the-seed", "my note", "my output") if secret in repr(shown)}


def test_a_final_shows_no_secret_wherever_its_folder_is_and_whichever_release_stored_it(league, tmp_path):
    run = run_with_secrets(tmp_path / "run")
    assert secrets_shown(run) == {"the-seed", "my note", "my output"}
    assert not secrets_shown(shutil.copytree(run, league.final_folder(1)))
    (tmp_path / "link").symlink_to(league.final_folder(1))
    assert not secrets_shown(tmp_path / "link")
    with GameStore.open(run, write=True) as store:
        store.save_settings({FINAL_KEY: 1})
    assert not secrets_shown(run)


def test_a_final_that_is_over_shows_its_seed_alone(tmp_path):
    copied = run_with_secrets(tmp_path / "copied", games=2)
    (copied / "members.csv").touch()
    assert secrets_shown(copied) == {"the-seed"}


@pytest.mark.slow
def test_the_commands_print_no_secret_of_a_final_or_of_the_ladder(handfoot, league):
    final = run_with_secrets(league.final_folder(1))
    with GameStore.open(final) as source, GameStore.open(league.folder, write=True) as ladder:
        ladder.add(source.private_game(1))
    report = handfoot("report", final).stdout
    assert "seed secret until the last game" in report and "my output" not in report
    page = handfoot("replay", league.folder, "--html", "-").stdout
    assert "ada" in page and "my note" not in page and "my output" not in page


def next_final(league):
    with league.database() as database:
        return all_finals(database)[-1]


@pytest.mark.parametrize("is_marked", [True, False], ids=["this release", "an earlier release"])
def test_each_restore_of_a_backup_draws_its_own_seed_once(league, tmp_path, is_marked):
    announced = next_final(league)
    back_up(league, tmp_path / "first")
    with open_league(tmp_path / "first").database() as database:
        mark_as_backup(database, is_backup=is_marked)
    if is_marked:
        (tmp_path / "first" / "incoming").mkdir()  # as when it is copied over the original
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    seeds = {announced.secret_seed}
    for restored in (open_league(tmp_path / "first"), open_league(tmp_path / "second")):
        notice, renewed = renew_seed_after_restore(restored), next_final(restored)
        assert announced.seed_hash in notice and renewed.seed_hash in notice
        assert (renew_seed_after_restore(restored), next_final(restored)) == ("", renewed)
        seeds.add(renewed.secret_seed)
    assert len(seeds) == 3
    assert (renew_seed_after_restore(league), next_final(league)) == ("", announced)


@pytest.mark.parametrize("games_played", [0, 1])
def test_a_restored_final_keeps_its_seed_only_if_it_had_begun(league, database, tmp_path, games_played):
    mark_called(database, announced := next_final(league), 2, with_house=True)
    (league.final_folder(1) / "bots").mkdir(parents=True)
    stored_run(league.final_folder(1), ["ada", "bo"], deals=1, last_game=games_played)
    back_up(league, tmp_path / "copy")
    restored = open_league(tmp_path / "copy")
    assert ("keeps its seed" if games_played else "new seed") in renew_seed_after_restore(restored)
    assert (next_final(restored).seed_hash == announced.seed_hash) == bool(games_played)


def test_a_league_that_is_copied_gets_a_new_seed_and_one_that_is_renamed_does_not(league, tmp_path):
    assert not renew_seed_after_restore(league)
    copied = open_league(shutil.copytree(league.folder, tmp_path / "copied"))
    assert "new seed" in renew_seed_after_restore(copied)
    assert not renew_seed_after_restore(open_league(league.folder.rename(tmp_path / "renamed")))


def test_an_upgrade_changes_no_seed(tmp_path):
    with tarfile.open(OLD_RELEASE) as archive:
        archive.extractall(tmp_path)
    assert not renew_seed_after_restore(open_league(tmp_path / "league"))


def test_a_restored_league_tells_its_organiser_and_its_members_of_the_new_seed(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0)
    earlier = next_final(club.league).seed_hash
    for name in ("frozen", "served"):
        back_up(club.league, handfoot.folder / name)
    freeze = handfoot("league", "freeze", "frozen")
    assert "new seed" in freeze.stderr and earlier not in freeze.stdout

    restored = ServedLeague(handfoot, "served").serve("--trust-bots")
    renewed = next_final(open_league(restored.folder)).seed_hash
    assert f"is now {renewed}, and was {earlier}" in restored.stderr
    with restored.browser() as browser:
        assert all(text in browser.get("/finals").text for text in (renewed, earlier, "from a backup"))
