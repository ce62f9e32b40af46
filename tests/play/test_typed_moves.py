import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handfoot import IllegalActionError, Team, View, replay
from handfoot_harness.play.terminal.typed_moves import brief_choices, read_moves
from tests.frames.games import eager_game

VIEW = View(hand="599TKKKKAA22XB", teams=(Team(["AAA"]), Team()))


def test_every_legal_action_can_be_typed_as_the_rules_write_it():
    for state, _ in replay(eager_game()):
        view = state.view()
        for action in view.legal:
            assert read_moves(str(action), view) == [action]


@pytest.mark.parametrize(
    ("typed", "actions"),
    [
        ("  MELD k ", ["meld K"]),
        ("mk", ["meld K"]),
        ("meld kings joker", ["meld K X"]),
        ("m 9 9 2", ["meld 9 2"]),
        ("m k2kkk", ["meld K", "add K", "add K 2"]),
        ("a a 2 x", ["add A 2", "add A X"]),
        ("a 2", ["add A 2"]),
        ("add aa", ["add A", "add A"]),
        ("a aa2", ["add A", "add A", "add A 2"]),
        ("m 99 kkk x", ["meld 9 X", "meld K"]),
        ("d 10", ["discard T"]),
        ("d3", ["discard B"]),
        ("m k; a k, d 5,", ["meld K", "add K", "discard 5"]),
    ],
)
def test_moves_can_be_short_or_list_their_cards(typed, actions):
    assert read_moves(typed, VIEW) == actions


def test_d_alone_draws():
    assert read_moves("d", View(hand="KK5", phase="draw", pile="K")) == ["draw"]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("", "type a move"),
        ("fold", "'fold' is not a move"),
        ("\x1b[2J", r"'\x1b[2J' is not a move"),
        ("take 5", "is not a move"),
        ("d", "name one card"),
        ("d 59", "name one card"),
        ("d 7", "there is no seven in the hand"),
        ("m 99", "three naturals, or two and a wild"),
        ("m 9k", "three naturals, or two and a wild"),
        ("m aa kkk 2", "say where the wilds go"),
        ("m 222", "wilds make no meld"),
        ("m b", "threes are never melded"),
        ("m kkkkk", "needs 5 kings"),
        ("d 5, m k", "nothing can follow 'discard 5'"),
    ],
)
def test_a_refused_line_says_why(typed, why):
    with pytest.raises(IllegalActionError) as refusal:
        read_moves(typed, VIEW)
    assert why in str(refusal.value)


def test_a_three_must_be_named_if_the_hand_has_both_colours():
    with pytest.raises(IllegalActionError, match="which three"):
        read_moves("d 3", View(hand="RB5"))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("mad k92x310,;\tßİ\x00", max_size=12))
def test_any_line_is_a_legal_answer_or_a_printable_refusal(typed):
    try:
        *first, last = read_moves(typed, VIEW)
    except IllegalActionError as refusal:
        assert str(refusal).isprintable()
    else:
        view = VIEW
        for action in first:
            view = view.after(action)
        assert last in view.legal


def test_the_choices_are_folded():
    assert brief_choices(VIEW) == ["meld K", "meld 9/K 2/X", "add A", "add A 2/X", "discard any card"]
