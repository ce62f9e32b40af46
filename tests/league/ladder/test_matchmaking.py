"""Who plays next."""

import itertools
from collections import Counter

from handfoot_harness.league.ladder.matchmaking import Matchmaker
from handfoot_harness.league.ladder.table_sharing import TableTime


def play(matchmaker, deals):
    pairs = []
    while len(pairs) < deals and (pair := matchmaker.next_pair()):
        matchmaker.count(pair, 1)
        pairs.append(pair)
    return pairs


def test_every_pairing_gets_its_turn_before_any_gets_far_ahead():
    matchmaker, met = Matchmaker({}, 1000), Counter()
    matchmaker.set_field(range(9))
    for pair in play(matchmaker, 2000):
        met[pair] += 1
        counts = [met[each] for each in itertools.combinations(range(9), 2)]
        assert max(counts) - min(counts) <= 2


def test_a_new_version_plays_every_deal_until_it_has_caught_up():
    matchmaker = Matchmaker(dict.fromkeys(itertools.combinations(range(5), 2), 10), 1000)
    matchmaker.set_field([1, 5, 3, 2, 0])
    pairs = play(matchmaker, 40)
    assert pairs[0] == (1, 5)
    assert Counter(pairs) == {(other, 5): 10 for other in range(4)}


def test_the_ladder_stops_scheduling_once_every_pairing_has_its_deals():
    matchmaker = Matchmaker({(0, 1): 7}, 3)
    matchmaker.set_field(range(3))
    assert Counter(play(matchmaker, 100)) == {(0, 2): 3, (1, 2): 3}
    matchmaker.count((0, 2), -1)
    assert play(matchmaker, 100) == [(0, 2)]


def test_a_bot_that_uses_its_whole_clock_gets_half_of_the_time_and_no_more():
    matchmaker, tables, slow = Matchmaker({}, 10**6), TableTime(), 5
    matchmaker.set_field(range(6))
    now, spent = 0.0, Counter()
    while now < 4000:
        pair = matchmaker.next_pair(without=tables.held_back(now))
        matchmaker.count(pair, 1)
        seconds = 40 if slow in pair else 0.5
        tables.seat(pair, now)
        tables.leave(pair, now := now + 2 * seconds, seconds)
        spent[slow in pair] += 2 * seconds
    assert 0.45 < spent[True] / now < 0.55
