"""What the shipped models' card says of good outputs: one system's lead, and the ideas in a list."""

import pytest
from scipy.stats import binom

from benchmarks.everyday.__main__ import ideas_in_a_list, lead


def labels(good):
    return [{"event": f"event {n}", "good": str(int(k < count))} for n, count in enumerate(good) for k in range(10)]


def test_the_same_lead_on_every_sentence_has_no_spread_however_the_sentences_differ():
    assert lead(labels([1, 5, 9]), labels([0, 4, 8])[::-1]) == pytest.approx((10, 10, 10))


def test_whole_sentences_are_resampled():
    low, high = 100 / 30 * binom.ppf([0.025, 0.975], 30, 0.4)
    assert lead(labels([10] * 12 + [0] * 18), labels([0] * 30)) == pytest.approx((40, low, high))


def test_rewordings_are_one_idea_and_a_list_with_no_good_output_still_counts():
    lists = {"xNeed": ["1", "1", "2", ""], "xWant": ["1"], "oWant": ["", ""]}
    rows = [{"event": "I nap", "relation": name, "idea": idea} for name, ideas in lists.items() for idea in ideas]
    assert ideas_in_a_list(rows) == 1
