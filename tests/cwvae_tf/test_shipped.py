"""The models that come with the package, and how they are made."""

import json
import shlex
from dataclasses import asdict, replace
from pathlib import Path

import keras
import numpy as np
import pytest
from PIL import Image

import cwvae_tf
from cwvae_tf import train
from cwvae_tf.config.presets import make_config
from cwvae_tf.runs.folder import SHIPPED, RunFolder, shipped_names
from cwvae_tf.studies.cards import train_command
from cwvae_tf.studies.design import RELATIONS, shipped_job
from cwvae_tf.studies.ship import blend, checksum, small_copy
from cwvae_tf.studies.store import Store
from cwvae_tf.training.plan import make_plan
from tests.helpers import assert_refused, run_command, shares_run, write_own_data

NAMES = [
    "atomic", "commonsense", "commonsense-atomic", "commonsense-small", "descript", "descript-attention",
    "descript-cvae", "event2mind", "stories",
]  # fmt: skip


def test_atomic_answers_for_nine_relations_with_no_data():
    result = run_command("cwvae_tf.generate", "atomic", "PersonX finds a new job", "--json")
    outputs = {line["relation"]: line["outputs"] for line in map(json.loads, result.stdout.splitlines())}
    assert tuple(outputs) == RELATIONS["atomic"]
    assert all(len(set(found)) == 10 for found in outputs.values())
    assert "happy" in outputs["xReact"]
    assert "to make money" in outputs["xIntent"]


@pytest.mark.parametrize(
    ("name", "relation", "events", "target"),
    [
        ("descript", None, ("mix the batter", "board the plane"), "pour into the pan"),
        ("event2mind", "xReact", ("PersonX wins the race", "PersonX loses his wallet"), "proud"),
    ],
)
def test_a_target_is_likelier_after_the_event_that_suits_it(name, relation, events, target):
    run = cwvae_tf.load(name)
    suited, other = (run.log_likelihood(event, target, relation=relation) for event in events)
    assert suited > other + 1


def test_they_fit_their_budget():
    assert shipped_names() == NAMES
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*")) < 30e6
    assert sum(file.stat().st_size for file in SHIPPED.glob("commonsense*/*")) < 8e6


@pytest.mark.parametrize("name", NAMES)
def test_a_card_is_of_the_very_weights_and_its_command_gives_their_config(name):
    folder, result = RunFolder.find(name), Store().read(shipped_job(name))
    config = folder.description().config
    assert result["sha256"] == checksum(folder)
    assert config.init in ("", *NAMES)
    arguments = train.make_parser().parse_args(shlex.split(train_command(asdict(config)))[3:])
    width = {"embedding_size": 100} if config.embeddings else {}  # GloVe sets it.
    assert replace(make_config(train.read_settings(arguments)), **width) == config


def test_a_run_of_one_s_own_wins_over_a_shipped_name(tmp_path):
    assert RunFolder.find("ATOMIC").path == SHIPPED / "atomic"
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/atomic").symlink_to(SHIPPED / "descript")
    assert RunFolder.find("atomic").path == Path("runs/atomic")
    with pytest.raises(cwvae_tf.InputError, match="Shipped models: atomic, commonsense"):
        RunFolder.find("atomik")


def test_only_shipped_names_ignore_letter_case(tmp_path):
    (tmp_path / "mine").symlink_to(SHIPPED / "descript")
    if (tmp_path / "MINE").exists():
        pytest.skip("this file system ignores letter case")
    with pytest.raises(cwvae_tf.InputError, match="not a run folder"):
        RunFolder.find(tmp_path / "MINE")


def test_training_can_start_from_one(tmp_path):
    plan = make_plan({"data": write_own_data(tmp_path / "own.csv"), "init": "atomic"})
    assert (plan.config.model, plan.config.embedding_size) == ("cwvae", 100)
    assert "wallet" in plan.vocabulary.ids


@shares_run
def test_a_small_copy_is_the_same_model_in_half_precision(trained):
    copy = small_copy(trained, RunFolder(Path("copy")), "consensus")
    assert copy.config == replace(trained.config, decoding="consensus")
    for model in (copy.model, keras.saving.load_model("copy/model.keras")):
        for small, full in zip(model.get_weights(), trained.model.get_weights(), strict=True):
            assert np.array_equal(small, full.astype("float16") if full.ndim else full)
    assert Path("copy/model.keras").stat().st_size < (trained.folder.path / "model.keras").stat().st_size / 5
    assert copy.evaluate("dev", limit=8)["decoding"] == "consensus"
    again = small_copy(copy, copy.folder, "consensus")  # As when a shipped model is scored again.
    assert all(map(np.array_equal, again.model.get_weights(), copy.model.get_weights()))
    assert Path("copy/history.csv").read_bytes() == (trained.folder.path / "history.csv").read_bytes()
    small, full = Path("copy/curves.png"), trained.folder.path / "curves.png"
    assert small.stat().st_size < full.stat().st_size / 2
    assert np.allclose(*(np.array(Image.open(path).convert("RGB"), float) for path in (small, full)), atol=16)


def test_a_blend_lies_between_a_run_and_its_start():
    run, start = cwvae_tf.load("descript"), cwvae_tf.load("descript")
    for weight, first in zip(run.model.trainable_weights, start.model.trainable_weights, strict=True):
        weight.assign(first + 4.0)
    blend(run, start, 0.25)
    for weight, first in zip(run.model.trainable_weights, start.model.trainable_weights, strict=True):
        assert np.allclose(weight, first + 3.0, atol=1e-5)


@pytest.mark.parametrize("flags", [["--blend", "0.3"], ["--blend", "35", "--init", "stories"]])
def test_a_blend_needs_a_start_and_a_share(flags):
    assert_refused(run_command("cwvae_tf.studies.ship", "descript", *flags), "--blend takes")


@shares_run
@pytest.mark.slow
def test_a_run_on_one_s_own_data_is_not_shipped(trained):
    assert_refused(run_command("cwvae_tf.studies.ship", str(trained.folder.path)), "copy its folder")


def test_a_shipped_name_is_not_a_path():
    assert_refused(run_command("cwvae_tf.studies.ship", "descript", "--name", "../mine"), "--name takes")


def test_a_run_s_own_decoding_replaces_the_protocol_s(real_data):
    report = cwvae_tf.load("descript").evaluate("dev", limit=200)
    assert report["decoding"] == "consensus"
    assert report["scores"]["greedy_bleu"] > 2 * report["event_blind"]["greedy_bleu"]
