import subprocess
import sys
from collections import Counter

import pytest

import data_prep
from data_prep.toy import tell_stories, true_distribution


def test_stories_come_at_their_stated_rates():
    event = "PersonX finds a wallet"
    counts = Counter(story.target for story in tell_stories(200_000, seed=1) if story.event == event)
    assert {target: n / counts.total() for target, n in counts.items()} == pytest.approx(
        true_distribution(event), abs=0.02
    )
    assert true_distribution(event)["keeps the wallet"] == pytest.approx(0.4 * 0.35)


def test_the_background_changes_what_follows():
    story = tell_stories(1, seed=0)[0]
    assert len(true_distribution(story.event)) == 10
    assert sorted(true_distribution(story.event, story.context).values()) == pytest.approx(
        [0.08, 0.12, 0.2, 0.25, 0.35]
    )
    assert true_distribution("PersonX flies") == {}


def test_the_toy_corpus_is_repeatable_synthetic_and_needs_no_library():
    script = "import sys, data_prep; print(data_prep.load('toy').fingerprint, 'cwvae_tf' in sys.modules)"
    corpus = data_prep.load("toy")
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [corpus.fingerprint, "False"]
    assert corpus.state == "synthetic"
    assert not any(record.context for record in corpus.splits["train"])
