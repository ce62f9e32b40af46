"""This module adds up what each bot's team did in its rounds, to show why a bot wins."""

from collections import Counter
from collections.abc import Iterable

from handfoot import Record
from handfoot.internal import PlayStatistics as PlayStatistics
from handfoot.internal import count_round


def play_statistics(records: Iterable[Record]) -> dict[str, PlayStatistics]:
    """Return the totals by bot. The records must be legal and name their seats.

    Each round that a bot's forfeit left unfinished counts for that bot as a round without a canasta or a
    meld, and twice as bad as the worst finished round in each other way. So quitting improves no figure.
    """
    by_bot: dict[str, PlayStatistics] = {}
    forfeited: Counter[str] = Counter()
    worst = PlayStatistics(rounds=1)
    for record in records:
        unfinished = record.rules.rounds
        for number, played in enumerate(record.rounds):
            if played.scores is not None:
                unfinished -= 1
                teams = count_round(record.rules, number, played, played.scores)
                for name, team in zip(record.seats or (), teams, strict=False):
                    by_bot.setdefault(name, PlayStatistics()).add(team)
                    worst.piles_given = max(worst.piles_given, 2 * team.piles_given)
                    worst.turns_to_open = max(worst.turns_to_open, 2 * team.turns_to_open)
                    worst.points_left = max(worst.points_left, 2 * team.points_left)
        if record.forfeit and record.seats:
            forfeited[record.seats[record.forfeit.seat % 2]] += unfinished
    for name in forfeited.elements():
        if name in by_bot:  # a bot that finished no round has no figures
            by_bot[name].add(worst)
    return by_bot
