"""The control gives every pair and item another event."""

import random

from cwvae_tf.scoring import Item, with_events_shuffled
from cwvae_tf.scoring.protocols import Task, score_system
from data_prep import Record


def test_no_pair_gets_its_own_event_however_many_rows_that_event_has():
    for seed in range(50):
        chance = random.Random(seed)
        events = ["a", "b", *chance.choices(["a", "A ", "b", "c", "d"], [9, 3, 3, 1, 1], k=seed)]
        records = [Record(event, f"target {n}", "xWant", f"story of {event}") for n, event in enumerate(events)]
        moves = set()
        for before, after in zip(records, with_events_shuffled(records), strict=True):
            assert after == before._replace(event=after.event, context=f"story of {after.event}")
            moves.add((before.event.lower().strip(), after.event.lower().strip()))
        sources, destinations = zip(*moves, strict=True)
        assert all(source != destination for source, destination in moves)
        assert sorted(sources) == sorted(destinations) == sorted(set(sources))


def test_items_of_one_event_with_different_stories_do_not_stand_in_for_each_other():
    items = [Item(event, context=str(n)) for n, event in enumerate("aaaaab")]

    def own(items, outputs):
        return {"own": sum(output == [(item.event,)] for item, output in zip(items, outputs, strict=True))}

    scores, blind = score_system([Task("", items, 1, own)], [[[(item.event,)] for item in items]])
    assert (scores[""]["own"], blind[""]["own"]) == (6, 0)
