"""`atomic+synthetic`: model-written answers, and a sample of `atomic+stories`, which is called the first stage here.

ATOMIC's writers often put a result for a need, or the subject's fate for that of others, and a small model copies
them. The answers in synthetic_if_then.csv.gz keep those apart. docs/data.md says how they were made.
"""

import csv
import gzip
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from data_prep.atomic_stories import for_any_event
from data_prep.if_then import ATOMIC_RELATIONS
from data_prep.records import Corpus, Record

ANSWERS = Path(__file__).with_suffix(".csv.gz")
REPLAYED = 2500  # Pairs of the first stage with a story, and as many without, so that they are not forgotten.


def synthetic_pairs() -> Iterator[Record]:
    """The file has a row for each event and a column for each relation, with `;` between answers."""
    with gzip.open(ANSWERS, "rt", encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            for relation in ATOMIC_RELATIONS:
                for answer in row[relation].split(";"):
                    yield Record(row["event"], answer, relation, row["context"])


def second_stage(first: Corpus) -> Corpus:
    """Dev and test stay those of `first`, which is `atomic+stories`, so every score is against people's answers."""
    train = list(synthetic_pairs())
    train += for_any_event([record for record in train if not record.context])
    for has_story in (True, False):
        known = [record for record in dict.fromkeys(first.splits["train"]) if bool(record.context) == has_story]
        train += random.Random(0).sample(known, min(REPLAYED, len(known)))
    return replace(first, name="atomic+synthetic", splits=first.splits | {"train": train})
