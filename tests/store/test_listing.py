import itertools
import random

import pytest

from handfoot_harness.store.errors import StorageError
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.listing import FAULTS, RESULTS, GameFilter, find_games


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("games")
    GameStore.create(folder, {})
    rows = [
        (number, *rng.sample("abc", 2), rng.choice([0, 0.5, 1]), rng.choice([None, None, "crash", "timeout"]))
        for number in rng.sample(range(1, 400), 200)
    ]
    with GameStore.open(folder, write=True) as store:
        with store.database.transaction() as connection:
            connection.executemany("INSERT INTO games VALUES (NULL, ?, '', 0, 0, ?, ?, 0, 0, ?, ?, 0)", rows)
        yield store


def matches(row, bot, result, fault):
    scores = [score for name, score in ((row.a, row.score), (row.b, 1 - row.score)) if bot in ("", name)]
    results = {RESULTS[int(2 - 2 * score)] for score in scores}
    faults = {row.fault, "any"} if row.fault else {"none"}
    return bool(scores) and result in {"", *results} and fault in {"", *faults}


def test_the_pages_of_every_filter_hold_exactly_its_games_newest_first(store):
    everything = sorted(store.rows(), key=lambda row: -row.number)
    for bot, result, fault in itertools.product(["", "a", "' OR 1 --"], ["", *RESULTS], ["", *FAULTS]):
        found, before = [], None
        while True:
            page = find_games(store, GameFilter(bot=bot, result=result, fault=fault, before=before), most=7)
            found += page.rows
            if not page.has_more:
                break
            before = page.rows[-1].number
        assert found == [row for row in everything if matches(row, bot, result, fault)]


def test_a_game_between_two_names_of_one_bot_is_listed_once(store):
    found = find_games(store, GameFilter(bot="x"), names=["a", "b"], most=500)
    assert len(found.rows) == 200


def test_a_damaged_row_is_reported_instead_of_listed(tmp_path):
    GameStore.create(tmp_path, {})
    with GameStore.open(tmp_path, write=True) as store:
        store.database.row("INSERT INTO games VALUES (NULL, 1, '', 0, 0, 'a', 'b', 'x', 0, 1, NULL, 0)")
        with pytest.raises(StorageError, match="damaged"):
            find_games(store, GameFilter())
