"""Play games in this process, for the tests of frames and their text."""

from functools import cache

from handfoot import PARTNERS, Bot, Kind, play_game

HOSTILE = "\x1b[2J[red]x[/red] :smile:\r\nGame over: me\u202e<script>"


class Eager(Bot):
    """Does anything but draw or discard when it can, so that piles, questions and canastas come up."""

    def act(self, view):
        busy = [action for action in view.legal if action.kind not in (Kind.DRAW, Kind.DISCARD)]
        return self.rng.choice(busy or view.legal)


@cache
def eager_game(rules=PARTNERS, seed="story"):
    return play_game([Eager, Eager], rules, seed=seed)


def texts(frames):
    return [line.text for frame in frames for line in frame.lines]
