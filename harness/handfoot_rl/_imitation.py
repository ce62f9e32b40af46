"""This module turns stored games into arrays for imitation learning."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handfoot import ACTIONS, Action, Record, RecordError
from handfoot.internal import FORCED

from ._encoding import OBSERVATION_SIZE


def encode_games(records: Iterable[Record], *, bot: str | None = None) -> dict[str, NDArray[Any]]:
    """Return arrays with a row for each choice in these games, or for each choice of the named bot.

    `observation` and `action_mask` are what `encode` gives for the seat that chose, and `action` is the
    number of its choice. `outcome` is 1, 0 or -1 as its team won, drew or lost. `game` is the record's
    position in `records`. Forced actions are left out, as they are in the environments.
    """
    from handfoot.native.internal import hf_encode  # a trained bot need not load the core

    observation, mask = np.empty(OBSERVATION_SIZE, np.float32), np.empty(len(ACTIONS), np.int8)
    addresses = observation.ctypes.data, mask.ctypes.data
    observations, masks, labels = bytearray(), bytearray(), []
    names: set[str] = set()
    for game, record in enumerate(records):
        if not isinstance(record, Record):
            raise TypeError(f"records must hold handfoot.Record objects, not {type(record).__name__}")
        names.update(record.seats or ())
        seats = [
            seat
            for seat in range(record.rules.players)
            if bot is None or (record.seats and record.seats[seat] == bot)
        ]
        winner = record.winner
        for state, seat, action in _choices(record, game) if seats else ():
            if seat in seats:
                hf_encode(state, seat, *addresses)
                observations += observation.data
                masks += mask.data
                labels.append((action.number, 0 if winner is None else 1 if winner == seat % 2 else -1, game))
    if bot is not None and bot not in names:
        raise ValueError(f"no bot named {bot!r} plays in these games; their bots are {sorted(names)}")
    actions, outcomes, games = np.array(labels, np.int32).reshape(-1, 3).T.copy()
    return {
        "observation": np.frombuffer(observations, np.float32).reshape(-1, OBSERVATION_SIZE),
        "action_mask": np.frombuffer(masks, np.int8).reshape(-1, len(ACTIONS)),
        "action": actions,
        "outcome": outcomes,
        "game": games,
    }


def _choices(record: Record, game: int) -> Iterator[tuple[object, int, Action]]:
    """Replay a game in the core. Yield its state, the seat to act and the action, at each choice."""
    from handfoot.native import Round
    from handfoot.native.internal import state_of

    totals = (0, 0)
    for number, played in enumerate(record.rounds):
        try:
            state = Round(record.rules, played.deck, number, totals)
            for action in played.actions:
                if state.legal not in FORCED:
                    yield state_of(state), state.to_act, action
                state.apply(action)
        except ValueError as error:
            raise RecordError(f"record {game}, round {number}: {error}") from None
        totals = (totals[0] + state.scores[0], totals[1] + state.scores[1])
