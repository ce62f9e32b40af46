"""This module derives decks and seats' seeds from a run's seed.

docs/records.md specifies both, and neither may change.
"""

import struct
from operator import mod

from ._arguments import check_rules, seed_text
from ._cards import ONE_DECK
from ._rules import Rules


def shuffled_deck(rules: Rules, seed: str, *, pairing: str = "0-1", deal: int = 0, round: int = 0) -> str:
    """Return the deck of one round. It is the same on any machine and any Python version."""
    import hashlib  # loads OpenSSL, which a bot that never deals need not wait for

    check_rules(rules)
    cards = list(ONE_DECK * rules.decks)
    stream = hashlib.shake_256(_keyed(seed, f"deck/{pairing}/{deal}/{round}")).digest(8 * len(cards))
    numbers = struct.unpack(f">{len(cards)}Q", stream)
    # Fisher-Yates. Reducing 64 bits modulo at most 540 leaves a bias below 2**-54.
    for i, j in enumerate(map(mod, numbers, range(1, len(cards) + 1))):
        cards[i], cards[j] = cards[j], cards[i]
    return "".join(cards)


def seat_seed(seed: str, seat: int, *, pairing: str = "0-1", deal: int = 0) -> int:
    """Return a seed for one seat's own randomness. It reveals nothing about the decks.

    It has 53 bits, so that it is exact in languages whose numbers are doubles.
    """
    return int.from_bytes(_keyed(seed, f"seat/{pairing}/{deal}/{seat}")[:8], "big") >> 11


def _keyed(seed: str, label: str) -> bytes:
    """Return the HMAC of a label, with the seed as its key."""
    import hmac

    return hmac.digest(
        seed_text(seed).encode("utf-8", "surrogatepass"), label.encode("utf-8", "surrogatepass"), "sha256"
    )
