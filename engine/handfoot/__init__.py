"""This package has the rules of Hand and Foot canasta, and a library for writing bots.

It uses only the standard library, and does no I/O.
"""

from typing import TYPE_CHECKING

from ._actions import ACTIONS, Action, IllegalActionError, Kind
from ._bot import Bot
from ._cards import NATURALS, WILDS, Card, Cards
from ._deck import seat_seed, shuffled_deck
from ._effect import Effect
from ._events import BackHandPickedUp, Event, GameResult, Played, RoundEnded, RoundStarted
from ._game import Game
from ._known_cards import KnownCards
from ._phase import Phase
from ._play import play_game
from ._record import Forfeit, Reason, Record, RecordError, RoundRecord
from ._replay import replay, verify
from ._round import Round
from ._rules import DUEL, FAMILY, FAMILY_DUEL, PARTNERS, Rules
from ._score import Score
from ._steps import Step, steps
from ._team import Meld, Team
from ._view import View

__all__ = [
    "ACTIONS",
    "DUEL",
    "FAMILY",
    "FAMILY_DUEL",
    "NATURALS",
    "PARTNERS",
    "WILDS",
    "Action",
    "BackHandPickedUp",
    "Bot",
    "Card",
    "Cards",
    "Effect",
    "Event",
    "Forfeit",
    "Game",
    "GameResult",
    "IllegalActionError",
    "Kind",
    "KnownCards",
    "Meld",
    "Phase",
    "Played",
    "Reason",
    "Record",
    "RecordError",
    "Round",
    "RoundEnded",
    "RoundRecord",
    "RoundStarted",
    "Rules",
    "Score",
    "Step",
    "Team",
    "View",
    "play_game",
    "replay",
    "seat_seed",
    "shuffled_deck",
    "steps",
    "verify",
]

if TYPE_CHECKING:
    from . import native as native
else:

    def __getattr__(name):
        """Load the compiled core only when `handfoot.native` is first used."""
        if name != "native":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import importlib

        return importlib.import_module(".native", __name__)
