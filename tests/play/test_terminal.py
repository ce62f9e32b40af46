"""Playing in a terminal."""

from handfoot import DUEL, Game
from tests.commands import QUICK_RULES
from tests.terminal.terminal import open_terminal


def shown(hand):
    """As the table spaces it."""
    return " ".join(card * hand[card] for card in dict.fromkeys(hand))


def test_a_game_between_bots_plays_to_its_end_and_leaves_the_last_table(handfoot):
    rules = handfoot.write("quick.toml", QUICK_RULES)
    flags = "--rules", rules, "--time", "600", "--pace", "60", "--out", "run"
    with open_terminal(handfoot.folder, "play", "greedy", "random", *flags) as terminal:
        assert "600.0 s" in terminal.wait_for("pace 60 s")
        terminal.press(*"+" * 13)
        screen = terminal.wait_for("exit 0 restored")
    assert "Stock" in screen and "Game over" in screen and "handfoot replay run" in screen


def test_people_who_share_a_terminal_see_a_hand_only_on_its_turn(handfoot):
    game = Game.from_seed("1", DUEL)
    game.apply("draw")
    hand = game.view().hand
    with open_terminal(
        handfoot.folder, "play", "ada=human", "bo=human", "--seed", "1", "--pace", "0"
    ) as terminal:
        assert shown(hand) not in terminal.wait_for("Pass the keyboard to ada")
        terminal.press("Enter")
        terminal.wait_for("Your move: draw")  # a draw by the referee would show that the pile cannot be taken
        terminal.press("d", "Enter")
        assert shown(hand) in terminal.wait_for("discard any card")
        terminal.press("m 8 2, d 4", "Enter")
        assert shown(hand) in terminal.wait_for("the opening must be completed first")
        terminal.press("?")
        assert "ask K" not in terminal.wait_for("any key")
        terminal.press("Space")
        terminal.wait_for("3 decks with jokers")
        terminal.press("x", "m 8 x", "Enter", "d 5", "BSpace", "4", "Enter")
        screen = terminal.wait_for("Pass the keyboard to bo")
        assert "ada (seat 0) discards a four" in screen and "88X" in screen
        assert screen.count("▮") == 11 + 13
        terminal.press("C-c")
        terminal.wait_for("exit 130 restored")
