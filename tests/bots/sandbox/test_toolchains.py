"""Each language's tools work in the sandbox, wherever they are installed. tests/starters has real bots."""

import json
import os
import zipfile

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.starters.language import Language
from tests.bots.sandbox.trials import make_bot, run_to_its_end, sandboxed
from tests.starters.toolchains import require_toolchain

_PROGRAMS = {
    Language.GO: (
        "go build -o bot main.go",
        "./bot",
        {"main.go": 'package main\nfunc main() { println("hello") }'},
    ),
    Language.RUST: (
        "cargo build --quiet",
        "target/debug/bot",
        {
            "Cargo.toml": '[package]\nname = "bot"\nversion = "1.0.0"\nedition = "2021"',
            "src/main.rs": 'fn main() { println!("hello") }',
        },
    ),
    Language.NODE: (
        "npm run make",
        "node main.js",
        {"package.json": json.dumps({"scripts": {"make": "echo 'console.log(`hello`)' >main.js"}})},
    ),
    Language.JAVA: (
        "javac Main.java",
        "java Main",
        {"Main.java": 'class Main { public static void main(String[] a) { System.out.println("hello"); } }'},
    ),
}


async def _last_line(tmp_path, folder):
    async with sandboxed(tmp_path) as arena:
        _, output = await run_to_its_end(arena, copy_bot(str(folder), tmp_path / "store"))
    return output.splitlines()[-1]


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", _PROGRAMS)
async def test_a_program_builds_and_runs(handfoot, tmp_path, language):
    require_toolchain(language)
    build, run, files = _PROGRAMS[language]
    for name, text in (files | {"bot.toml": f'build = "{build}"\nrun = "{run}"'}).items():
        handfoot.write(f"bot/{name}", text)
    assert await _last_line(tmp_path, tmp_path / "bot") == "hello"


@pytest.mark.slow
async def test_a_python_bot_gets_its_wheels_and_the_kit(handfoot, tmp_path):
    handfoot.write("bot/bot.toml", 'run = "python main.py"')
    handfoot.write("bot/main.py", "import greeting, handfoot_bot; print(greeting.WORD)")
    handfoot.write("bot/requirements.txt", "greeting")
    (tmp_path / "bot" / "wheels").mkdir()
    with zipfile.ZipFile(tmp_path / "bot" / "wheels" / "greeting-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greeting.py", "WORD = 'hello'")
        wheel.writestr("greeting-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n")
        wheel.writestr("greeting-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("greeting-1.dist-info/RECORD", "")
    assert await _last_line(tmp_path, tmp_path / "bot") == "hello"


async def test_a_toolchain_behind_a_stub_is_shown_without_the_rest_of_its_home(
    handfoot, tmp_path, monkeypatch
):
    home = tmp_path / "a home"
    handfoot.write("a home/credentials.toml", "swordfish")
    for name, line in {"a home/bin/rustc": "echo real", "stubs/rustc": f"echo '{home}'"}.items():
        (tmp_path / handfoot.write(name, f"#!/bin/sh\n{line}\n")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'stubs'}{os.pathsep}{os.environ['PATH']}")
    bot = make_bot(tmp_path, f"os.system('rustc'); print(os.listdir({str(home)!r}))")
    async with sandboxed(tmp_path) as arena:
        assert (await run_to_its_end(arena, bot))[1] == "real\n['bin']\n"
