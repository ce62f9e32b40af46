import copy
import json
import random
from dataclasses import replace

import pytest

from handfoot import DUEL, PARTNERS, Forfeit, Game, Reason, Record, RecordError, Rules, replay, verify
from tests.engine.positions import finished_game

SMALL = Rules(decks=2, hand_size=10, rounds=2)


@pytest.fixture(scope="module")
def record():
    names = ("ada", "bo") * 2
    played = finished_game(SMALL).record()
    return replace(played, seats=names, hashes=names, game=1, pairing="0-1", deal=0, swapped=False)


@pytest.fixture
def written(record):
    return json.loads(json.dumps(record.to_json()))


def forfeited():
    game = Game.from_seed("test", SMALL)
    game.apply("draw")
    game.forfeit(Forfeit(1, Reason.CRASH, "boom"))
    return game.record()


def test_a_record_survives_json(record, written):
    assert Record.from_json(written) == record
    assert Record.from_json(forfeited().to_json()) == forfeited()


def test_a_writer_gives_the_basic_settings_and_no_house_rule_that_is_as_usual(written):
    assert " ".join(written["rules"]) == "players decks hand_size rounds out_bonus out_clean out_dirty"


def test_a_reader_fills_missing_settings_from_partners_and_does_without_seats(written):
    written["rules"] = {"rounds": 2}
    del written["seats"]
    read = Record.from_json(written)
    assert (read.rules, read.seats) == (replace(PARTNERS, rounds=2), None)


def test_a_reader_refuses_an_unknown_setting_and_names_the_nearest(written):
    written["rules"]["hand_sise"] = 5
    with pytest.raises(RecordError, match="unknown setting 'hand_sise': did you mean 'hand_size'"):
        Record.from_json(written)


def test_a_reader_ignores_other_unknown_keys(record, written):
    written["venue"] = written["rounds"][0]["mood"] = [1]
    assert Record.from_json(written) == record


def test_letter_case_and_spaces_make_no_difference(record, written):
    written["Rules "] = {f" {key.upper()}": value for key, value in written.pop("rules").items()}
    first = written["rounds"][0]
    first["deck"] = " ".join(first["deck"].lower())
    first["Actions"] = [action.swapcase() for action in first.pop("actions")]
    assert Record.from_json(written) == record


def test_a_setting_given_twice_is_refused():
    assert Rules.from_json({"Players": 2, "decks": 3}) == DUEL
    with pytest.raises(ValueError, match="decks is given twice"):
        Rules.from_json({"decks": 3, "Decks": 4})


def test_legal_lists_are_written_in_ascii_order_and_checked(record):
    written = record.to_json(legal=True)
    legal = written["rounds"][1]["legal"]
    assert all(actions == sorted(actions) for actions in legal)
    verify(Record.from_json(written))
    legal[1].pop()
    with pytest.raises(RecordError, match="round 1, action 1: the legal list is wrong"):
        verify(Record.from_json(written))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r: r.update(format=2), "format 2 is not known"),
        (lambda r: r.pop("totals"), "totals is missing"),
        (lambda r: r.update(totals=[0, 1]), r"totals are \[0, 1\], but"),
        (lambda r: r.update(totals=[0, 10**30]), "64 bits"),
        (lambda r: r.update(seats=["ada"]), "each of the 4 seats"),
        (lambda r: r["rounds"].pop(), "call for 2 rounds"),
        (lambda r: r["rounds"][1].update(deck="KK"), "round 1: deck"),
        (lambda r: r["rounds"][1].update(scores=[1, 2]), r"round 1: scores are \[1, 2\], but"),
        (lambda r: r["rounds"][1].update(legal=[]), "one list for each action"),
        (lambda r: r["rounds"][1]["actions"].pop(), "stop before the round is over"),
        (lambda r: r["rounds"][1]["actions"].append("draw"), "the round is over"),
        (lambda r: r["rounds"][1]["actions"].insert(0, "take"), "round 1, action 0: .* pile is empty"),
        (lambda r: r["rounds"][1]["actions"].insert(2, "pass"), "round 1, action 2: 'pass' is not an"),
        (lambda r: r.update(forfeit={"seat": 4, "reason": "crash"}), "seat must be from 0 to 3"),
        (lambda r: r.update(forfeit={"seat": 0, "reason": "bored"}), "reason must be one of"),
        (lambda r: r.update(forfeit={"seat": 0, "reason": "crash"}), "has no scores"),
    ],
)
def test_a_fault_is_reported_with_its_place_and_cause(written, spoil, cause):
    spoil(written)
    with pytest.raises(RecordError, match=cause):
        verify(Record.from_json(written))


def test_decks_are_checked_against_a_seed(record):
    verify(record, seed="test")
    with pytest.raises(RecordError, match="round 0: the deck does not come from this seed"):
        verify(record, seed="other")
    with pytest.raises(RecordError, match="pairing or deal is missing"):
        verify(replace(record, deal=None), seed="test")


# Fuzzing


def nested(wrap):
    value = None
    for _ in range(5000):
        value = wrap(value)
    return value


ODD = [
    *(None, True, False, 0, 1, -1, 2, 4, 20, 2**63, -(10**5000), 1.0, float("nan"), float("inf")),
    *("", " ", "draw", "discard K", "crash", "K" * 100_000, "?", "ß", "\ud800", "\x00\x1b[2J\n", b"draw"),
    *([], [[]], [0, 0], [None] * 4, ["\udfff"] * 4, {}, {1: 2}, {"\x1b": 1}, {"seat": 0, "reason": "crash"}),
    nested(lambda value: [value]),
    nested(lambda value: {"rules": value}),
]
KEYS = [
    "format",
    "rules",
    "Rules",
    "rounds",
    "legal",
    "scores",
    "forfeit",
    "deal",
    "decks",
    "\ud800",
    3,
    None,
]


def mutated(value, rng):
    """A copy with one change, at any depth."""
    if isinstance(value, str) and value and rng.random() < 0.5:
        at = rng.randrange(len(value))
        return value[:at] + rng.choice(["", "K", "?", "\ud800", "\x1b"]) + value[at + 1 :]
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return rng.choice(ODD)
    value = copy.copy(value)
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    if (roll := rng.random()) < 0.8:
        value[key] = mutated(value[key], rng)
    elif roll < 0.9:
        del value[key]
    elif isinstance(value, dict):
        value[rng.choice(KEYS)] = rng.choice(ODD)
    else:
        value.insert(key, rng.choice(value))
    return value


def is_fit_to_show(error):
    return str(error).isprintable() and len(str(error)) < 1500 and "set_int_max_str_digits" not in str(error)


@pytest.mark.parametrize("tries", [3000, pytest.param(60_000, marks=pytest.mark.slow)])
def test_a_mangled_record_is_read_whole_or_refused_in_one_line(record, tries):
    rng, accepted = random.Random(tries), 0
    sound = [record.to_json(), record.to_json(legal=True), forfeited().to_json(legal=True)]
    for _ in range(tries):
        data = rng.choice(sound)
        for _ in range(rng.randint(1, 2)):
            data = mutated(data, rng)
        try:
            read = Record.from_json(data)
            verify(read, seed=rng.choice([None, "test"]))
        except RecordError as error:
            assert is_fit_to_show(error)
            continue
        accepted += 1
        again = json.loads(json.dumps(read.to_json(), ensure_ascii=False, allow_nan=False).encode())
        assert Record.from_json(again).to_json() == read.to_json()
    assert 0 < accepted < tries / 2


def test_mangled_settings_are_playable_or_refused_in_one_line():
    rng, accepted = random.Random(0), set()
    for _ in range(5000):
        try:
            accepted.add(Rules.from_json(mutated(DUEL.to_json(), rng)))
        except ValueError as error:
            assert is_fit_to_show(error)
    assert len(accepted) > 10
    assert all(finished_game(rules).is_over for rules in accepted)


@pytest.mark.parametrize("actions", [0, 1, 50, "a round"])
def test_the_record_of_a_game_in_progress_can_be_replayed(actions):
    game = Game.from_seed("s", DUEL)
    while game.round.round == 0 and len(game.record().rounds[0].actions) != actions:
        game.apply(game.legal[0])
    record = Record.from_json(game.record().to_json(legal=True))
    verify(record)
    *_, (state, action) = replay(record)
    assert (state.view(), action, record.is_finished, record.winner) == (game.view(), None, False, None)
