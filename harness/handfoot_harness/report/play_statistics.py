"""This module adds up what each bot's team did in its rounds, to show why a bot wins."""

from collections.abc import Iterable

from handfoot import Record
from handfoot.internal import PlayStatistics as PlayStatistics
from handfoot.internal import count_round


def play_statistics(records: Iterable[Record]) -> dict[str, PlayStatistics]:
    """Return the totals by bot, without forfeited rounds. The records must be legal and name their seats."""
    by_bot: dict[str, PlayStatistics] = {}
    for record in records:
        for number, played in enumerate(record.rounds):
            if played.scores is not None:
                teams = count_round(record.rules, number, played, played.scores)
                for name, team in zip(record.seats or (), teams, strict=False):
                    by_bot.setdefault(name, PlayStatistics()).add(team)
    return by_bot
