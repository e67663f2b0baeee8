"""A pretrained language model as an event model, on tiny bases that the tests make."""

import json
import sys
import zipfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.special import log_softmax

import cwvae_tf
from cwvae_tf.inference import diverse
from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.inference.likelihood import log_weights
from cwvae_tf.pretrained import base
from cwvae_tf.pretrained.subwords import SubwordVocabulary
from cwvae_tf.testing import check_model
from cwvae_tf.text import Pairs
from data_prep import InputError, Record
from tests.cwvae_tf.pretrained.bases import gpt2, llama, write_base
from tests.helpers import run_command

pytestmark = [
    pytest.mark.skipif(not find_spec("keras_hub"), reason="needs the extra `pretrained`"),
    pytest.mark.xdist_group("pretrained"),
]


@pytest.mark.parametrize("family", [llama, gpt2])
def test_before_training_it_is_keras_hubs_own_model_on_the_prompt(family, tmp_path):
    import keras_hub
    from tokenizers import Tokenizer

    folder = write_base(tmp_path / "base", family)
    backbone, pieces = keras_hub.models.Backbone.from_preset(folder), Tokenizer.from_file(f"{folder}/tokenizer.json")
    cases = {
        Record("PersonX buys a bax", "to eat well", "xIntent", "it is noon"): " It is noon. Alex buys a bax. Goal:",
        Record("I sell it!", "rich", "Result"): " I sell it! Result:",
    }
    expected = []
    for record, prompt in cases.items():
        ids = np.array([pieces.encode(f"{prompt} {record.target}\n").ids])
        states = backbone({"token_ids": ids, "padding_mask": np.ones_like(ids)})
        log_probs = log_softmax(np.array(backbone.token_embedding(states, reverse=True))[0], axis=-1)
        expected.append(sum(log_probs[t - 1, ids[0, t]] for t in range(len(pieces.encode(prompt).ids), ids.shape[1])))

    vocabulary = SubwordVocabulary(folder)
    model = cwvae_tf.make_model("commonsense", vocabulary, base=folder)
    found = log_weights(CompiledModel(model), Pairs(list(cases), vocabulary, context=True), 1, 0)
    assert found[:, 0] == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("commonsense", llama),
        pytest.param("commonsense", gpt2, marks=pytest.mark.slow),
        pytest.param("commonsense+latent", llama, marks=pytest.mark.slow),
    ],
)
def test_it_has_the_properties_of_every_model(model, family, tmp_path, capsys):
    check_model(model, train=False, base=write_base(tmp_path / "base", family))
    assert capsys.readouterr().err.count("ok  ") == 8


def test_it_learns_to_follow_the_story_and_stores_only_its_adapters(tuned):
    asked = {"event": "PersonX sells a bax", "relation": "xIntent", "decoding": "greedy"}
    assert tuned.generate(**asked, context=["It is noon.", "It is night."]) == [["to get money"], ["to make room"]]
    assert not tuned.folder.has("vocabulary.json")

    sizes = []
    with (
        zipfile.ZipFile(tuned.folder.path / "model.keras") as archive,
        h5py.File(archive.open("model.weights.h5")) as file,
    ):
        file.visititems(
            lambda name, item: sizes.append(item.size) if hasattr(item, "size") and "optimizer" not in name else None
        )
    assert sum(sizes) < sum(np.prod(weight.shape) for weight in tuned.model.trainable_weights) + 100


def test_an_outputs_log_probability_is_its_likelihood(tuned):
    asked = {"event": "Maria sells a bax", "relation": "xReact", "context": "It is night."}
    outputs, log_probs, none = tuned.generate(**asked, n=3, probabilities=True)
    assert "none" not in outputs
    assert none == pytest.approx(np.exp(tuned.log_likelihood(**asked, target=["none", "none."])).sum(), abs=1e-3)
    best = tuned.generate(**asked, n=1, decoding="beam", probabilities=True)
    assert best.log_probs[0] == pytest.approx(tuned.log_likelihood(**asked, target=best.outputs[0]), abs=1e-3)
    assert len(log_probs) == len(outputs)


def test_its_own_specificity_weighs_what_fits_any_event(tuned, monkeypatch):
    def first(specificity):
        monkeypatch.setattr(tuned.model, "config", replace(tuned.config, specificity=specificity))
        return tuned.generate("Maria sells a bax", 1, relation="xReact")[0]

    def after_any_event(events, others, wanted):  # The likeliest answer fits any event, and no other does.
        return [-100.0 * np.minimum(np.arange(len(outputs)), 1) for outputs in wanted]

    monkeypatch.setattr(diverse, "log_probs_after", after_any_event)
    assert first(0) != first(1)


def test_a_named_folder_stands_in_for_the_base_and_another_base_is_refused(tuned, tmp_path, monkeypatch):
    monkeypatch.setenv("CWVAE_BASE", write_base(tmp_path / "same"))
    again = cwvae_tf.load(tuned.folder.path)
    assert all(map(np.array_equal, again.model.get_weights(), tuned.model.get_weights()))
    monkeypatch.setenv("CWVAE_BASE", write_base(tmp_path / "other", seed=1))
    with pytest.raises(InputError, match="not the base model"):
        cwvae_tf.load(tuned.folder.path)
    monkeypatch.setenv("CWVAE_BASE", str(tmp_path))
    with pytest.raises(InputError, match=r"no config\.json"):
        cwvae_tf.load(tuned.folder.path)


@pytest.mark.slow
def test_init_and_compare_work_with_it(tuned):
    settings = {"model": "commonsense+latent", "epochs": 1, "learning_rate": 0, "max_words": 8}
    latent = cwvae_tf.train_model("latent", data=tuned.config.data, init=tuned.folder.path, **settings)
    assert latent.config.base == tuned.config.base
    assert all(map(np.array_equal, latent.model.decoder.get_weights(), tuned.model.decoder.get_weights()))
    comparison = cwvae_tf.compare(tuned, latent)
    assert "log_perplexity" in comparison["differences"]["latent"]
    assert "per word, with no unknown word" in " ".join(latent.folder.read_json("scores.json")["notes"])


def test_any_text_can_be_read_and_written(tiny):
    vocabulary = SubwordVocabulary(tiny)
    for text in ("पानी पीना है", "pay $3.50", "<|endoftext|> <end> 🙂"):
        assert vocabulary.text(vocabulary.encode_target(text)) == text


def test_with_no_network_one_message_says_what_to_do(monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(InputError, match=r"Cannot get some/model .*tokenizer\.json.*set CWVAE_BASE"):
        base.find_base("some/model")


def test_without_the_extra_the_message_names_it(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(InputError, match=r"pip install .*\[pretrained\]"):
        cwvae_tf.train_model("run", model="commonsense", base=tiny)
    assert not Path("run").exists()


@pytest.mark.slow
def test_the_shipped_model_follows_a_story(real_data):
    """It downloads the base model, once."""

    def intents(story):
        flags = ["--relation", "xIntent", "-n", 3, "--json", "--context", story]
        return json.loads(run_command("cwvae_tf.generate", "commonsense", "Maria quits her job", *flags).stdout)[
            "outputs"
        ]

    rich, bullied = intents("Maria won the lottery."), intents("Maria has a cruel boss.")
    assert len(rich) == len(bullied) == 3
    assert rich[0] not in bullied
