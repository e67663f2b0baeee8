import numpy as np
import pytest

from cwvae_tf.scoring import metrics
from cwvae_tf.scoring.bootstrap import BLOCKS, block_of, in_blocks, paired_bootstrap, task_blocks
from cwvae_tf.scoring.items import Item
from cwvae_tf.scoring.protocols import Task

EVENTS = [f"event {number}" for number in range(2_000)]


def system(values):
    return in_blocks(EVENTS, values, np.ones(len(EVENTS)))


def noise(seed, scale=1.0):
    return np.random.default_rng(seed).normal(0, scale, len(EVENTS))


def test_an_event_has_one_block_however_it_is_typed():
    assert block_of("PersonX  eats") == block_of("personx eats")
    assert set(map(block_of, EVENTS)) == set(range(BLOCKS))


def test_what_both_systems_find_hard_cancels_out():
    hardness = noise(0, scale=50)
    assert paired_bootstrap([[system(hardness + 2)]], [[system(hardness)]]) == pytest.approx((2, 2, 2), abs=1e-3)


def test_intervals_are_as_wide_as_the_textbook_says():
    found = [paired_bootstrap([[system(noise(seed))]], [[system(np.zeros(len(EVENTS)))]]) for seed in range(20)]
    assert [each.mean for each in found] == pytest.approx([noise(seed).mean() for seed in range(20)], abs=1e-4)
    assert np.mean([each.high - each.low for each in found]) == pytest.approx(2 * 1.96 / len(EVENTS) ** 0.5, rel=0.1)


def test_seeds_that_disagree_widen_the_interval_and_cells_are_averaged():
    low, high, zero = (system(np.full(len(EVENTS), value)) for value in (-1.0, 3.0, 0.0))
    assert paired_bootstrap([[low, high]], [[zero]]) == pytest.approx((1, -1, 3))
    assert paired_bootstrap([[low], [high]], [[zero]]) == pytest.approx((1, 1, 1))


def test_blocks_add_up_to_the_score():
    items = [Item(event, references=[("to", "eat", str(n % 3))]) for n, event in enumerate(EVENTS[:300])]
    outputs = [[("to", "eat", str(n % 5)), ("eat",)] for n in range(300)]
    blocks = task_blocks(Task("", items, 10, metrics.if_then_scores), outputs)["bleu"]
    assert sum(blocks["counts"]) == 300
    assert sum(blocks["totals"]) / 300 == pytest.approx(metrics.if_then_scores(items, outputs)["bleu"], abs=1e-3)
