"""Nothing that a bot can reach from its view changes the game."""

from collections.abc import Mapping
from contextlib import suppress

from handfoot import DUEL, Bot, Game, Team, View, play_game, verify
from tests.engine.positions import choose


class Tidy(Bot):
    def act(self, view):
        return choose(self.rng, view.legal, 0.9)


def spoil(value, depth=3):
    """Assign to every public attribute that can be reached, and then delete it."""
    if isinstance(value, tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value[:2]:
            spoil(item, depth)
    elif depth and type(value).__module__.startswith("handfoot"):
        names = [name for name in dir(value) if not name.startswith("_") and not hasattr(str, name)]
        found = {name: part for name in names if not callable(part := getattr(value, name, None))}
        for name, part in found.items():
            spoil(part, depth - 1)
            with suppress(AttributeError, TypeError):
                setattr(value, name, 100)
            with suppress(AttributeError, TypeError):
                delattr(value, name)


class Spoiler(Tidy):
    def act(self, view):
        action = super().act(view)
        view.us.points += 100
        if view.stock_size % 10 == 0:
            self.note("so that the spoilt view is not used again")
            spoil(view)
        return action

    def on_event(self, event):
        spoil(event, 1)


def test_a_bot_that_changes_its_view_plays_the_same_game():
    spoiled, tidy = (play_game([kind, kind], DUEL, seed="s") for kind in (Spoiler, Tidy))
    assert spoiled.rounds == tidy.rounds
    verify(spoiled)


def test_every_view_has_teams_of_its_own():
    game, given = Game.from_seed("s"), Team(["AAA"])
    game.view().sample().teams[0].points += 100
    View(hand="AB", teams=(given, Team())).after("add A").them.points += 100
    View(hand="AB", teams=(given, given)).us.points += 100
    View(hand="B").us.points += 100
    assert (game.round.teams[0].points, given.points, View(hand="B").us.points) == (0, 60, 0)
