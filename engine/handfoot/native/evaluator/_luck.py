"""This module measures the luck of a recorded game."""

import zlib
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_uint64, c_void_p
from typing import Final

from ..._record import Record, RecordError
from .._library import check, declare
from .._round import Round
from .._structs import StateStruct
from ._networks import LUCK_WEIGHTS, network

_Styles: Final = c_int32 * 6  # the struct hf_styles
_hf_round_luck: Final = declare(
    "hf_round_luck",
    c_int,
    *(c_void_p, c_void_p, POINTER(StateStruct), c_char_p, c_int32, c_uint64, POINTER(c_double)),
    releases_gil=True,
)


def game_luck(record: Record) -> float:
    """Return by how many points the cards favoured team 0 over team 1 in a game.

    Luck has a mean of zero for any bots, so `totals[0] - totals[1] - luck` has the same mean as the margin,
    and less variance. It depends only on the decks and the actions: equal games have equal luck. In a
    forfeited game it covers the cards that came before the forfeit, in the unfinished round too.
    """
    luck = 0.0
    totals = (0, 0)
    styles = _Styles()
    for number, played in enumerate(record.rounds):
        actions = bytes([action.number for action in played.actions])
        seed = zlib.crc32(played.deck.encode())
        round_luck = c_double()
        try:
            state = Round(record.rules, played.deck, number, totals)
            check(
                _hf_round_luck(
                    network(LUCK_WEIGHTS), styles, state._state, actions, len(actions), seed, round_luck
                )
            )
        except ValueError as error:
            raise RecordError(f"round {number}: {error}") from None
        luck += round_luck.value
        totals = (totals[0] + state.scores[0], totals[1] + state.scores[1])
    return luck
