"""This module plays whole games between Python bots in one process, with no clock and no referee."""

from collections.abc import Sequence
from dataclasses import replace

from ._actions import IllegalActionError
from ._arguments import check_rules
from ._bot import Bot, answer, seat_bot
from ._deck import seat_seed
from ._game import Game
from ._legal import FORCED
from ._record import Record
from ._rules import PARTNERS, Rules


def play_game(bots: Sequence[type[Bot]], rules: Rules = PARTNERS, *, seed: str = "", deal: int = 0) -> Record:
    """Play one game with a class for each team, or one for each seat.

    The cards and the bots' seeds are those of that deal in a match with the same seed. A bot's
    exception or illegal action is raised, not scored.
    """
    check_rules(rules)
    if isinstance(bots, type | str):
        raise TypeError("give a list of bots, as in play_game([Mine, Theirs])")
    if len(bots) not in (2, rules.players):
        raise ValueError(f"give a bot for each team, or for each of the {rules.players} seats")
    if not all(isinstance(kind, type) and issubclass(kind, Bot) for kind in bots):
        raise TypeError("give subclasses of Bot, not instances: each seat gets an instance of its own")
    game = Game.from_seed(seed, rules, deal=deal)
    kinds = [bots[seat % len(bots)] for seat in range(rules.players)]
    seated = [
        seat_bot(kind, rules, seat, seat_seed(seed, seat, deal=deal)) for seat, kind in enumerate(kinds)
    ]
    while not game.is_over:
        if (legal := game.legal) in FORCED:
            game.apply(legal[0])
            continue
        bot = seated[game.to_act]
        for event in game.news(game.to_act):
            bot.on_event(event)
        [reply] = answer([bot], [game.view()])
        for action in reply.actions:
            game.apply(action)
        if reply.not_an_action:
            raise IllegalActionError(reply.not_an_action)
    for seat, bot in enumerate(seated):
        for event in game.news(seat):
            bot.on_event(event)
        bot.on_game_end(game.result)
    return replace(game.record(), seats=tuple(kind.__name__ for kind in kinds), pairing="0-1", deal=deal)
