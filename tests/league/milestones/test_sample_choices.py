"""Which bots make the same choices as a sample. benchmarks/copies.py measures this on more bots and games."""

import inspect
from dataclasses import replace

import pytest

from handfoot import PARTNERS, play_game
from handfoot_bot.internal import load_copy
from handfoot_harness.bots.sources.samples import SAMPLES, sample_folders
from handfoot_harness.league.milestones.sample_choices import ALL_SAMPLES, seat_histories


def copied(folder, sample, old="", new="", games=4, rounds=4, **given):
    """The first sample that matches a sample in whose source one text is replaced."""
    source = (SAMPLES / sample / "main.py").read_text()
    assert old in source
    (folder / "mine.py").write_text(source.replace(old, new))
    bots, rules = (
        [load_copy(folder / "mine.py").kind, load_copy(SAMPLES / "greedy").kind],
        replace(PARTNERS, rounds=rounds),
    )
    records = [play_game(bots, rules, seed="s", deal=deal) for deal in range(games)]
    histories = [each for record in records for each in seat_histories(record, "s")]
    return next((each.name for each in ALL_SAMPLES if each.matches(histories, given)), None)


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        ("random", "", ""),
        ("greedy", "< TAKE_FROM", "< 9"),
        ("steady", "RISK_WEIGHT * risk", "-1.3 * risk"),
        ("expert", "", ""),
        ("expert", ", known=self.known.known_to(view.seat)", ""),
    ],
)
def test_a_sample_is_recognised_with_any_values(tmp_path, sample, old, new):
    assert copied(tmp_path, sample, old, new) == sample


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        ("greedy", 'len(view.effect("take").taken) < TAKE_FROM', "'R' in view.pile"),
        ("steady", "stock_size < 2 * view", "stock_size < 8 * view"),
    ],
)
def test_a_sample_with_one_new_rule_is_no_copy(tmp_path, sample, old, new):
    assert copied(tmp_path, sample, old, new) is None


@pytest.mark.parametrize(
    ("new", "given"),
    [("HAS_EVALUATOR = False", {}), ("CANDIDATES = 3", {"candidates": 3})],
    ids=["withheld", "searching"],
)
def test_the_engine_starter_is_recognised_by_its_random_numbers(tmp_path, new, given):
    change = "run(Searcher)", f"SAMPLES = 20\n{new}\nrun(Searcher)"
    found = copied(tmp_path, "engine-starters/python", *change, games=2, rounds=1, samples=20, **given)
    assert found == "engine-starter"


def test_every_sample_is_compared_and_its_parameters_can_be_set():
    assert {name.partition("-")[0] for name in sample_folders()} <= {each.name for each in ALL_SAMPLES}
    for each in ALL_SAMPLES:
        loaded = load_copy(SAMPLES / each.path)
        assert {name.upper() for name in loaded.params} <= inspect.unwrap(loaded.kind.act).__globals__.keys()
