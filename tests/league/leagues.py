"""A league in a test's folder, served by the real command."""

import io
import json
import shutil
import signal
import tarfile
import zipfile
from contextlib import contextmanager

import httpx

from handfoot_harness.bots.sources.archives import SUFFIXES
from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.client.archive import BotArchive, pack_bot
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.target import GrpcTarget
from handfoot_harness.league.folder import create_league
from handfoot_harness.store.games import GameStore
from tests.commands import QUICK_RULES, require, wait_until

BOT = """\
from handfoot_bot import Bot, run

class Mine(Bot):
    def act(self, view):
        {act}
        return view.legal[-1]

run(Mine)
"""
MANIFEST = 'run = ["python", "main.py"]\n'
_CHEAP = {"rules": '"quick.toml"', "time": '"600"', "house": '["greedy"]', "games_per_pairing": 2}
_CHEAP["review_minutes_per_hour"] = 0
_CHEAP["nice"] = 0  # or the tests that run beside it would take nearly all of its time


def bot(act="pass"):
    return BOT.format(act=act)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def tarred(name, **attributes):
    """One odd entry, beside a bot that is otherwise sound."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        manifest, odd = tarfile.TarInfo("bot.toml"), tarfile.TarInfo(name)
        manifest.size = len(MANIFEST)
        archive.addfile(manifest, io.BytesIO(MANIFEST.encode()))
        for key, value in attributes.items():
            setattr(odd, key, value)
        archive.addfile(odd)
    return packed.getvalue()


class ServedLeague:
    """`settings` are values in TOML. The games are the cheapest, and each pairing stops after one deal."""

    def __init__(self, handfoot, name="league", rules=QUICK_RULES, **settings):
        self.handfoot, self.folder = handfoot, handfoot.folder / name
        if not self.folder.exists():
            handfoot.write(f"{name}/quick.toml", rules)
            lines = (f"{key} = {value}\n" for key, value in (_CHEAP | settings).items())
            handfoot.write(f"{name}/league.toml", "".join(lines))
            self.league = create_league(self.folder)

    def serve(self, *flags, listen="127.0.0.1:0"):
        require("--trust-bots" in flags or shutil.which("bwrap"), "bubblewrap")
        listen_options = ("--listen", listen, "--web", "127.0.0.1:0", "--jobs", 1)
        with (self.handfoot.folder / f"{self.folder.name}.stderr").open("a+") as errors:
            self.server = self.handfoot.start(
                "league", "serve", self.folder, *listen_options, *flags, stderr=errors
            )
        lines = self.server.stdout.readline(), self.server.stdout.readline()
        assert all(lines), self.stderr
        self.address, self.url = (line.split()[1] for line in lines)
        return self

    @property
    def stderr(self):
        return (self.handfoot.folder / f"{self.folder.name}.stderr").read_text()

    def stop(self, how=signal.SIGTERM):
        self.server.send_signal(how)
        return self.server.wait()

    def organise(self, command, *arguments, **options):
        return self.handfoot("league", command, self.folder, *arguments, **options)

    def invite(self, user):
        with self.league.database() as database, invitations.invite(database, [user]) as tokens:
            return tokens[user]

    def client(self, token=""):
        return LeagueClient(GrpcTarget.parse(self.address), token)

    def send(self, token, file, content=None):
        """Returns once the league has acknowledged it. `file` may be NAME=FILE."""
        name, equals, file = file.rpartition("=")
        path = self.handfoot.folder / file
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with self.client(token) as client:
            if file.lower().endswith(SUFFIXES):  # unchanged, as the Submit page sends it
                return client.submit(BotArchive(path, name))
            with pack_bot(f"{name}{equals}{path}") as archive:
                return client.submit(archive)

    def verdict(self, token, submission):
        """The settled submission, and its log."""
        log = []
        with self.client(token) as client:
            return client.follow(submission.id, lambda progress: log.append(progress.log)), "".join(log)

    def submit(self, token, file, content=None):
        return self.verdict(token, self.send(token, file, content).submission)

    def rows(self):
        with self.client() as client:
            return {row.name: row for row in client.standings().leaderboard.rows}

    def games(self, label=None):
        with GameStore.open(self.folder) as store:
            return [row for row in store.rows() if label in (None, row.a, row.b)]

    def until_rated(self, name):
        return wait_until(lambda: (row := self.rows()[name]).wins + row.draws + row.losses > 1 and row)

    @contextmanager
    def browser(self, token=None):
        with httpx.Client(base_url=self.url, timeout=120, trust_env=False) as client:
            if token:
                assert client.post("/sign-in", data={"token": token}).status_code == 303
            yield client


def play_to_the_end(browser, table):
    """Make the last legal move at a person's table until the game is over. Return the path of its replay."""
    while True:
        state = json.loads(
            browser.get(f"{table}play/events?once").text.partition("data: ")[2].partition("\n")[0]
        )
        if any(frame.get("result") for frame in state["frames"]):
            return state["review"]
        if question := state["question"]:
            move = {"position": state["position"], "actions": question["legal"][-1:]}
            browser.post(f"{table}play/move", json=move)
