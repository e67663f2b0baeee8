"""Keras as people know it: layers, summaries, a plain `fit`, and callbacks."""

import csv
import json
from pathlib import Path

import keras
import numpy as np
import pytest

import cwvae_tf
from cwvae_tf import InputError, layers, make_batches, make_model, make_vocabulary, save_run
from cwvae_tf.backend import Layer
from cwvae_tf.backend.layer import sublayers
from tests.helpers import TINY, own_rows, write_own_data

PAIRS = [
    (f"{verb} the {thing}", f"{thing} {'is gone ' * n}{verb}")
    for n, verb in enumerate(["eat", "cut"])
    for thing in "abcd"
]
VOCABULARY = make_vocabulary(PAIRS)
FAMILIES = ["cvae+att+rec", "variational-seq2seq", "vrnmt", "cwvae"]


@pytest.mark.parametrize("name", FAMILIES)
def test_every_layer_has_a_call_and_is_made_again_from_its_config(name):
    for path, layer in sublayers(make_model(name, VOCABULARY, preset="tiny")):
        if isinstance(layer, Layer):
            assert "call" in vars(type(layer)), path
            stored = json.loads(json.dumps(keras.saving.serialize_keras_object(layer)))
            again = keras.saving.deserialize_keras_object(stored)
            assert (type(again), again.name) == (type(layer), layer.name)
            assert [w.shape for w in again.weights] == [w.shape for w in layer.weights]
            assert not {id(w) for w in again.weights} & {id(w) for w in layer.weights}


def test_names_do_not_depend_on_the_models_made_before():
    first, second = ({path: layer.name for path, layer in sublayers(make_model("vrnmt", VOCABULARY))} for _ in range(2))
    assert first == second
    assert not [path for path in first if path.startswith("_") or "._" in path]
    assert (first["from_latent"], first["encoder.forwards[0]"]) == ("from_latent", "forwards_0")


def test_a_layer_from_a_config_computes_the_same():
    encoder = layers.Encoder(layers.LSTMCell, 3, 4, 2, 0.5, name="mine", trainable=False)
    again = layers.Encoder.from_config(encoder.get_config())
    again.set_weights(encoder.get_weights())
    inputs = np.random.default_rng(0).standard_normal((1, 5, 3), "float32"), np.arange(5)[None] < 4
    assert np.array_equal(again(*inputs).summary, encoder(*inputs).summary)
    assert (again.name, again.trainable, again.dropout.rate) == ("mine", False, 0.5)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_summary_shows_names_and_true_shapes(name):
    model, printed = make_model(name, VOCABULARY, preset="tiny"), []
    model.summary(print_fn=lambda text, **_: printed.append(text), line_length=120)
    shapes = {
        cells[1].split()[0]: cells[2].strip() for line in printed[0].splitlines() if (cells := line.split("│"))[2:]
    }
    assert "?" not in printed[0]
    states = model.encode({"event": np.array([[4, 3]], "int32")})["event"].states
    assert shapes["encoder"] == f"(None, None, {states.shape[-1]})"
    assert shapes["predictor"] == f"(None, None, {VOCABULARY.output_size})"


@pytest.mark.both_backends
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_plain_compile_and_fit_learn_and_the_result_is_a_run():
    """The first two batches of an epoch may be of one width, which Keras would take for that of all."""
    sizes = {"embedding_size": 32, "hidden_size": 32}  # A narrower model can get stuck with two things confused.
    model = make_model("cvae+att", VOCABULARY, preset="tiny", dropout=0, encoder_layers=1, free_bits=0, **sizes)
    model.compile(keras.optimizers.Adam(0.01))
    batches = make_batches(PAIRS * 40, VOCABULARY, 16)
    history = model.fit(batches, validation_data=make_batches(PAIRS, VOCABULARY), epochs=48, verbose=0).history
    assert float(model.steps) == 48 * 20
    assert history["kl_weight"][0] < 0.3 < 0.99 < history["kl_weight"][-1]

    save_run("mine", model, VOCABULARY)
    run = cwvae_tf.load("mine")
    assert run.generate([event for event, _ in PAIRS], decoding="greedy") == [[target] for _, target in PAIRS]
    assert [row["dev_nll"] for row in run.folder.history()] == pytest.approx(history["val_nll"])
    with pytest.raises(InputError, match="already holds a run"):
        save_run("mine", model, VOCABULARY)
    with pytest.raises(InputError, match="--data"):
        run.evaluate()


@pytest.mark.slow
def test_compile_needs_no_argument_and_relations_and_stories_come_along():
    records = [tuple(row.values()) for row in own_rows()]
    vocabulary = make_vocabulary(records)
    model = make_model("cwvae", vocabulary, context=True, preset="tiny")
    model.compile()
    history = model.fit(make_batches(records, vocabulary, context=True), epochs=2, verbose=0).history
    assert history["nll"][1] < history["nll"][0]
    assert history["kl_context"][0] > 0
    assert save_run("a", model, vocabulary).relations == ["xIntent", "xReact"]
    report = save_run("b", model, vocabulary, data=write_own_data(Path("own.csv"))).evaluate(decoding="greedy")
    assert report["protocol"] == "if-then"


@pytest.mark.both_backends
def test_each_epoch_has_every_pair_once_in_a_new_order():
    pairs = [(f"e{n}", "t") for n in range(50)]
    batches, orders = make_batches(pairs, make_vocabulary(pairs), 8), []
    for _ in range(2):
        found = [batches[n][0] for n in range(7)] if hasattr(batches, "on_epoch_end") else list(batches)
        orders.append([int(index) for batch in found for index in np.array(batch["event"])[:, 0]])
        getattr(batches, "on_epoch_end", list)()
    assert len(batches) == 7
    assert sorted(orders[0]) == sorted(set(orders[1]))
    assert len(orders[0]) == 50
    assert orders[0] != orders[1]


@pytest.mark.parametrize("pairs", [[], ["an event"], [("an event", None)], {"event": "target"}])
def test_what_is_not_a_pair_is_refused(pairs):
    with pytest.raises(InputError, match=r"no pairs|Pair 1 must be two texts"):
        make_batches(pairs, VOCABULARY)


def test_starting_from_frequencies_and_from_another_model():
    @cwvae_tf.register_model("scaled")
    class Scaled(cwvae_tf.models.Seq2Seq):
        def __init__(self, config, shape):
            super().__init__(config, shape)
            self.scale = self.add_weight((), "ones")

    parent, child = (make_model("scaled", VOCABULARY, preset="tiny") for _ in range(2))
    parent.scale.assign(5.0)
    parent.steps.assign(9.0)
    cwvae_tf.start_from_frequencies(parent, PAIRS, VOCABULARY)
    cwvae_tf.start_from_run(child, VOCABULARY, parent, VOCABULARY)
    assert (float(child.scale), float(child.steps)) == (5, 0)
    odds = np.exp(child.predictor.bias)
    assert odds[VOCABULARY.ids["eat"]] / odds[VOCABULARY.ids["a"]] == pytest.approx((4 + 1) / (2 + 1))


def test_a_keras_regulariser_counts_in_the_loss():
    model = make_model("seq2seq", VOCABULARY, preset="tiny")
    model.predictor.bias.assign(np.ones(VOCABULARY.output_size))
    model.predictor.bias.regularizer = keras.regularizers.L1(0.5)
    assert float(model.compute_loss(y_pred={"nll": np.ones(1, "float32")})) == 1 + 0.5 * VOCABULARY.output_size


def train(callbacks, **settings):
    settings = TINY | {"model": "cvae", "encoder_layers": 1, "epochs": 3} | settings
    return cwvae_tf.train_model(
        "run", score=False, callbacks=callbacks, data=write_own_data(Path("own.csv")), **settings
    )


@pytest.mark.skipif(keras.backend.backend() != "tensorflow", reason="TensorBoard needs TensorFlow")
def test_tensorboard_gets_every_epoch_of_train_and_dev():
    import tensorflow as tf

    history = train([keras.callbacks.TensorBoard("logs")]).folder.history()
    for folder, column in (("train", "kl_z"), ("validation", "dev_kl_z")):
        [file] = Path("logs", folder).glob("events.*")
        events = list(tf.compat.v1.train.summary_iterator(str(file)))
        logged = {e.step: tf.make_ndarray(v.tensor) for e in events for v in e.summary.value if v.tag == "epoch_kl_z"}
        assert logged == pytest.approx({epoch: row[column] for epoch, row in enumerate(history)})


@pytest.mark.both_backends
def test_callbacks_see_one_training_and_can_steer_and_stop_it(capsys):
    calls = []
    watcher = keras.callbacks.LambdaCallback(
        on_train_begin=lambda logs: calls.append("begin"),
        on_train_batch_end=lambda batch, logs: calls.append(batch),
        on_train_end=lambda logs: calls.append("end"),
    )
    freezer = keras.callbacks.LearningRateScheduler(lambda epoch, rate: 0.0 if epoch else rate)
    stopper = keras.callbacks.EarlyStopping("val_loss", min_delta=1e-3, patience=1)
    callbacks = [watcher, freezer, stopper, keras.callbacks.CSVLogger("log.csv")]
    run = train(callbacks, model="seq2seq", epochs=9, patience=9, cosine_decay=False)
    assert calls == ["begin", *range(6), *range(6), "end"]
    assert "Stopped early: a callback asked for it." in capsys.readouterr().out
    before = Path("log.csv").read_text()
    logged = [float(row["val_loss"]) for row in csv.DictReader(before.splitlines())]
    assert logged == pytest.approx([row["dev_nll"] for row in run.folder.history()])
    cwvae_tf.train_model("run", resume=True, score=False, callbacks=callbacks)
    assert Path("log.csv").read_text() == before
