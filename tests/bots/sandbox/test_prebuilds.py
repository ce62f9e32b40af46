"""Prebuilds: builds reuse compiled dependencies, and cannot change them for another build."""

from tests.bots.sandbox.trials import make_bot, sandboxed

MANIFEST = 'prebuild = ["sh", "prebuild.sh"]\nprebuild_files = ["prebuild.sh", "dependency"]\n'
PREBUILD = "mkdir ~/.cache; echo $(ls) $(cat dependency) $(od -An -N8 -tx8 /dev/urandom) >~/.cache/compiled"
BUILD = """
    compiled = os.path.expanduser("~/.cache/compiled")
    print("found", open(compiled).read() if os.path.exists(compiled) else "nothing")
    for path in (compiled, "/run/cache/compiled"):
        attempt(lambda: open(path, "w").write("changed by a build"))
"""


def bot(folder, strategy, dependency, prebuild=PREBUILD):
    return make_bot(folder, strategy, BUILD, MANIFEST, {"prebuild.sh": prebuild, "dependency": dependency})


async def found(arena, bot):
    return (await arena.builder.program(bot)).build_log.partition("found ")[2].strip()


async def test_builds_with_the_same_dependencies_get_one_unchanged_prebuild(tmp_path):
    async with sandboxed(tmp_path) as arena:
        first = await found(arena, bot(tmp_path, "1", "old"))
        assert first.startswith("dependency prebuild.sh old ")  # it saw none of the bot's other files
        assert await found(arena, bot(tmp_path, "2", "old")) == first
        assert (await found(arena, bot(tmp_path, "2", "new"))).startswith("dependency prebuild.sh new ")
        assert await found(arena, bot(tmp_path, "2", "old", f"{PREBUILD}; exit 1")) == "nothing"


async def test_a_prebuild_is_removed_some_time_after_the_last_build_that_used_it(tmp_path):
    bots = [bot(tmp_path, "1", str(number)) for number in range(4)]
    async with sandboxed(tmp_path) as arena:
        oldest, *_ = [await found(arena, each) for each in bots]
        for each in bots[1:]:
            await arena.builder.forget(each.hash)
        entries = [path for path in (tmp_path / "cache/sandbox-builds-prebuilds").iterdir() if path.is_dir()]
        assert len(entries) == 3
        assert await found(arena, bot(tmp_path, "2", "0")) == oldest
