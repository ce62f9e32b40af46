"""A loaded bot behaves as it does in a match."""

import os
import shutil
import sys
import textwrap
from types import ModuleType

import pytest

from handfoot import DUEL, Game, Record, play_game
from handfoot_bot import load
from handfoot_harness import position

MAIN = """
    import importlib, pickle, sys
    import tactics
    from handfoot_bot import Bot, run

    sys.path.insert(0, "lib")
    open("word.txt").close()

    class Memory:
        pass

    class Tree(Bot):
        def act(self, view):
            from parts.late import WORD
            import vendored
            assert importlib.import_module("tactics") is tactics
            pickle.dumps(Memory())
            tactics.calls += 1
            self.said = [tactics.WORD, WORD, vendored.WORD, open("word.txt").read(), *sys.argv[1:]]
            self.calls = tactics.calls
            return view.legal[0] if self.said == ["elm"] * 5 else self.rng.choice(view.legal)

    if __name__ == "__main__":
        sys.exit(run(Tree))
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def tree(parent, word):
    modules = dict.fromkeys(("tactics.py", "parts/late.py", "lib/vendored.py"), f"WORD, calls = {word!r}, 0")
    manifest = f'run = "python -u tree.py {word}"'
    return write(parent / word, modules | {"tree.py": MAIN, "word.txt": word, "bot.toml": manifest})


@pytest.fixture
def view():
    return Game.from_seed("s", DUEL).view()


def test_each_copy_has_its_own_modules_files_and_arguments(tmp_path, view, monkeypatch):
    monkeypatch.setitem(sys.modules, "tactics", ours := ModuleType("tactics"))
    before = os.getcwd(), list(sys.path), list(sys.argv), sys.modules["__main__"]
    elm, fir = tree(tmp_path, "elm"), tree(tmp_path, "fir")
    bots = [load(path)() for path in (elm, fir, elm / "tree.py")]
    for bot in (*bots, bots[0]):
        bot.act(view)
    assert [bot.said for bot in bots] == [["elm"] * 5, ["fir"] * 5, ["elm"] * 5]
    assert [bot.calls for bot in bots] == [2, 1, 1]
    assert (os.getcwd(), sys.path, sys.argv, sys.modules["__main__"]) == before
    assert sys.modules["tactics"] is ours
    assert "vendored" not in sys.modules


def test_loaded_bots_play_the_game_that_they_play_in_a_match(handfoot):
    elm, fir = tree(handfoot.folder, "elm"), tree(handfoot.folder, "fir")
    handfoot("match", "elm", "fir", *handfoot.quick, "--games", 2, "--seed", "s", "--out", "run")
    record = Record.from_json(handfoot.records("run")[0])
    assert not record.forfeit
    assert play_game([load(elm), load(fir)], record.rules, seed="s").rounds == record.rounds
    here = position(handfoot.folder / "run", game=1, step=2)
    assert here.ask("steady") in here.view.legal


def test_a_bot_can_load_another_and_an_error_restores_the_folder(tmp_path, view):
    elm = tree(tmp_path, "elm")
    main = f"""
        from handfoot_bot import Bot, load, run
        Inner = load({str(elm)!r})
        open("word.txt").close()
        class Outer(Bot):
            def act(self, view):
                (inner := Inner()).act(view)
                from .tactics import WORD
                raise KeyError(inner.said[0], WORD, open("word.txt").read())
        run(Outer)
    """
    files = {"oak/__main__.py": main, "oak/tactics.py": "WORD = 'oak'", "word.txt": "oak"}
    oak = write(tmp_path / "oak", files | {"bot.toml": 'run = "python -m oak"'})
    before = os.getcwd()
    with pytest.raises(KeyError, match="'elm', 'oak', 'oak'"):
        load(oak)().act(view)
    assert os.getcwd() == before


def test_a_single_file_hides_no_library_and_is_warned_about_its_neighbours(tmp_path):
    main = """
        import random
        from handfoot_bot import Bot, run
        run(type("Dice", (Bot,), {"roll": random.Random}))
    """
    write(
        tmp_path, {"random.py": main, "needy.py": f"import beside\n{textwrap.dedent(main)}", "beside.py": ""}
    )
    assert load(tmp_path / "random.py").roll is sys.modules["random"].Random
    with pytest.warns(UserWarning, match="imports beside from beside it. That fails in a match"):
        load(tmp_path / "needy.py")


def test_what_cannot_be_loaded_says_why(tmp_path):
    with pytest.raises(FileNotFoundError, match="no such file, folder or sample bot: 'stedy'"):
        load("stedy")
    with pytest.raises(ValueError, match="not a Python bot"):
        load("greedy-go")
    with pytest.raises(ValueError, match="is an archive"):
        load(write(tmp_path, {"bot.zip": ""}) / "bot.zip")
    write(tmp_path, {"bot.toml": 'run = "python main.py"\nbuild = "make"', "main.py": "open('built')"})
    with pytest.raises(FileNotFoundError, match="A match runs this bot's build"):
        load(tmp_path)


def saying(expression, top=""):
    """Return a bot whose `act` returns the expression."""
    bot = f"type('Mine', (Bot,), {{'act': lambda self, view: {expression}}})"
    return f"from handfoot_bot import Bot, run\n{top}\nrun({bot})"


@pytest.mark.parametrize("entry", ["", "main.py"])
@pytest.mark.filterwarnings("ignore:.*from beside it")
def test_two_bots_get_their_own_module_of_the_same_name(tmp_path, entry):
    main = saying("same_name.WORD", "import same_name")
    folders = [write(tmp_path / word, {"main.py": main, "same_name.py": f"WORD = {word!r}"}) for word in "ab"]
    kinds = [load(folder / entry) for folder in folders]
    assert [kind().act(None) for kind in kinds] == ["a", "b"]


def test_it_shares_neither_folder_nor_modules_with_its_caller(tmp_path, monkeypatch):
    main = saying("(knob.X, open('own.txt').read())", "import knob")
    write(tmp_path, {"bot/main.py": main, "bot/knob.py": "X = 1", "bot/own.txt": "bot", "own.txt": "caller"})
    monkeypatch.chdir(tmp_path)
    kind = load("bot")
    assert kind().act(None) == (1, "bot")
    assert "knob" not in sys.modules


def test_a_bot_plays_on_when_its_folder_is_gone(tmp_path):
    kind = load(write(tmp_path / "bot", {"main.py": saying("1")}))
    shutil.rmtree(tmp_path / "bot")
    assert kind().act(None) == 1


@pytest.mark.parametrize(
    "manifest",
    [
        b'Run = ["python", "v2.py"]',
        'run = "python v2.py"'.encode("utf-16"),
    ],
)
def test_bot_toml_is_read_as_the_commands_read_it(tmp_path, manifest):
    write(tmp_path, {"main.py": saying("1"), "v2.py": saying("2")})
    (tmp_path / "bot.toml").write_bytes(manifest)
    assert load(tmp_path)().act(None) == 2


def test_main_py_does_not_replace_another_python_command(tmp_path):
    write(tmp_path, {"main.py": saying("1"), "bot.toml": 'run = "python src"'})
    with pytest.raises(ValueError, match=r"names no \.py file"):
        load(tmp_path)


def test_a_copy_stays_in_the_folder_that_it_changed_to(tmp_path):
    write(tmp_path, {"main.py": saying("open('x').read()", "import os; os.chdir('data')"), "data/x": "found"})
    before, kind = os.getcwd(), load(tmp_path)
    assert kind().act(None) == "found"
    assert os.getcwd() == before


def test_an_installed_package_does_not_pass_values_between_copies(tmp_path, monkeypatch):
    write(tmp_path, {"site/knobs/__init__.py": "from handfoot_bot import param\nX = param('x', 1)"})
    monkeypatch.syspath_prepend(tmp_path / "site")
    bot = write(tmp_path / "bot", {"main.py": saying("knobs.X", "import knobs")})
    kinds = [load(f"{bot}{values}") for values in (":x=2", "", ":x=3", "")]
    assert [kind().act(None) for kind in kinds] == [2, 1, 3, 1]
