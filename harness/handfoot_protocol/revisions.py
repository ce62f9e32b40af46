"""Decide whether a bot is new enough for the games that it is to play."""

from handfoot import Rules
from handfoot.internal import house_rules
from handfoot_protocol.v1 import bot_pb2 as pb


def why_too_old(hello: pb.Hello, rules: Rules) -> str | None:
    """Say what a bot must update to play under these rules, or return None if it can play."""
    for name in ("protocol_revision", "rules_revision"):
        if not getattr(hello, name):
            return f"its hello gives {name} 0, but these games need 1 or later"
    if (used := house_rules(rules)) and hello.rules_revision < 2:
        return (
            f"its hello gives rules_revision {hello.rules_revision}, but these games need 2 or later for "
            f"their house rules ({', '.join(used)}). If it uses the Python kit, update the handfoot that it "
            "imports. Otherwise read the house rules in the current bot.proto, and send rules_revision 2"
        )
    return None
