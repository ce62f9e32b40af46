import ctypes
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.trials import random_rule_sets
from handfoot import FAMILY, PARTNERS, native, play_game, shuffled_deck
from handfoot.internal import PRESETS
from handfoot.native.evaluator.internal import PLAYER_WEIGHTS
from handfoot_bot import load

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def library():
    from training.examples import build_library

    return build_library()


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one_on_any_number_of_cores(
    library, tmp_path, monkeypatch
):
    from training import trainer
    from training.__main__ import FROM_TRAINED_WEIGHTS, self_play

    monkeypatch.setattr(trainer, "EXAMPLES_PER_ITERATION", trainer.BATCH_SIZE)
    monkeypatch.setattr(trainer, "ITERATIONS_PER_CHECKPOINT", 3)
    schedule = trainer.Schedule(12 * trainer.BATCH_SIZE, FROM_TRAINED_WEIGHTS)
    start, fill = PLAYER_WEIGHTS.read_bytes(), self_play(library)

    def fill_until_stopped(weights, seed, iteration, decay, buffer):
        if iteration == 4:
            raise InterruptedError
        fill(weights, seed, iteration, decay, buffer)

    def train(fill, name, cores):
        with ThreadPoolExecutor(cores) as players:
            return trainer.train(fill, schedule, start, tmp_path / f"{name}.checkpoint", players)

    with pytest.raises(InterruptedError):
        train(fill_until_stopped, "resumed", 1)
    early = (tmp_path / "resumed.weights").read_bytes()
    assert start != early != train(fill, "resumed", 1) == train(fill, "unbroken", 3)


@pytest.mark.parametrize("rules", [PARTNERS, replace(FAMILY, clean_bonus=900, wilds="half")])
def test_the_networks_in_c_and_in_jax_agree(library, rules):
    import jax

    from training.examples import EXAMPLE, ExampleBuffer, as_network, to_batches
    from training.network import SHAPES, predict, to_weights

    rng = np.random.default_rng(0)
    parameters = {name: rng.normal(0, 0.12, shape).astype("f4") for name, shape in SHAPES.items()}
    network = as_network(library, to_weights(parameters))
    position, cache = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(16384)
    library.hf_cache_init(cache, network)

    class Value(ctypes.Structure):
        _fields_ = (("points", ctypes.c_float), ("win", ctypes.c_float))

    library.hf_evaluate.restype = Value
    state = native.Round(rules, shuffled_deck(rules, "agree"), 1, (900, 0))
    while not state.is_over:
        action = state.choose()
        if not action.startswith(("ask", "yes", "no")):
            library.hf_position_of(ctypes.byref(state._state), False, position)
            library.hf_position_apply(position, action.number)
            examples = np.zeros(1, EXAMPLE)
            library.add_example(ctypes.byref(ExampleBuffer(examples.ctypes.data, 1)), position)
            batch = {name: field[0] for name, field in to_batches(examples, 1, rng).items()}
            points, logit = jax.jit(predict)(parameters, batch)
            value = library.hf_evaluate(cache, position)
            assert value.points == pytest.approx(float(points[0]), abs=0.05)
            assert value.win == pytest.approx(float(jax.nn.sigmoid(logit[0])), abs=0.002)
        state.apply(action)


@pytest.mark.parametrize("seed", range(8))
def test_the_benchmarks_players_in_c_make_the_moves_of_steady_and_expert(library, seed):
    from training.examples import as_network

    class Habits(ctypes.Structure):
        _fields_ = [(name, ctypes.c_int) for name in ("pile", "lead", "keeps_pairs", "hoards_above")]

    library.steady_habits.restype = Habits
    habits, network = library.steady_habits(), as_network(library, PLAYER_WEIGHTS.read_bytes())
    rules = [*PRESETS.values(), *random_rule_sets(4, "moves").values()][seed]
    record, totals = play_game([load("expert"), load("steady")], rules, seed="moves"), (0, 0)
    for number, played in enumerate(record.rounds):
        state = native.Round(rules, played.deck, number, totals)
        for action in played.actions:
            if state.to_act % 2:
                assert (
                    library.habitual_action(ctypes.byref(state._state), ctypes.byref(habits)) == action.number
                )
            else:
                assert library.hf_expert_action(network, ctypes.byref(state._state)) == action.number
            state.apply(action)
        totals = (totals[0] + state.scores[0], totals[1] + state.scores[1])
