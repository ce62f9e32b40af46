"""Code that is probably someone else's is played in the sandbox, unless the user says otherwise."""

import shutil
import textwrap

import pytest

from handfoot_harness import HandfootError, play_match
from handfoot_harness.league.folder import create_league
from handfoot_harness.tournament.trust import reason_to_distrust
from tests.commands import require

# It tries to leave a mark outside its own folder.
MARKER = """
    import contextlib, pathlib
    from handfoot_bot import Bot, run

    with contextlib.suppress(OSError):
        pathlib.Path({mark!r}).touch()

    class First(Bot):
        def act(self, view):
            return view.legal[0]

    run(First)
"""


@pytest.fixture
def mark(handfoot):
    """The file that the bot in stranger.zip creates if it can."""
    require(shutil.which("bwrap"), "bubblewrap")
    mark = handfoot.folder / "mark"
    handfoot.write("stranger/main.py", textwrap.dedent(MARKER).format(mark=str(mark)))
    handfoot.write("stranger/bot.toml", 'run = ["python", "main.py"]')
    shutil.make_archive(handfoot.folder / "stranger", "zip", handfoot.folder / "stranger")
    return mark


def test_an_archive_is_sandboxed_unless_it_is_trusted(handfoot, mark):
    match = ("match", "x=stranger.zip", "greedy", *handfoot.quick, "--games", 2)
    assert "stranger.zip is an archive" in handfoot(*match, "--out", "run").stderr
    assert not mark.exists()
    for copy in (handfoot.folder / "run/bots").glob("[0-9a-f]*"):
        assert "from a run that used the sandbox" in reason_to_distrust(str(copy))

    assert "sandbox" not in handfoot(*match, "--trust-bots").stderr
    assert mark.exists()


@pytest.mark.parametrize(
    ("command", "status"),
    [(["play", "stranger.zip", "greedy", "--rules", "quick.toml"], 0), (["tune", "stranger.zip"], 2)],
)
def test_other_commands_sandbox_an_archive_too(handfoot, mark, command, status):
    assert handfoot.quick
    assert "play in the sandbox" in handfoot(*command, status=status).stderr
    assert not mark.exists()


@pytest.mark.slow
def test_a_reviews_alternative_is_sandboxed_unless_it_is_trusted(handfoot, mark):
    handfoot("match", "greedy", "random", *handfoot.quick, "--games", 2, "--out", "run")
    review = ("review", "run", "--alternative", "stranger.zip", "--bot")
    assert "stranger.zip is an archive" in handfoot(*review, "greedy").stderr
    assert not mark.exists()
    handfoot(*review, "random", "--trust-bots")
    assert mark.exists()


def test_an_archive_is_refused_where_it_cannot_be_sandboxed(handfoot, mark, monkeypatch):
    archive = handfoot.folder / "stranger.zip"
    with pytest.raises(HandfootError, match="cannot be confined"):
        play_match(archive, "greedy", in_process=True, out=handfoot.folder / "run")
    assert "--trust-bots" in handfoot("check", archive, env={"PATH": ""}, status=2).stderr
    assert not mark.exists()


def test_a_bot_in_a_leagues_folder_is_not_trusted_even_through_a_link(tmp_path):
    member = create_league(tmp_path / "club").bots / "0123"
    member.mkdir(parents=True)
    (tmp_path / "link").symlink_to(member)
    (tmp_path / "mine").mkdir()
    for bot in (member, f"ada={member}:risk=2", tmp_path / "link"):
        assert "is in a league's folder" in reason_to_distrust(str(bot))
    for bot in (tmp_path / "mine", "greedy", "human", "missing.zip"):
        assert reason_to_distrust(str(bot)) is None


@pytest.mark.slow
def test_an_added_archive_brings_the_sandbox_and_a_run_never_loses_it(handfoot, mark):
    handfoot("match", "random", "greedy", *handfoot.quick, "--games", 2, "--out", "run")
    shutil.copytree(handfoot.folder / "run", handfoot.folder / "trusting")
    assert "is an archive" in handfoot("resume", "run", "--add", "stranger.zip", "--jobs", 1).stderr
    handfoot.write("stranger/more", "")
    assert "--trust-bots" in handfoot("resume", "run", "--add", "stranger", "--trust-bots", status=2).stderr
    assert handfoot.json("resume", "run", "--add", "stranger", "--jobs", 1)["games"] == 12
    assert not mark.exists()

    handfoot("resume", "trusting", "--add", "stranger.zip", "--trust-bots", "--jobs", 1)
    assert mark.exists()
