"""The command `handfoot new`."""

import shlex


def test_it_writes_a_python_bot_that_plays_by_the_command_that_it_suggests(handfoot):
    suggestion = handfoot("new", "my bot").stdout.split("To play it:")[1]
    results = handfoot.json(*shlex.split(suggestion)[1:], "--games", 2, *handfoot.quick)
    mine = next(row for row in results["standings"] if row["name"] == "my-bot")
    assert (mine["games"], sum(mine["faults"].values())) == (2, 0)


def test_it_refuses_to_write_twice(handfoot):
    handfoot("new", "ada", "--language", "Go")
    assert "nothing was written" in handfoot("new", "ada", status=2).stderr
    assert not (handfoot.folder / "ada" / "main.py").exists()


def test_it_lists_the_languages_for_one_that_it_lacks(handfoot):
    assert "'rust'" in handfoot("new", "ada", "--language", "cobol", status=2).stderr
    assert not (handfoot.folder / "ada").exists()


def test_it_says_what_to_install_and_still_writes_the_bot(handfoot):
    assert "Install Go" in handfoot("new", "ada", "--language", "go", env={"PATH": "/nowhere"}).stderr
    assert (handfoot.folder / "ada" / "strategy.go").is_file()
