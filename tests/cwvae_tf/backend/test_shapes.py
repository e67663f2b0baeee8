"""What saves a GPU calls and compiling changes no result."""

import numpy as np
import pytest
from keras import ops

import cwvae_tf
import data_prep
from cwvae_tf.backend.shapes import in_one_pass, with_few_shapes
from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.inference.likelihood import log_weights
from cwvae_tf.text.batching import Pairs

pytestmark = pytest.mark.both_backends


def test_parts_of_one_shape_share_a_call_and_get_their_own_rows_back():
    calls = []

    def function(ids):
        calls.append(tuple(ids.shape))
        return {"sum": ops.sum(ids, axis=1)}

    parts = {"event": [[1, 2], [3, 4]], "context": [[1, 1, 1], [2, 2, 2]], "target": [[5, 6], [7, 8]]}
    found = in_one_pass(function, {name: ops.array(ids) for name, ids in parts.items()})
    assert {name: np.array(each["sum"]).tolist() for name, each in found.items()} == {
        "event": [3, 7],
        "context": [3, 6],
        "target": [11, 15],
    }
    assert calls == [(4, 2), (2, 3)]


def test_a_compiled_size_serves_a_somewhat_smaller_batch_of_the_same_width():
    shapes = []
    doubled = with_few_shapes(lambda array: shapes.append(array.shape) or 2 * array)
    for rows, width in ((100, 1), (30, 1), (10, 1), (30, 2)):
        array = np.arange(rows * width).reshape(rows, width)
        assert np.array_equal(doubled(array), 2 * array)
    assert shapes == [(128, 1), (128, 1), (16, 1), (32, 2)]


def test_all_the_draws_in_one_call_give_the_weights_of_one_draw_at_a_time():
    records = data_prep.load("toy").splits["train"][:5]
    vocabulary = cwvae_tf.make_vocabulary(records)
    compiled, pairs = CompiledModel(cwvae_tf.make_model("cvae", vocabulary, preset="tiny")), Pairs(records, vocabulary)
    found = []
    for compiled.on_device in (False, True):
        found.append(log_weights(compiled, pairs, samples=53, seed=0))  # More than one call's worth
    assert found[1] == pytest.approx(found[0], abs=1e-3)
    assert found[0].std(axis=1).min() > 0.01
