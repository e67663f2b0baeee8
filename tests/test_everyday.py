"""The interval that the shipped models' card gives for one system's lead in good outputs."""

import pytest
from scipy.stats import binom

from benchmarks.everyday.__main__ import lead


def labels(good):
    return [{"event": f"event {n}", "good": str(int(k < count))} for n, count in enumerate(good) for k in range(10)]


def test_the_same_lead_on_every_sentence_has_no_spread_however_the_sentences_differ():
    assert lead(labels([1, 5, 9]), labels([0, 4, 8])[::-1]) == pytest.approx((10, 10, 10))


def test_whole_sentences_are_resampled():
    low, high = 100 / 30 * binom.ppf([0.025, 0.975], 30, 0.4)
    assert lead(labels([10] * 12 + [0] * 18), labels([0] * 30)) == pytest.approx((40, low, high))
