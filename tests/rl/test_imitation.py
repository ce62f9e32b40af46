from dataclasses import replace

import numpy as np
import pytest

from handfoot import DUEL, FAMILY_DUEL, RecordError, replay
from handfoot_rl import encode, encode_games
from tests.engine.positions import finished_game

RECORDS = [replace(finished_game(rules).record(), seats=("ada", "bo")) for rules in (DUEL, FAMILY_DUEL)]


@pytest.mark.parametrize(("bot", "seats"), [(None, (0, 1)), ("bo", (1,))])
def test_each_choice_becomes_a_row_with_what_its_seat_saw(bot, seats):
    rows = [
        encode(state.view())
        | {
            "action": action.number,
            "outcome": np.sign(record.totals[state.to_act] - record.totals[1 - state.to_act]),
            "game": game,
        }
        for game, record in enumerate(RECORDS)
        for state, action in replay(record)
        if action and state.legal not in [("draw",), ("red",)] and state.to_act in seats
    ]
    arrays = encode_games(iter(RECORDS), bot=bot)
    assert arrays.keys() == rows[0].keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, [row[name] for row in rows])


def test_no_games_give_empty_arrays():
    assert encode_games([])["observation"].shape == (0, 187)


def test_an_unknown_bot_or_a_broken_game_gets_a_clear_error():
    with pytest.raises(ValueError, match=r"no bot named 'cy' .* \['ada', 'bo'\]"):
        encode_games(RECORDS, bot="cy")
    first = RECORDS[0].rounds[0]
    broken = replace(RECORDS[0], rounds=(replace(first, actions=first.actions[1:]),))
    with pytest.raises(RecordError, match=r"record 1, round 0: .* is not allowed"):
        encode_games([RECORDS[0], broken])
