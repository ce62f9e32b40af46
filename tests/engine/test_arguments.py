import pytest

from handfoot import DUEL, Bot, Game, Round, View, play_game, seat_seed, shuffled_deck, verify
from handfoot_bot import load


def test_a_whole_number_is_the_same_seed_as_its_text():
    assert shuffled_deck(DUEL, 7) == shuffled_deck(DUEL, "7")
    assert seat_seed(7, 0) == seat_seed("7", 0)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: play_game([Bot, Bot], "duel"), "rules must be a handfoot.Rules"),
        (lambda: play_game([Bot, Bot], seed=None), "seed must be text or a whole number"),
        (lambda: play_game(Bot), "a list of bots"),
        (lambda: Game.from_seed("s", "duel"), "rules must be"),
        (lambda: Game({}, []), "rules must be"),
        (lambda: Round("duel", ""), "rules must be"),
        (lambda: View(hand="K", rules="duel"), "rules must be"),
        (lambda: shuffled_deck("s", DUEL), "rules must be"),
        (lambda: verify({"format": 1}), "Record.from_json"),
        (lambda: load(Bot), "the path of a bot's file"),
    ],
)
def test_an_argument_of_the_wrong_type_is_explained(call, words):
    with pytest.raises(TypeError, match=words):
        call()
