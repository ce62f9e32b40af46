"""Short games to review, played in this process."""

import json
from dataclasses import replace
from functools import cache

from handfoot import DUEL, play_game
from handfoot_bot import load

ONE_ROUND = replace(DUEL, rounds=1)
OUT_OF_REACH = replace(ONE_ROUND, thresholds=(250,))
Steady, Expert = load("steady"), load("expert")


class Wasteful(Steady):
    """Discards a wild whenever it has one left. No weights will ever approve of that."""

    def cost_of_discard(self, view, card):
        return -1000 if card.is_wild else super().cost_of_discard(view, card)


@cache
def game(number, first=Wasteful, second=Expert, rules=ONE_ROUND):
    record = play_game([first, second], rules, seed="", deal=number)
    return replace(record, game=number, seats=("ada", "bo") * (rules.players // 2))


def write_records(path, records):
    path.write_text("".join(json.dumps(record.to_json()) + "\n" for record in records))
    return str(path)
