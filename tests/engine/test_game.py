import ast
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import handfoot
from handfoot import (
    PARTNERS,
    BackHandPickedUp,
    Bot,
    Forfeit,
    Game,
    IllegalActionError,
    Played,
    Reason,
    RoundEnded,
    RoundStarted,
    Rules,
    play_game,
    replay,
    verify,
)
from tests.engine.positions import finished_game


@pytest.mark.parametrize("rounds", [1, 3, 20])
def test_a_game_has_its_rounds_and_their_scores_add_up(rules, rounds):
    record = finished_game(replace(rules, rounds=rounds)).record()
    assert len(record.rounds) == rounds
    totals = [0, 0]
    for state, action in replay(record):
        assert [team.total for team in state.teams] == totals
        if action is None:
            totals = [total + score for total, score in zip(totals, state.scores, strict=True)]
    assert list(record.totals) == totals


@pytest.mark.parametrize(("totals", "winner"), [((5, 0), 0), ((-10, -5), 1), ((100, 100), None)])
def test_the_higher_total_wins_and_equal_totals_draw(totals, winner):
    assert replace(finished_game(Rules(rounds=1)).record(), totals=totals).winner == winner


def test_the_team_of_a_seat_that_forfeits_loses(rules):
    for seat in range(rules.players):
        game = Game.from_seed("", rules)
        game.forfeit(Forfeit(seat, Reason.TIMEOUT))
        assert (game.is_over, game.legal, game.result.winner) == (True, (), 1 - seat % 2)
        assert game.record().rounds[-1].scores is None
        verify(game.record())
        with pytest.raises(ValueError, match="forfeited"):
            game.apply("draw")


def test_a_game_needs_a_deck_for_each_round():
    with pytest.raises(ValueError, match="3 rounds need as many decks"):
        Game(PARTNERS, [])


def test_a_seat_is_told_every_action_but_only_its_own_draws_and_back_hand(rules):
    game = finished_game(rules)
    actions = [action for played in game.record().rounds for action in played.actions]
    for seat in range(rules.players):
        news = game.news(seat)
        assert [event.action for event in news if isinstance(event, Played)] == actions
        pickups = [event for event in news if isinstance(event, BackHandPickedUp)]
        draws = [event for event in news if isinstance(event, Played) and event.action == "draw"]
        assert pickups and all(bool(event.cards) == (event.seat == seat) for event in pickups + draws)
        hands = [event.hand for event in news if isinstance(event, RoundStarted)]
        decks = [played.deck[26 * seat :][:13] for played in game.record().rounds]
        assert list(map(sorted, hands)) == list(map(sorted, decks))
        assert isinstance(news[-1], RoundEnded)
        assert game.news(seat) == []


class Chance(Bot):
    def act(self, view):
        assert view.legal != ("draw",) and view.seat == self.seat
        return str(self.rng.choice(view.legal))


def test_bots_play_the_same_game_again_from_the_same_seed(rules):
    record = play_game([Chance, Chance], rules, seed="s", deal=2)
    verify(record, seed="s")
    assert record == play_game([Chance] * rules.players, rules, seed="s", deal=2)
    assert record.rounds != play_game([Chance, Chance], rules, seed="s", deal=3).rounds


def test_a_bots_hooks_are_called_in_order():
    calls = []

    class Listening(Chance):
        def on_game_start(self):
            calls.append("start")

        def on_event(self, event):
            calls.append(type(event))

        def on_game_end(self, result):
            calls.append(result.totals)

    record = play_game([Listening, Chance, Chance, Chance])
    assert calls[:2] == ["start", RoundStarted]
    assert calls[-2:] == [RoundEnded, record.totals]


@pytest.mark.parametrize(("choice", "cause"), [("yes", "has not asked"), (None, "None is not an action")])
def test_a_bots_mistake_is_raised(choice, cause):
    class Wrong(Bot):
        def act(self, view):
            return choice

    with pytest.raises(IllegalActionError, match=cause):
        play_game([Wrong, Chance])


def test_play_game_takes_a_class_for_each_team_or_seat():
    with pytest.raises(TypeError, match="not instances"):
        play_game([Chance(), Chance()])
    with pytest.raises(ValueError, match="each team"):
        play_game([Chance] * 3)


def test_the_engine_is_typed_and_needs_only_the_standard_library():
    folder = Path(handfoot.__file__).parent
    assert (folder / "py.typed").exists()
    nodes = [node for path in folder.glob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names
