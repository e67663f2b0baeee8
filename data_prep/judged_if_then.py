"""Outputs of a pretrained model for the synthetic events, each model-labelled as good or bad. See docs/data.md."""

import csv
import gzip
from pathlib import Path
from typing import NamedTuple

from data_prep.records import Record

JUDGEMENTS = Path(__file__).with_suffix(".csv.gz")


class Judged(NamedTuple):
    """A question, which is a record with no target, and the outputs that were judged for it."""

    question: Record
    good: list[str]
    bad: list[str]


def judged_outputs() -> list[Judged]:
    """The file has a row for each question, with `;` between outputs."""
    with gzip.open(JUDGEMENTS, "rt", encoding="utf-8", newline="") as stream:
        return [
            Judged(
                Record(row["event"], "", row["relation"], row["context"]), *(row[k].split(";") for k in ("good", "bad"))
            )
            for row in csv.DictReader(stream)
        ]
