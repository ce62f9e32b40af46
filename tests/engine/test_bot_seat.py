"""A bot never plays with the wrong `seat` or `rules` unnoticed."""

import pytest

from handfoot import DUEL, Bot, Game

VIEW = Game.from_seed("s", DUEL).round.view(1)


class Telling:
    def act(self, view):
        return self.seat, self.rules


class Mixed(Telling, Bot):
    pass


class Batching(Bot):
    @classmethod
    def act_batch(cls, bots, views):
        return [bot.seat for bot in bots]


class Early(Bot):
    def __init__(self):
        self.team = self.seat % 2

    def act(self, view):
        return self.team


def test_an_instance_made_by_hand_takes_its_seat_and_rules_from_the_view():
    assert Mixed().act(VIEW) == (1, DUEL)
    assert Batching.act_batch([Batching()], [VIEW]) == [1]


def test_a_seat_that_was_given_is_kept():
    assigned = Mixed()
    assigned.seat = 0
    assert assigned.act(VIEW) == Mixed.for_seat(0, DUEL).act(VIEW) == (0, DUEL)


def test_reading_the_seat_before_it_is_known_gives_a_warning_that_names_the_cure():
    with pytest.warns(RuntimeWarning, match=r"Early read self.seat .* Early.for_seat\(seat, rules\)"):
        Early().act(VIEW)
    assert Early.for_seat(1, DUEL).act(VIEW) == 1
    with pytest.raises(ValueError, match="seat must be from 0 to 1"):
        Early.for_seat(2, DUEL)
