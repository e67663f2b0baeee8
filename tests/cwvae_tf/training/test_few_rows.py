"""A small file of one's own gets enough steps, a verdict in words, and a warning for events unlike its own."""

import math
from pathlib import Path
from types import SimpleNamespace

import pytest

import data_prep
from cwvae_tf.runs.remarks import remarks
from cwvae_tf.training import summary
from cwvae_tf.training.fit import describe
from cwvae_tf.training.plan import make_plan
from data_prep import Record
from tests.helpers import THINGS


def write_rows(count):
    rows = [f"the {thing} printer jams {n},fix {thing} now" for n in range(count // 25) for thing in THINGS]
    Path("own.csv").write_text("\n".join(["event,target", *rows]))
    return "own.csv"


@pytest.mark.parametrize("rows", [25, 300])
def test_an_epoch_has_a_dozen_steps_however_few_the_rows(rows):
    plan = make_plan({"data": write_rows(rows)})
    steps = describe(plan, None).shape.steps_per_epoch
    assert steps == plan.config.passes * math.ceil(len(plan.corpus.splits["train"]) / 16)
    assert 12 <= steps < 24
    assert steps * plan.config.epochs >= 360


def test_what_a_user_sets_stays_and_a_large_file_is_left_alone():
    config = make_plan({"data": write_rows(25), "epochs": 2, "batch_size": 64, "passes": 1}).config
    assert (config.epochs, config.batch_size, config.passes) == (2, 64, 1)
    config = make_plan({"data": write_rows(3_000)}).config
    assert (config.epochs, config.batch_size, config.passes) == (10, 64, 1)


@pytest.mark.parametrize(
    ("answer", "of_nearest", "verdict"),
    [("right", "wrong", "beat"), ("wrong", "right", "lost to"), ("right", "right", "was not clearly better or worse")],
)
def test_the_closing_report_says_whether_the_model_beat_the_nearest_event(answer, of_nearest, verdict, monkeypatch):
    splits = {"train": [Record(f"{t} breaks", of_nearest) for t in THINGS], "dev": [Record(t, "right") for t in THINGS]}
    monkeypatch.setattr(summary, "write", lambda run, items, decoding, n: [[(answer,)]] * len(items))
    run = SimpleNamespace(config=SimpleNamespace(decoding="beam"))
    assert summary.against_lookup(run, data_prep.Corpus("own.csv", splits, "own")).startswith(f"The model {verdict}")
    few = summary.against_lookup(run, data_prep.Corpus("own.csv", splits | {"dev": splits["dev"][:4]}, "own"))
    assert "cannot be judged" in few and "interval" not in few


@pytest.mark.parametrize("init", ["", "atomic"])
def test_an_event_unlike_the_training_ones_gets_a_warning_even_if_its_words_are_inherited(init):
    plan = make_plan({"data": write_rows(100), "init": init})
    plan.folder.path.mkdir(parents=True)
    plan.folder.create(describe(plan, None), plan.vocabulary)

    def said(event):
        return " ".join(remarks(plan.folder.vocabulary(), Record(event, ""), people=True))

    assert "unlike any" in said("the dog eats a cake")
    assert said("Printer jams") == ""  # Nor is the printer taken for PersonX.
