"""Lists that a person can use, nucleus sampling, and each output's log-probability."""

import csv
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import cwvae_tf
from cwvae_tf import generate
from cwvae_tf.config import DECODINGS
from cwvae_tf.inference import diverse
from cwvae_tf.inference.sampling import nucleus
from data_prep import InputError, Record

pytestmark = pytest.mark.xdist_group("atomic")


@pytest.fixture(scope="module")
def atomic():
    return cwvae_tf.load("atomic")


@pytest.mark.parametrize(
    "text",
    ["none", "none.", "nan", "nothing", "to", "to be", "to talk about", "to get a", "to do something", "to win win",
     "to help persony", "to help person", "to thank Tom", "to quit the job", "to quit", "happy,", "happy. ."],
)  # fmt: skip
def test_these_are_no_answers(text):
    assert not diverse.is_answer(text, Record("PersonX quits PersonX's job", ""))


@pytest.mark.parametrize(
    "text",
    ["happy", "has nothing to eat", "to have a job", "to thank persony", "a good person", "पानी पीना है", "喝水。"],
)
def test_these_are(text):
    assert diverse.is_answer(text, Record("PersonX quits PersonY's job", ""))


def test_a_model_of_other_data_may_reuse_the_events_words_and_write_a_y():
    assert diverse.is_answer("reset the password", Record("User needs a password reset", ""), has_people=False)
    assert diverse.is_answer("pan y agua", Record("tiene hambre", ""), has_people=False)


def test_picking_passes_over_rewordings_and_prefers_another_meaning():
    contents = [{"money"}, {"earn", "money"}, {"cash"}, {"rest"}]
    vectors, scores = np.array([[1, 0], [1, 0], [1, 0], [0, 1]], float), np.array([0, -0.1, -0.2, -1])
    assert diverse.pick(scores, vectors, contents, 5) == [0, 3, 2]


def test_the_nucleus_is_the_fewest_words_that_hold_the_share():
    weights = np.array([[1.0, 5, 3, 1], [1, 1, 97, 1]])
    assert nucleus(weights, 0.8).tolist() == [[0, 5, 3, 0], [0, 0, 97, 0]]
    assert nucleus(weights, 0.5)[0].tolist() == [0, 5, 0, 0]


def test_a_small_nucleus_is_greedy_and_top_p_is_for_it_alone():
    run = cwvae_tf.load("descript-attention")
    [greedy], asked = run.generate("mix the batter", decoding="greedy"), {"event": "mix the batter", "n": 5}
    assert run.generate(**asked, decoding="nucleus", top_p=0.001) == [greedy] * 5
    assert run.generate(**asked, decoding="nucleus", top_p=1) == run.generate(**asked, decoding="sample")
    with pytest.raises(InputError, match="no top_p"):
        run.generate(**asked, decoding="sample", top_p=0.5)
    for decoding in set(DECODINGS) - {"latent"}:
        outputs, log_probs, _ = run.generate(**asked, decoding=decoding, probabilities=True)
        assert outputs
        assert log_probs == pytest.approx(run.log_likelihood("mix the batter", outputs), abs=1e-3), decoding


def test_a_diverse_list_has_no_litter_and_none_stands_beside_it(atomic):
    events = ["Maria is scared of the dark", "I miss my flight", "Tom lends Anna his bike"]
    lists = atomic.generate(events, 5, relation="oReact", decoding="diverse", probabilities=True)
    lists += atomic.generate(events, 5, relation="xIntent", decoding="diverse", probabilities=True)
    for answers in lists:
        assert len(set(answers.outputs)) == 5
        assert not re.search(r"\bnone\b|person ?[xy]|\bto$", "\n".join(answers.outputs), re.MULTILINE)
    assert lists[0].none > 0.4 > lists[2].none
    assert atomic.generate(events[2], 3, relation="xIntent", decoding="diverse") == lists[5].outputs[:3]

    beam = atomic.generate(events[0], 50, relation="oReact", people=True, probabilities=True)
    in_beam = sum(np.exp(p) for text, p in zip(beam.outputs, beam.log_probs, strict=True) if text in diverse.NONE)
    assert lists[0].none == pytest.approx(in_beam, abs=1e-3)


def test_what_fits_any_event_is_pushed_down(atomic, monkeypatch):
    def place_of_happy():
        return [*atomic.generate("PersonX runs a marathon", 20, relation="xReact", decoding="diverse"), "happy"].index(
            "happy"
        )

    monkeypatch.setattr(diverse, "SPECIFICITY", 0)
    plain = place_of_happy()
    monkeypatch.setattr(diverse, "SPECIFICITY", 0.8)
    assert place_of_happy() > plain


def test_released_methods_read_names_only_when_asked(atomic, capsys):
    asked = {"n": 5, "relation": "xReact"}
    as_personx = atomic.generate("PersonX loses PersonX's job", **asked, probabilities=True)
    assert atomic.generate("Maria loses her job", **asked, people=True, probabilities=True) == as_personx
    assert 'is read as "PersonX loses PersonX\'s job"' in capsys.readouterr().err
    assert atomic.generate("Maria loses her job", **asked, probabilities=True).log_probs != as_personx.log_probs
    assert "--people" in capsys.readouterr().err


def test_json_and_csv_carry_the_probabilities_as_numbers(atomic, monkeypatch, capsys):
    monkeypatch.setattr("cwvae_tf.runs.run.Run.load", lambda folder: atomic)
    flags = ["--relation", "xReact", "--decoding", "diverse", "-n", "2", "--json", "--csv", "out.csv"]
    monkeypatch.setattr(sys, "argv", ["generate", "atomic", "Maria wins", *flags])
    generate.main()
    line = json.loads(capsys.readouterr().out)
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["output"], float(row["log_prob"]), float(row["p_none"])) for row in rows] == [
        (text, log_prob, line["p_none"]) for text, log_prob in zip(line["outputs"], line["log_probs"], strict=True)
    ]
    assert len(rows) == 2
