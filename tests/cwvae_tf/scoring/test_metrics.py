import math
import random

import pytest
from nltk.translate import bleu_score

from cwvae_tf.scoring import metrics
from cwvae_tf.scoring.bigram import bigram_perplexity
from cwvae_tf.scoring.bleu import sentence_bleu
from cwvae_tf.scoring.consensus import rank_by_consensus, rank_by_samples
from cwvae_tf.scoring.items import Item, group_items, mostly_none
from cwvae_tf.scoring.protocols import derangement
from cwvae_tf.text.tokens import tokenize
from cwvae_tf.text.vocabulary import build_vocabulary
from data_prep import Record


def sentences(*texts):
    return [tokenize(text) for text in texts]


def nltk_bleu(output, references, order):
    smoothing = bleu_score.SmoothingFunction().method1
    return 100 * bleu_score.sentence_bleu(references, output, [1 / order] * order, smoothing)


def random_sentences(generator, count):
    return [tuple(generator.choices("abcd", k=generator.randint(1, 7))) for _ in range(count)]


@pytest.mark.parametrize("order", [2, 4])
def test_bleu_equals_nltk(order):
    generator = random.Random(order)
    for _ in range(2_000):
        output, *references = random_sentences(generator, generator.randint(2, 5))
        assert sentence_bleu(output, references, order) == pytest.approx(nltk_bleu(output, references, order), abs=1e-9)
    assert sentence_bleu((), [("a",)], order) == 0


def test_exact_matches_of_short_sentences():
    assert [round(sentence_bleu(tuple("abcd"[:n]), [tuple("abcd"[:n])]), 2) for n in (1, 2, 3, 4)] == [
        17.78,
        31.62,
        56.23,
        100,
    ]
    assert round(sentence_bleu(("a",), [("a",)], order=2), 2) == 31.62


def test_if_then_scores_average_outputs_and_then_items():
    items = [Item("a", references=sentences("to eat", "none")), Item("b", references=sentences("to nap"))]
    scores = metrics.if_then_scores(items, [sentences("to eat", "to eat", "zzz", "zzz"), sentences("nap")])
    one_word = 100 * math.sqrt(0.1)
    assert scores == pytest.approx(
        {
            "bleu": (50 + one_word * math.exp(-1)) / 2,
            "bleu_without_to": (one_word / 2 + one_word) / 2,
            "distinct1": 4 / 7,
            "distinct2": 1 / 7,
            "duplicates": 2 / 5,
        }
    )


def test_precision_keeps_duplicates_and_f_comes_from_the_means():
    right, other, wrong = sentences("a b c d", "e f g h", "z")
    items = [Item("1", references=[right, other, right]), Item("2", references=[right])]
    scores = metrics.precision_recall_scores(items, [[right] * 4 + [wrong], [right] + [wrong] * 4], n=5)
    assert scores == pytest.approx({"precision@5": 50, "recall@5": 75, "f@5": 60})
    assert metrics.precision_recall_scores(items, [[right], [right]], n=5) == {}
    assert metrics.first_output_scores(items, [[right, other], []]) == {"greedy_bleu": pytest.approx(50)}


def test_toy_scores():
    outputs = sentences("keeps the key", "keeps the key", "hurries home", "keeps the wallet")
    assert metrics.toy_scores([Item("PersonX finds a key")], [outputs]) == {"valid": 0.75, "coverage": 0.2}


def test_items_gather_rows_that_are_not_adjacent():
    records = [Record("A", "none", "x"), Record("b", "c", "x"), Record("a", "d", "y"), Record("a", "d", "x")]
    items = group_items([*records, Record("a", "d", "x")])
    assert [item.references for item in items] == [sentences("none", "d", "d"), sentences("c"), sentences("d")]
    assert not mostly_none(items[0])
    assert mostly_none(Item("a", references=sentences("NONE", "none", "d", "d", "e")))


def test_consensus_equals_its_definition():
    generator = random.Random(0)
    for _ in range(30):
        samples = generator.choices(random_sentences(generator, 6), k=12)
        gain = {s: sum(nltk_bleu(s, [o], 4) for j, o in enumerate(samples) if j != i) for i, s in enumerate(samples)}
        ranked = rank_by_consensus(samples, order=4)
        assert [gain[sample] for sample in ranked] == pytest.approx(sorted(gain.values(), reverse=True))


def test_reranking_equals_its_definition():
    generator = random.Random(0)
    for _ in range(30):
        candidates, samples = random_sentences(generator, 6), random_sentences(generator, 5)
        gain = {c: nltk_bleu(c, samples[:3], 2) + nltk_bleu(c, samples[3:], 2) for c in candidates}
        ranked = rank_by_samples(candidates, samples, order=2, references=3)
        assert [gain[c] for c in ranked] == pytest.approx(sorted(map(gain.get, candidates), reverse=True))


def test_the_bigram_model_by_hand():
    train = [Record("e", "a"), Record("e", "a")]
    probability = (2 - 0.75 + 0.75 * 3 / 7) / 2  # The same for "a" after the start, and for the end after "a".
    assert bigram_perplexity(train, train[:1], build_vocabulary(train, 9)) == pytest.approx(1 / probability)


def test_the_control_gives_no_item_its_own_event():
    for size in (2, 3, 50):
        order = derangement(size)
        assert sorted(order) == list(range(size))
        assert all(index != place for place, index in enumerate(order))
