"""Decoding on a model that is a table, so that the right answers can be worked out by hand."""

import itertools
from collections import Counter

import numpy as np
import pytest

from cwvae_tf.config.request import Request
from cwvae_tf.inference.beam import beam_search
from cwvae_tf.inference.hypotheses import Hypotheses
from cwvae_tf.inference.sampling import greedy, sample
from cwvae_tf.text.vocabulary import END, START
from data_prep import InputError

pytestmark = pytest.mark.both_backends

A, B = 4, 5
# p(next | previous) over <pad>, <unk>, <start>, <end>, A, B. Greedy takes A, but B is the likelier whole output.
TABLE = np.full((6, 6), 1e-9)
TABLE[START] += [0, 0.25, 0, 0.25, 0.3, 0.2]
TABLE[A] += [0, 0, 0, 0.3, 0.4, 0.3]
TABLE[B] += [0, 0, 0, 0.9, 0.06, 0.04]


def hypotheses(tables, max_words):
    def step(condition, state, previous):
        return np.log(condition["table"][np.arange(len(previous)), previous], dtype="float32"), state

    return Hypotheses(step, {"table": np.array(tables)}, {"hidden": np.zeros(len(tables))}, max_words)


def test_greedy_never_writes_unknown_or_nothing_and_stops_at_the_limit():
    [output] = greedy(hypotheses([TABLE], max_words=3))
    assert output.ids == (A, A, A)
    assert output.log_prob == pytest.approx(np.log(0.3 * 0.4 * 0.4 * 0.3))


def test_a_state_is_any_nest_and_follows_its_hypothesis():
    """This one counts the times that A was read, and forbids a second."""

    def step(condition, state, previous):
        seen = state["counts"][1][0] + (previous == A)
        log_probs = np.log(TABLE[previous]) - 99 * np.outer(seen, np.arange(6) == A)
        return log_probs.astype("float32"), {"counts": [seen[:, None], (seen,)]}

    [outputs] = beam_search(Hypotheses(step, (), {"counts": [np.zeros((1, 0)), (np.zeros(1),)]}, 3), width=6)
    assert sorted(output.ids for output in outputs) == [(A,), (A, B), (A, B, B), (B,), (B, A), (B, B)]


def test_beam_search_finds_what_greedy_misses():
    [outputs] = beam_search(hypotheses([TABLE], max_words=3), width=3)
    assert [output.ids for output in outputs] == [(B,), (A,), (A, B)]
    assert np.exp([output.log_prob for output in outputs]) == pytest.approx([0.18, 0.09, 0.081])


def plain_beam_search(table, width, max_words):
    live, finished = [((), 0.0)], []
    for _ in range(max_words):
        longer = [((*ids, w), s + np.log(table[(START, *ids)[-1], w])) for ids, s in live for w in range(4, len(table))]
        live = sorted(longer, key=lambda hypothesis: -hypothesis[1])[:width]
        finished += [(ids, score + np.log(table[ids[-1], END])) for ids, score in live]
    return [ids for ids, _ in sorted(finished, key=lambda output: -output[1])[:width]]


@pytest.mark.parametrize("width", [1, 2, 5, 30])
def test_the_batched_beam_with_its_pruning_equals_a_plain_one(width):
    tables = np.random.default_rng(width).dirichlet(np.full(11, 0.5), size=(40, 11))
    for table, outputs in zip(tables, beam_search(hypotheses(tables, max_words=3), width), strict=True):
        assert [output.ids for output in outputs] == plain_beam_search(table, width, 3)


@pytest.mark.parametrize("temperature", [1.0, 0.5])
def test_samples_come_at_the_model_s_rates(temperature):
    outputs = sample(hypotheses([TABLE] * 20_000, 2), np.random.default_rng(0).random((20_000, 3)), temperature)
    tempered = TABLE ** (1 / temperature)
    first, later = tempered[START] / tempered[START, A:].sum(), tempered / tempered.sum(axis=1, keepdims=True)
    expected = {(a,): first[a] * later[a, END] for a in (A, B)}
    expected |= {(a, b): first[a] * later[a, b] for a, b in itertools.product((A, B), repeat=2)}
    counts = Counter(output.ids for output in outputs)
    assert {ids: count / 20_000 for ids, count in counts.items()} == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"decoding": "bean"}, "beam, greedy, sample, latent, consensus"),
        ({"n": 0}, "from 1 to 1,000"),
        ({"n": 1_001}, "from 1 to 1,000"),
        ({"seed": -1}, "seed must be"),
        ({"decoding": "sample", "temperature": 0}, "use greedy"),
        ({"temperature": 0.5}, "no temperature"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(InputError, match=message):
        Request(**arguments)
