"""Kiyomaru et al., 5.1: raters label candidate next events, and those that pass become a multi-reference test set."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cwvae_tf.studies.judging.study import Entry, filled_rows, one_to_five
from cwvae_tf.text.tokens import tokenize
from data_prep import Corpus, InputError, Record
from data_prep.vectors import find_vectors, read_vectors

NEIGHBOURS = 20
FOLLOWS = 5
COLUMNS = ("A", "B", "label")
INSTRUCTIONS = """\
Each row holds two events, A and B. In the column "label", write the number that fits best:

  1  One of them is a strange expression.
  2  They have nothing to do with each other.
  3  They are related, but neither happens after the other.
  4  A happens after B.
  5  B happens after A.

Work alone, change nothing else, and save the file as "CSV UTF-8".
"""


def directions(records: Sequence[Record], vectors: Mapping[str, np.ndarray]) -> np.ndarray:
    """Each event's mean word vector, at length 1. An event with no known word gets zeros."""
    sums = np.zeros((len(records), len(next(iter(vectors.values())))), "float32")
    for row, record in enumerate(records):
        sums[row] = sum(vectors[word] for word in tokenize(record.event) if word in vectors)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)


def sheet_entries(corpus: Corpus, embeddings: str, events: int, seed: int) -> list[Entry]:
    """For each sampled test event: its own next event, and those of its nearest training events, shuffled."""
    if corpus.relations or not corpus.splits["test"]:
        raise InputError(f"`pairs` needs next events with a test split, and no relations. {corpus.name} is not that.")
    chance, train, test = random.Random(seed), corpus.splits["train"], corpus.splits["test"]
    sample = list({record.event: record for record in chance.sample(test, len(test))}.values())[:events]
    words = {word for record in (*train, *sample) for word in tokenize(record.event)}
    vectors = read_vectors(find_vectors(embeddings, preferred_width=300), words)
    known, entries = directions(train, vectors), []
    for record, direction in zip(sample, directions(sample, vectors), strict=True):
        nearest = np.argsort(-(known @ direction), kind="stable")[: NEIGHBOURS * bool(direction.any())]
        candidates = list(dict.fromkeys([record.target, *(train[row].target for row in nearest)]))
        chance.shuffle(candidates)
        entries += [{"A": record.event, "B": text, "original": text == record.target} for text in candidates]
    return entries


def majority(labels: Sequence[int]) -> int:
    """The commonest label. A tie goes to the lower one."""
    counts = Counter(labels)
    return min(counts, key=lambda label: (-counts[label], label))


def labelled(key: Mapping[str, Any], paths: Sequence[Path]) -> list[Entry]:
    """Each entry of the key, with the label that its raters gave most often. `paths` has a sheet for each rater."""
    votes = defaultdict(list)
    for path in paths:
        for entry, row in filled_rows(path, key["entries"], ["label"]):
            votes[entry["A"], entry["B"]].append(one_to_five(row, "label"))
    return [entry | {"label": majority(votes[entry["A"], entry["B"]])} for entry in key["entries"].values()]


def label_shares(entries: Sequence[Entry]) -> dict[str, dict[str, float]]:
    """The paper's Table 1: how the original pairs, and the retrieved candidates, were labelled."""
    groups = defaultdict(list)
    for entry in entries:
        groups["original" if entry["original"] else "candidate"].append(entry["label"])
    return {name: {f"label {n}": labels.count(n) / len(labels) for n in range(1, 6)} for name, labels in groups.items()}


def write_test_set(folder: Path, entries: Sequence[Entry]) -> list[Entry]:
    """The pairs in which B follows A, under the names of the authors' own files."""
    kept = [entry for entry in entries if entry["label"] == FOLLOWS]
    for name, column in (("mturk.source", "A"), ("mturk.target", "B")):
        (folder / name).write_text("".join(f"{entry[column]}\n" for entry in kept), encoding="utf-8")
    return kept
