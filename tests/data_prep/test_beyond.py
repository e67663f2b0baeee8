"""The corpora beyond the papers: δ-ATOMIC, ATOMIC with names and stories, and the toy world's unseen stories."""

import json
import random

import pytest

import data_prep
from cwvae_tf.scoring import defeasible
from data_prep import Corpus, Record
from data_prep.atomic_stories import mix
from data_prep.judged_if_then import judged_outputs
from data_prep.named_atomic import tidy, with_names
from data_prep.story_inferences import inferences
from data_prep.synthetic_if_then import second_stage, synthetic_pairs


def update(worker, kind, text, impossible=False):
    return {
        "AssignmentIdAnon": worker, "Premise": "PersonX runs", "AtomicRelationType": "xIntent",
        "AtomicInference": "to get fit", "Update": text, "UpdateType": kind, "UpdateTypeImpossible": impossible,
    }  # fmt: skip


def test_a_pair_is_one_workers_two_sentences_and_a_tie_counts_half(data_folder):
    rows = [
        update(1, "weakener", "A bear is near."), update(2, "strengthener", "It is a gym."),
        update(1, "strengthener", "PersonX is not fit."), update(2, "weakener", "The bus is leaving."),
        update(3, "strengthener", "It is spring."), update(3, "weakener", "", impossible=True),
    ]  # fmt: skip
    (folder := data_folder / "defeasible-atomic").mkdir()
    for split in ("dev", "test"):
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    corpus = data_prep.load("defeasible-atomic")
    contexts = [record.context for record in corpus.splits["dev"]]
    assert contexts == ["PersonX is not fit.", "A bear is near.", "It is a gym.", "The bus is leaving."]
    assert (corpus.state, corpus.splits["train"]) == ("partial", [])
    assert defeasible.floors_report(corpus, "dev")["floors"]["word-overlap"]["scores"] == {"accuracy": 75}
    assert defeasible.report(corpus, "dev", [-1, -2, -3, -2])["scores"] == {"accuracy": 50}
    assert defeasible.report(corpus, "dev", [-1, -2, -1, -2])["scores"] == {"accuracy": 100}


@pytest.mark.parametrize(
    ("target", "expected"),
    [("To relax.", "to relax"), ("None.", "none"), ("to", None), ("relax", None), ("to help PersonY", None)],
)
def test_an_answer_is_tidied_or_dropped(target, expected):
    assert tidy(Record("PersonX naps", target, "xIntent")) == expected


def test_an_event_and_its_answer_name_the_same_people():
    event, answer = with_names("PersonX lends PersonY PersonX's ___", "to help person y", random.Random(1))
    _, _, other, owns, thing = event.split()
    assert (answer, owns in ("his", "her"), thing) == (f"to help {other}", True, "something")


STORY = ["Kim was poor.", "She wanted to buy a car.", "She took a second job.", "She felt very tired.", "It paid."]


def test_a_story_gives_inferences_whose_answer_is_not_in_their_context():
    assert list(inferences(STORY, {"tired"})) == [
        Record("She took a second job", "to buy a car", "xIntent", "Kim was poor."),
        Record("She took a second job", "tired", "xReact", "Kim was poor. She wanted to buy a car."),
    ]


def test_training_has_no_event_of_atomics_dev_or_test():
    def events_of(test_event):
        splits = {"train": [Record("PersonX naps", "to rest", "xIntent")], "dev": []}
        corpus = mix(
            Corpus("atomic", splits | {"test": [Record(test_event, "to earn", "xIntent")]}, "partial"), [STORY]
        )
        return {record.event.partition(" ")[2] for record in corpus.splits["train"]}

    assert events_of("PersonX works") == {"naps", "took a second job"}
    assert events_of("PersonX took a second job") == {"naps"}


def test_no_toy_story_of_dev_or_test_is_in_training_and_each_decides_the_background():
    splits = data_prep.load("toy-unseen").splits
    train, dev, test = ({record.context for record in records} for records in splits.values())
    assert not train & (dev | test) | dev & test
    for event, target, _, context in {record for records in splits.values() for record in records}:
        possible = data_prep.true_distribution(event, context)
        assert (len(possible), target in possible) == (5, True)


def test_every_synthetic_event_answers_all_nine_questions_in_their_own_form():
    pairs = list(synthetic_pairs())
    asked = {(pair.context, pair.event) for pair in pairs}
    assert len({(pair.context, pair.event, pair.relation) for pair in pairs}) == 9 * len(asked) > 9 * 2000
    for _, answer, relation, _ in pairs:
        assert answer == answer.strip() != ""
        assert answer == "none" or answer.startswith("to ") == (relation in ("xIntent", "xNeed", "xWant", "oWant"))


def test_judged_outputs_are_for_synthetic_events_alone_and_none_is_both_good_and_bad():
    asked, judged = {pair._replace(target="") for pair in synthetic_pairs()}, judged_outputs()
    assert len(judged) > 3000
    for question, good, bad in judged:
        assert question in asked
        assert all([*good, *bad]) and not set(good) & set(bad)


def test_the_second_stage_replays_the_first_and_is_scored_on_people_s_answers():
    known = [Record("Tom naps", "to rest", "xIntent"), Record("Tom naps", "calm", "xReact", "It was late.")]
    held_out = {"dev": [Record("Ali hums", "to relax", "xIntent")], "test": [Record("Ali nods", "polite", "xAttr")]}
    corpus = second_stage(Corpus("atomic+stories", {"train": known * 2} | held_out, "partial"))
    assert {split: corpus.splits[split] for split in held_out} == held_out
    assert [corpus.splits["train"].count(record) for record in known] == [1, 1]
    assert {"Something happens", *(pair.event for pair in synthetic_pairs())} < {
        r.event for r in corpus.splits["train"]
    }
