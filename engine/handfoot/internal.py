"""What the bot kit, the protocol and the harness need from the engine, beyond its public names.

This module is not public Python, and may change in any release. It is the only way into the engine's
private modules and attributes: `make lint` refuses any other.
"""

from ._actions import cards_played
from ._bot import Answer, Bot, answer, seat_bot
from ._counts import unpack
from ._legal import FORCED, may_follow
from ._refusal import card_name, plural
from ._replay import seed_key
from ._rules import PRESETS, SETTINGS, Rules, allowed_text, house_rules
from ._statistics import PlayStatistics, count_round
from ._steps import decks_for_replay, events_until, play_step, position_at
from ._team import CANASTA_SIZE, Team
from ._view import View, find_early_stop

__all__ = [
    "CANASTA_SIZE",
    "FORCED",
    "PRESETS",
    "SETTINGS",
    "Answer",
    "PlayStatistics",
    "allowed_text",
    "answer",
    "card_name",
    "cards_played",
    "compact_view",
    "count_round",
    "decks_for_replay",
    "events_until",
    "find_early_stop",
    "house_rules",
    "may_follow",
    "meld_texts",
    "play_step",
    "plural",
    "position_at",
    "seat_bot",
    "seed_key",
    "set_deadline",
    "team_under",
]


def set_deadline(bot: Bot, deadline: float) -> None:
    """Set the moment, by `time.monotonic`, at which the bot's `time_left` reaches zero."""
    bot._deadline = deadline


def compact_view(view: View) -> tuple[bytes, str, tuple[Team, Team], bool]:
    """Return parts of a view without building or copying objects, for encoders that must be fast.

    They are the hand's counts by `Card.number`, the pile as text, the game's own teams, and whether `due`
    or `asked` has cards.
    """
    return unpack(view._hands[view.seat]), view._pile, view._teams, bool(view._due or view._asked)


def team_under(team: Team, rules: Rules, round: int) -> Team:
    """Return a team that was built by hand or decoded, with these rules applied to it as a `View` does."""
    return team._under(rules, round)


def meld_texts(team: Team) -> list[str]:
    """Return the team's open melds and then its canastas, each as text."""
    return [meld._text for meld in (*team._melds.values(), *team.canastas)]
