"""`atomic+stories`, which `commonsense` is trained on: ATOMIC with names, and if-then pairs from stories."""

import random
from collections import Counter
from collections.abc import Iterable

from data_prep.named_atomic import named
from data_prep.records import Corpus, Count, Record, event_key
from data_prep.stories import OFFICIAL_STORIES
from data_prep.story_inferences import inferences

ANY_EVENT = "Something happens"  # A few answers get this event, so that a model also learns what fits any event.
SHARE_WITH_ANY_EVENT = 0.04
HELD_OUT_EVERY = 12  # Dev and test take one of so many of ATOMIC's events, as a large model is slow to score.
STORY_WEIGHT = 2  # They are few, and a CPU trains on only a sample of the corpus.
COMMON_FEELING = 30  # Times among ATOMIC's reactions


def for_any_event(records: list[Record]) -> list[Record]:
    """A few of the pairs again, with their events hidden."""
    sample = random.Random(0).sample(records, int(SHARE_WITH_ANY_EVENT * len(records)))
    return [record._replace(event=ANY_EVENT) for record in sample]


def mix(atomic: Corpus, stories: Iterable[list[str]]) -> Corpus:
    """Each split is made of that split of ATOMIC. No pair from a story has an event of its dev or test split."""

    def without_subject(event: str) -> str:
        return event_key(event.partition(" ")[2])

    reactions = Counter(r.target.lower() for r in atomic.splits["train"] if r.relation == "xReact")
    feelings = {word for word, count in reactions.items() if count >= COMMON_FEELING}
    held_out = {without_subject(r.event) for split in ("dev", "test") for r in atomic.splits[split]}
    stories = list(stories)
    found = [record for story in stories for record in inferences(story, feelings)]
    train: list[Record] = list(named(atomic.splits["train"]))
    train += for_any_event(train)
    train += [record for record in found if without_subject(record.event) not in held_out] * STORY_WEIGHT
    splits = {"train": train} | {split: list(named(atomic.splits[split], HELD_OUT_EVERY)) for split in ("dev", "test")}
    counts = (*atomic.counts, Count("rocstories stories", len(stories), OFFICIAL_STORIES["rocstories"]))
    return Corpus(
        "atomic+stories", splits, "complete" if all(c.found >= c.official for c in counts) else "partial", counts
    )
