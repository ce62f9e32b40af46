"""A bot that holds up its game until a test lets it go on."""

import psutil

# It holds its first game for as long as the file `hold` is there, so that a test can act in mid-run.
_HOLDER = """
    import os, pathlib, time
    from handfoot_bot import Bot, run

    class Holder(Bot):
        def act(self, view):
            folder = pathlib.Path({folder!r})
            if (folder / "hold").exists():
                (folder / f"held-{{os.getpid()}}").touch()
            while (folder / "hold").exists():
                time.sleep(0.02)
            return self.rng.choice(view.legal)

    run(Holder)
"""


def write_holder(handfoot):
    handfoot.write("hold", "")
    return handfoot.write("holder.py", _HOLDER.format(folder=str(handfoot.folder)))


def held(handfoot):
    return [psutil.Process(int(path.name[5:])) for path in handfoot.folder.glob("held-*")]


def have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))
