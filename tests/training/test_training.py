import ctypes

import numpy as np
import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def library():
    from training.examples import build_library

    return build_library()


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(library, tmp_path):
    from training.__main__ import train_player
    from training.trainer import Schedule

    schedule = Schedule({200: 0, 400: 1})
    early = train_player(library, Schedule({100: 0}), tmp_path / "resumed.checkpoint")
    resumed = train_player(library, schedule, tmp_path / "resumed.checkpoint")
    assert early != resumed == train_player(library, schedule, tmp_path / "unbroken.checkpoint")


def test_the_networks_in_c_and_in_jax_agree(library):
    import jax

    from handfoot import PARTNERS, native, shuffled_deck
    from training.examples import EXAMPLE, ExampleBuffer, as_network, to_batches
    from training.network import SHAPES, predict, to_weights

    rng = np.random.default_rng(0)
    parameters = {name: rng.normal(0, 0.15, shape).astype("f4") for name, shape in SHAPES.items()}
    network = as_network(library, to_weights(parameters, np.array([1400, 1600])))
    position, cache = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(16384)
    library.hf_cache_init(cache, network)

    class Value(ctypes.Structure):
        _fields_ = (("points", ctypes.c_float), ("win", ctypes.c_float))

    library.hf_evaluate.restype = Value
    state = native.Round(PARTNERS, shuffled_deck(PARTNERS, "agree"), 1, (900, 0))
    while not state.is_over:
        action = state.choose()
        if not action.startswith(("ask", "yes", "no")):
            library.hf_position_of(ctypes.byref(state._state), False, position)
            library.hf_position_apply(position, action.number)
            examples = np.zeros(1, EXAMPLE)
            library.add_example(ctypes.byref(ExampleBuffer(examples.ctypes.data, 1)), network, position)
            batch = {name: field[0] for name, field in to_batches(examples, 1, rng).items()}
            points, logit = jax.jit(predict)(parameters, batch)
            value = library.hf_evaluate(cache, position)
            assert value.points == pytest.approx(float(points[0]), abs=0.05)
            assert value.win == pytest.approx(float(jax.nn.sigmoid(logit[0])), abs=0.002)
        state.apply(action)
