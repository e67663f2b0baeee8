"""Sentence BLEU, equal to NLTK's with smoothing method 1, which both papers' lines of work use.

No sacrebleu setting gives that for an output shorter than the n-gram order. Its formula does, given floor
smoothing and totals of at least 1, so the counts are made here.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache

from sacrebleu.metrics import BLEU

Sentence = tuple[Hashable, ...]  # Words, or their ids.
Ngrams = tuple[Hashable, ...]  # A 1-gram is a word. A longer one is a pair: a shorter one, and the word that follows.


def numbered(ngrams: Ngrams) -> Ngrams:
    """The same n-grams, all different: a repeat becomes (None, n-gram, which repeat)."""
    if len(set(ngrams)) == len(ngrams):  # Few sentences have a repeat, and counting is slow.
        return ngrams
    return tuple((None, ngram, k) if k else ngram for ngram, count in Counter(ngrams).items() for k in range(count))


@lru_cache(maxsize=50_000)
def ngrams_of(sentence: Sentence, order: int) -> tuple[Ngrams, ...]:
    """Its n-grams for n = 1 to `order`. They are kept as tuples, which cost the garbage collector less than sets do.

    Numbering the repeats turns BLEU's clipped counts into set operations: the matches of two sentences are an
    intersection, and the most that several references allow is a union.
    """
    by_order = [sentence]
    for n in range(1, order):
        by_order.append(tuple(zip(by_order[-1], sentence[n:], strict=False)))
    return tuple(map(numbered, by_order))


@lru_cache(maxsize=50_000)
def bleu_of_counts(matches: tuple[int, ...], length: int, reference_length: int) -> float:
    """BLEU from the clipped matches of each n-gram order, and the lengths of the output and the reference."""
    totals = [max(1, length - n) for n in range(len(matches))]
    return BLEU.compute_bleu(
        list(matches), totals, length, reference_length, "floor", 0.1, max_ngram_order=len(matches)
    ).score


@lru_cache(maxsize=50_000)
def nearest(lengths: tuple[int, ...], length: int) -> int:
    """The first of `lengths` that is nearest to `length`."""
    return min(lengths, key=lambda each: abs(each - length))


class References:
    """The right answers of one item, counted once and then held against any number of outputs."""

    def __init__(self, references: Sequence[Sentence], order: int) -> None:
        self.order, self.lengths = order, tuple(sorted(set(map(len, references))))
        self.ngrams = {ngram for each in references for ngrams in ngrams_of(each, order) for ngram in ngrams}

    def bleu(self, output: Sentence) -> float:
        """From 0 to 100. Of two references equally near in length, the shorter sets the brevity penalty."""
        if self.ngrams.isdisjoint(output):
            return 0.0
        matches, length = tuple(map(len, map(self.ngrams.intersection, ngrams_of(output, self.order)))), len(output)
        return bleu_of_counts(matches, length, nearest(self.lengths, length))


def sentence_bleu(output: Sentence, references: Sequence[Sentence], order: int = 4) -> float:
    """One output against all its references at once, from 0 to 100. For many outputs, keep a `References`."""
    return References(references, order).bleu(output)


def pairwise_bleu(outputs: Sequence[Sentence], references: Sequence[Sentence], order: int = 4) -> list[list[float]]:
    """BLEU against one reference at a time: a row for each output, a column for each reference."""
    singles = [References([reference], order) for reference in references]
    return [[single.bleu(output) for single in singles] for output in outputs]
