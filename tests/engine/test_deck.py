"""Stored seeds depend on these values, so they may never change."""

from collections import Counter

from handfoot import DUEL, PARTNERS, seat_seed, shuffled_deck


def test_the_shuffle_is_pinned():
    assert shuffled_deck(PARTNERS, "example").startswith("2TT54X42Q6XB72TTQ42Q7K6T72")
    assert shuffled_deck(DUEL, "é", pairing="2-5", deal=7, round=2) == (
        "QA6T72RA67Q74R7562AT8Q5XB4Q55T725A8J52XA29TA4XK2RA99A645QJ29JX7JBXQ9657R8JTTJK56B468K8Q2T24B4KA64K4T"
        "KTQJ7JQQJ7J56A87T2AK8459BQTAK96994J88986K8Q29KXRR6J789K754T2KB"
    )


def test_the_seats_seeds_are_pinned():
    seeds = [7185888704994727, 7551978924642375, 5733814104916313, 661673877793046]
    assert [seat_seed("example", seat) for seat in range(4)] == seeds


def test_seed_pairing_deal_and_round_each_change_the_deck():
    changes = [{}, {"seed": "b"}, {"pairing": "0-2"}, {"deal": 1}]
    assert len({seat_seed(**{"seed": "a", **change}, seat=0) for change in changes}) == 4
    assert len({shuffled_deck(DUEL, **{"seed": "a", **change}) for change in [*changes, {"round": 1}]}) == 5


def test_the_first_and_the_last_card_are_any_card_alike():
    decks = [shuffled_deck(DUEL, "even", deal=deal) for deal in range(2700)]
    for place in (0, -1):
        counts = Counter(deck[place] for deck in decks)
        expected = {card: 100 if card in "XRB" else 200 for card in "456789TJQKA2XRB"}
        chi_squared = sum((counts[card] - mean) ** 2 / mean for card, mean in expected.items())
        assert chi_squared < 36.1  # 14 degrees of freedom, p = 0.001
