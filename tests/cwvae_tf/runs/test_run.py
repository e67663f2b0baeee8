"""A trained run, from Python and through the commands."""

import csv
import json
import math
import random
import shutil
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest

import cwvae_tf
import data_prep
from cwvae_tf import InputError
from cwvae_tf.reports.spreadsheet import as_text
from data_prep import Record
from tests.helpers import assert_refused, run_command, shares_run

pytestmark = shares_run
EVENT = "PersonX buys a bax"


def two_events():
    """A file in which each has three equal test rows, so that shuffling pairs would often give an event back."""
    rows = ["PersonX buys a bax,to eat well,xIntent", "PersonX sells a bax,to get money,xIntent"]
    lines = [f"{row},{split}" for row in rows for split in ("train", "dev", "test", "test", "test")]
    Path("two.csv").write_text("\n".join(["event,target,relation,split", *lines]))
    return "two.csv"


@pytest.mark.both_backends
@pytest.mark.parametrize("is_too_large", [False, True])
def test_compressed_weights_load_as_keras_loads_them_and_only_small_ones_are_unpacked(is_too_large, monkeypatch):
    if is_too_large:
        monkeypatch.setattr("cwvae_tf.runs.run.MOST_TO_UNPACK", 1_000)
    extract, unpacked = zipfile.ZipFile.extract, []
    monkeypatch.setattr(zipfile.ZipFile, "extract", lambda *given: unpacked.append(extract(*given)) or unpacked[-1])
    run = cwvae_tf.load("descript")
    assert [Path(path).exists() for path in unpacked] == ([] if is_too_large else [False])
    expected = keras.saving.load_model(run.folder.path / "model.keras", compile=False)
    for found, weight in zip(run.model.get_weights(), expected.get_weights(), strict=True):
        np.testing.assert_array_equal(found, weight)


def test_training_leaves_a_whole_run_folder(trained):
    files = {path.name for path in trained.folder.path.glob("[!.]*")}
    assert files == {
        "run.json",
        "vocabulary.json",
        "seen.json",
        "model.keras",
        "checkpoint.keras",
        "history.csv",
        "curves.png",
        "scores.json",
    }
    stored, scores = trained.folder.read_json("run.json"), trained.folder.read_json("scores.json")
    assert (stored["format_version"], stored["data"]["state"], stored["data"]["pairs"]["train"]) == (2, "own", 164)
    assert (scores["split"], scores["data_state"], scores["items"]) == ("dev", "own", 12)


def test_one_model_answers_by_relation_and_event(trained):
    assert set(trained.generate(EVENT, 2, relation="xIntent")) == {"to eat well", "to give a gift"}
    assert set(trained.generate("PersonX sells a bax", 2, relation="xreact")) == {"rich", "none"}
    with pytest.raises(InputError, match="Choose one: xIntent, xReact"):
        trained.generate(EVENT)


@pytest.mark.parametrize(
    ("decoding", "count"),
    [("beam", 4), ("greedy", 1), ("sample", 4), ("latent", 4), ("consensus", None), ("rerank", 4)],
)
def test_outputs_do_not_depend_on_the_other_events(trained, decoding, count):
    query, request = Record(EVENT, "", "xIntent"), trained.request(decoding, 4, seed=3)
    others = [Record("a " * n + "sells", "", "xReact", "noon" * (n % 2)) for n in range(1, 6)]
    [alone] = trained.write([query], request)
    assert trained.write([*others, query], request)[-1] == alone
    assert len(alone) == (count or len(set(alone)))


def test_the_seed_and_the_context_matter(trained, monkeypatch):
    def samples(**options):
        return trained.generate(EVENT, 200, relation="xIntent", decoding="sample", **options)

    assert samples(seed=1) == samples(seed=1) != samples(seed=2)
    encoded, encode = [], trained.compiled.encode
    monkeypatch.setattr(trained.compiled, "encode", lambda batch: encoded.append(batch) or encode(batch))
    samples(context="It is noon.")
    assert trained.vocabulary.decode(encoded[0]["context"][0]) == ("it", "is", "noon", ".")
    noon, night = (
        trained.log_likelihood(EVENT, "to eat well", relation="xIntent", context=c) for c in ("noon", "night")
    )
    assert noon != night


def test_lists_give_what_one_at_a_time_gives(trained):
    events, relations = [EVENT, "PersonX sells a big red bax", EVENT], ["xIntent", "xReact", "xReact"]
    contexts, targets = [None, "It is noon.", ""], ["to eat well", "rich", "to give a gift"]
    rows = list(zip(events, targets, relations, contexts, strict=True))
    written = trained.generate(np.array(events), 3, relation=relations, context=contexts, decoding="sample")
    assert written == [trained.generate(e, 3, relation=r, context=c, decoding="sample") for e, _, r, c in rows]
    found = trained.log_likelihood(events, targets, relation=relations, context=contexts)
    assert found == pytest.approx(
        [trained.log_likelihood(e, t, relation=r, context=c) for e, t, r, c in rows], abs=1e-4
    )
    assert trained.log_likelihood(EVENT, targets, relation="xIntent")[0] == pytest.approx(found[0], abs=1e-4)
    assert trained.generate([], relation="xReact") == trained.log_likelihood([], "x", relation="xReact") == []
    with pytest.raises(InputError, match="event has 3, target has 2"):
        trained.log_likelihood(events, targets[:2], relation="xIntent")
    with pytest.raises(InputError, match="A target is one text, not a float"):
        trained.log_likelihood(events[:2], ["rich", math.nan], relation="xIntent")


def test_a_list_is_decoded_in_batches(trained, monkeypatch):
    sizes, encode = [], trained.compiled.encode
    monkeypatch.setattr(trained.compiled, "encode", lambda batch: sizes.append(len(batch["event"])) or encode(batch))
    trained.generate([EVENT] * 30, 2, relation="xReact")
    trained.log_likelihood([EVENT] * 20, "rich", relation="xReact", samples=2)
    assert sizes == [30, 20]


def test_a_metric_that_is_passed_in_is_a_mean_over_items_with_a_control(trained):
    def is_in_top_two(item, outputs):
        return item.references[0] in outputs[:2]

    report = trained.evaluate(data=two_events(), metrics=[is_in_top_two])
    assert (report["scores"]["is_in_top_two"], report["event_blind"]["is_in_top_two"]) == (1, 0)
    with pytest.raises(InputError, match="already has a score called 'bleu'"):
        trained.evaluate(metrics={"bleu": is_in_top_two})


def test_loading_leaves_the_random_state_alone(trained):
    def draws():
        return random.random(), np.random.random(), float(keras.random.uniform(()))

    keras.utils.set_random_seed(123)
    expected = draws()
    keras.utils.set_random_seed(123)
    cwvae_tf.load(trained.folder.path)
    assert draws() == expected


def test_likelihoods_agree_with_how_often_a_target_is_sampled(trained):
    samples = trained.generate(EVENT, 1_000, relation="xIntent", decoding="sample")
    likelihood = math.exp(trained.log_likelihood(EVENT, "to eat well", relation="xIntent", samples=500))
    assert likelihood == pytest.approx(samples.count("to eat well") / 1_000, abs=0.08)


def test_the_report(trained):
    report = trained.evaluate(relation="xIntent")
    scores, records = report["scores"], data_prep.load(trained.config.data, "xIntent").splits["test"]
    total = sum(trained.log_likelihood(record.event, record.target, relation="xIntent") for record in records)
    tokens = sum(len(record.target.split()) + 1 for record in records)
    assert scores["perplexity"] == pytest.approx(math.exp(-total / tokens), rel=0.05)
    assert scores["perplexity"] < scores["perplexity_elbo"]
    assert scores["kl"] == pytest.approx(scores["kl_aware"] + scores["kl_z"])
    assert "sample of" in " ".join(trained.evaluate(limit=8, context=True)["notes"])


def test_the_event_blind_control_meets_another_event(trained):
    report = trained.evaluate(data=two_events())
    swapped = [("PersonX sells a bax", "to eat well"), (EVENT, "to get money")]
    total = sum(trained.log_likelihood(*pair, relation="xIntent") for pair in swapped)
    assert math.log(report["event_blind"]["perplexity"]) == pytest.approx(-total / 8, rel=0.15)
    assert report["event_blind"]["perplexity"] > 1.5 * report["scores"]["perplexity"]
    assert report["event_blind"]["bleu"] < report["scores"]["bleu"]


@pytest.mark.parametrize(
    ("event", "note"),
    [
        ("zork blarg", "every word of the event 'zork blarg' is unknown"),
        ("PersonX buys a café", "unknown words in the event 'PersonX buys a café': café"),
        ("PersonX buys <end> <pad>", "unknown words"),
        ("buys " * 5_000, "cut from 5,000 words to its first 200"),
    ],
    ids=["unknown", "accented", "special", "long"],
)
def test_odd_events_get_outputs_and_a_note(trained, capsys, event, note):
    assert len(trained.generate(event, 3, relation="xReact")) == 3
    assert note in capsys.readouterr().err


def test_capitals_change_nothing_and_an_empty_event_is_refused(trained, capsys):
    assert trained.generate(EVENT.upper(), relation="xReact") == trained.generate(EVENT, relation="xReact")
    assert capsys.readouterr().err == ""
    with pytest.raises(InputError, match="empty"):
        trained.generate("  ", relation="xReact")


@pytest.mark.slow
def test_generate_feeds_evaluate(trained, tmp_path):
    folder, data = trained.folder.path, trained.config.data
    events = "\n\n".join(dict.fromkeys(record.event for record in data_prep.load(data).splits["test"]))
    generated = run_command("cwvae_tf.generate", folder, "--json", stdin="\ufeff" + events)
    (tmp_path / "p.jsonl").write_text(generated.stdout)
    outside = json.loads(run_command("cwvae_tf.evaluate", "--predictions", "p.jsonl", "--data", data, "--json").stdout)
    inside = json.loads(run_command("cwvae_tf.evaluate", folder, "--json").stdout)
    assert outside["scores"] == pytest.approx({name: inside["scores"][name] for name in outside["scores"]})
    assert (inside["protocol"], inside["items"]) == (outside["protocol"], outside["items"]) == ("if-then", 12)


def test_a_table_of_events_gives_a_spreadsheet_of_text(trained, tmp_path):
    (tmp_path / "in.csv").write_text("Events to try\nEvent;Relation\n=1+1;xReact\n\nPersonX buys a café;\n", "utf-8")
    run_command("cwvae_tf.generate", trained.folder.path, "--input", "in.csv", "--csv", "out.csv", "-n", 1)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        rows = [row[:3] for row in csv.reader(stream)]
    assert rows == [
        ["event", "relation", "rank"],
        ["'=1+1", "xReact", "1"],
        ["PersonX buys a café", "xIntent", "1"],
        ["PersonX buys a café", "xReact", "1"],
    ]
    assert [as_text(cell) for cell in ("+a", "-a", "@a", "a-b")] == ["'+a", "'-a", "'@a", "a-b"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["x", "--relation", "xIntend"], "xIntent, xReact"),
        (["x", "-n", "100000"], "1 to 1,000"),
        ([""], "empty"),
        ([], "No events"),
        (["--input", "a.txt", "--csv", "a.txt"], "overwrite"),
    ],
)
def test_generate_refuses(trained, arguments, words):
    assert_refused(run_command("cwvae_tf.generate", trained.folder.path, *arguments), words)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.keras", lambda content: content[:1_000], r"model\.keras.*damaged"),
        ("run.json", lambda content: content[:50], r"run\.json.*damaged"),
        ("vocabulary.json", lambda content: b"[]", r"vocabulary\.json.*damaged"),
        ("run.json", lambda content: content.replace(b'"format_version": 2', b'"format_version": 99'), "newer"),
    ],
)
def test_a_damaged_or_newer_run_folder(trained, tmp_path, name, damage, message):
    file = shutil.copytree(trained.folder.path, tmp_path / "copy") / name
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=message):
        cwvae_tf.load("copy")


def test_loading_does_not_act_on_the_classes_that_a_model_file_names(trained, tmp_path):
    copy = shutil.copytree(trained.folder.path, tmp_path / "runs/copy")
    with zipfile.ZipFile(trained.folder.path / "model.keras") as old, zipfile.ZipFile(copy / "model.keras", "w") as new:
        for name in old.namelist():
            new.writestr(name, '{"module": "absent", "class_name": "X"}' if name == "config.json" else old.read(name))
    assert cwvae_tf.load("copy").generate(EVENT, relation="xReact") == trained.generate(EVENT, relation="xReact")


@pytest.mark.slow
def test_fine_tuning_carries_rows_over_by_word(trained, tmp_path):
    (tmp_path / "new.csv").write_text("event,target\n" + "".join(f"e{n} sells,money fresh money\n" for n in range(9)))
    (tmp_path / "vectors.txt").write_text("money" + " 9" * 16 + "\nfresh" + " 1 -1" * 8)
    run = cwvae_tf.train_model(
        data="new.csv",
        init=trained.folder.path,
        embeddings="vectors.txt",
        learning_rate=0,
        epochs=1,
        tie_embeddings=True,
    )
    old, new = trained.model.embedding.table.numpy(), run.model.embedding.table.numpy()
    assert run.vocabulary.ids["money"] != trained.vocabulary.ids["money"]
    for word in ("money", "sells", "noon", "<end>"):
        assert new[run.vocabulary.ids[word]].tolist() == old[trained.vocabulary.ids[word]].tolist()
    fresh = new[run.vocabulary.ids["fresh"]]
    assert (fresh / fresh[0]).tolist() == [1, -1] * 8
    for layer in ("encoder", "context_posterior", "decoder", "readout"):
        ours, theirs = (getattr(each.model, layer).get_weights() for each in (run, trained))
        assert all((a == b).all() for a, b in zip(ours, theirs, strict=True))
    assert (run.model.shape.context, float(run.model.steps)) == ("inherited", 1)
    assert run.folder.read_json("scores.json")["protocol"] == "next-event"
    with pytest.raises(InputError, match="hidden_size is 32 there and 8 here"):
        cwvae_tf.train_model(data="new.csv", init=trained.folder.path, hidden_size=8)
