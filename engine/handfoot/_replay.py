"""This module plays a record again, to look at it or to check it."""

from collections.abc import Iterator

from ._actions import Action, IllegalActionError
from ._deck import shuffled_deck
from ._quote import quote
from ._record import Record, RecordError, RoundRecord
from ._round import Round


def replay(record: Record) -> Iterator[tuple[Round, Action | None]]:
    """Yield each position of the game with the action played in it, or None at the end of a round.

    A game in progress ends with its present position and None. The same `Round` is yielded again as it
    changes, so clone what you keep. A record that breaks the rules raises `RecordError` at that point.
    """
    if not isinstance(record, Record):
        raise TypeError(f"give a Record, as from Record.from_json(data), not {quote(record)}")
    _check_length(record)
    totals = (0, 0)
    for number, played in enumerate(record.rounds):
        try:
            state = Round(record.rules, played.deck, round=number, totals=totals)
        except ValueError as error:
            raise RecordError(f"round {number}: deck: {error}") from None
        if played.legal is not None and len(played.legal) != len(played.actions):
            raise RecordError(f"round {number}: legal must have one list for each action")
        for index, action in enumerate(played.actions):
            if played.legal is not None and list(played.legal[index]) != sorted(state.legal):
                legal = ", ".join(sorted(state.legal))
                raise RecordError(
                    f"round {number}, action {index}: the legal list is wrong; it should be: {legal}"
                )
            yield state, action
            try:
                state.apply(action)
            except IllegalActionError as error:
                raise RecordError(f"round {number}, action {index}: {error}") from None
        is_last = number == len(record.rounds) - 1
        if record.is_finished or not is_last or state.is_over:
            _check_end(state, played, forfeited=is_last and bool(record.forfeit))
        if played.scores:
            totals = (totals[0] + played.scores[0], totals[1] + played.scores[1])
        yield state, None
    if totals != record.totals:
        raise RecordError(f"totals are {list(record.totals)}, but the rounds add up to {list(totals)}")


def verify(record: Record, seed: str | None = None) -> None:
    """Check a record, and raise `RecordError` at the first fault.

    With `seed`, this also checks that the decks come from that seed.
    """
    for _ in replay(record):
        pass
    if seed is None:
        return
    key = seed_key(record)
    if key is None or record.deal is None:
        raise RecordError("the decks cannot be checked against a seed, because pairing or deal is missing")
    for number, played in enumerate(record.rounds):
        if played.deck != shuffled_deck(record.rules, seed, pairing=key, deal=record.deal, round=number):
            raise RecordError(f"round {number}: the deck does not come from this seed")


def seed_key(record: Record) -> str | None:
    """Return the `pairing` argument from which a record's decks and its seats' seeds were derived."""
    return record.pairing if record.deck_key is None else record.deck_key


def _check_length(record: Record) -> None:
    found, wanted = len(record.rounds), record.rules.rounds
    if not 1 <= found <= wanted or (found < wanted and record.is_finished and not record.forfeit):
        raise RecordError(f"the rules call for {wanted} rounds, but the record has {found}")


def _check_end(state: Round, played: RoundRecord, *, forfeited: bool) -> None:
    where = f"round {state.round}"
    if forfeited:
        if state.is_over or played.scores is not None:
            raise RecordError(f"{where}: the last round of a forfeited game is unfinished, and has no scores")
    elif not state.is_over:
        raise RecordError(f"{where}, action {len(played.actions)}: the actions stop before the round is over")
    elif played.scores != state.scores:
        found = "missing" if played.scores is None else list(played.scores)
        raise RecordError(f"{where}: scores are {found}, but the play gives {list(state.scores)}")
