import random

import numpy as np
import pytest

from cwvae_tf.text.batching import Pairs, round_width
from cwvae_tf.text.tokens import detokenize, tokenize
from cwvae_tf.text.vocabulary import END, SPECIAL_TOKENS, UNKNOWN, build_vocabulary
from data_prep import Record


def test_known_tokens():
    assert tokenize("PersonX's  ___ isn't OK?! Café") == (
        "personx",
        "'",
        "s",
        "___",
        "isn",
        "'",
        "t",
        "ok",
        "?!",
        "café",
    )
    assert tokenize("cafe\u0301") == ("café",)
    assert tokenize("\u201cX\u2019s\u201d") == ('"', "x", "'", "s", '"')
    assert detokenize(tokenize("PersonX's well-fed, happy.")) == "personx's well-fed, happy."


def test_readable_text_has_the_same_tokens():
    generator = random.Random(0)
    for _ in range(2_000):
        tokens = tokenize("".join(generator.choices("ab é'-,.!<_  ", k=12)))
        assert tokenize(detokenize(tokens)) == tokens


def test_vocabulary():
    records = [Record("go home", "rest rest", "xWant"), Record("go home", "rest now", "xNeed")]
    vocabulary = build_vocabulary(records, size=10, min_count=2, inherited=["<pad>", "<rel:old>", "far"])
    assert vocabulary.words == [*SPECIAL_TOKENS, "rest", "<rel:xNeed>", "<rel:xWant>", "go", "home", "far"]
    assert vocabulary.encode_input("Go now", "xWant") == [6, 7, UNKNOWN, END]
    assert vocabulary.encode_target("rest home") == [4, UNKNOWN, END]
    assert build_vocabulary(records, size=1).words[4:] == ["rest", "<rel:xNeed>", "<rel:xWant>"]


def test_no_text_can_spell_a_special_token_and_no_target_is_cut():
    vocabulary = build_vocabulary([Record("<pad> <end>", "<start> <unk>")], size=50)
    assert min(vocabulary.encode_input("<pad> <end> <start>")[:-1]) > END
    assert len(vocabulary.encode_target("end " * 900)) == 901
    assert len(vocabulary.encode_input("end " * 900)) == 201


@pytest.mark.parametrize("fixed_shapes", [False, True])
def test_an_epoch_has_every_pair_once_and_whole(fixed_shapes):
    generator = random.Random(0)
    records = [Record("a " * generator.randint(1, 20), f"w{n} " * generator.randint(1, 20)) for n in range(1_003)]
    vocabulary = build_vocabulary(records, size=2_000)
    pairs = Pairs(records, vocabulary, fixed_shapes=fixed_shapes)
    epoch = pairs.shuffled(8, pool=50, seed=(0, 0))
    batches = [pairs.batch(rows) for rows in epoch]
    found = [tuple(map(vocabulary.decode, row)) for b in batches for row in zip(b["event"], b["target"], strict=True)]
    assert sorted(found) == sorted((tokenize(record.event), tokenize(record.target)) for record in records)
    assert len(batches) == 126
    assert np.array_equal(np.concatenate(epoch), np.concatenate(pairs.shuffled(8, 50, (0, 0))))
    assert not np.array_equal(np.concatenate(epoch), np.concatenate(pairs.shuffled(8, 50, (0, 1))))
    if fixed_shapes:
        assert {batch["target"].shape[1] for batch in batches} <= {8, 12, 16, 24}
    else:
        assert np.mean([batch["target"].shape[1] for batch in batches]) < 15  # Random batches would average 19.


@pytest.mark.parametrize(("copies", "widths"), [(1, {48}), (2, {8, 24, 48})])
def test_a_gpu_gets_the_three_shapes_that_waste_least_or_one_if_an_epoch_is_short(copies, widths):
    """Widening the few 12s and 16s to 24 costs less than giving up 8 or 24 would."""
    counts = {6: 100, 10: 3, 14: 3, 22: 40, 40: 1}
    records = [Record("a " * words, "b") for words, count in counts.items() for _ in range(copies * count)]
    pairs = Pairs(records, vocabulary := build_vocabulary(records, size=10), fixed_shapes=True)
    pairs.keep_to_few_shapes(epoch := pairs.shuffled(1, pool=1, seed=[0]))
    events = [pairs.batch(rows)["event"][0] for rows in epoch]
    assert set(map(len, events)) == widths
    assert sorted(map(vocabulary.decode, events)) == sorted(tokenize(record.event) for record in records)


def test_rounded_widths():
    assert [round_width(width) for width in (1, 8, 9, 12, 13, 17, 25, 33, 49)] == [8, 8, 12, 12, 16, 24, 32, 48, 64]
