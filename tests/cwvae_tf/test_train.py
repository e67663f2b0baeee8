"""The `train` command, and what is settled before training starts."""

import json
import mmap
import os
import platform
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cwvae_tf import InputError
from cwvae_tf.config import MODELS, PRESETS, SETTINGS
from cwvae_tf.config.presets import make_config
from cwvae_tf.training.checkpoint import save_model
from cwvae_tf.training.plan import make_plan
from data_prep.catalog import LOADERS
from tests.helpers import assert_refused, run_command


@pytest.mark.skipif(os.environ["KERAS_BACKEND"] == "jax", reason="takes five minutes, and `make train` uses TensorFlow")
@pytest.mark.slow
def test_with_no_arguments_both_stages_learn_the_toy_world(tmp_path):
    result = run_command("cwvae_tf.train")
    assert result.returncode == 0, result.stderr
    for expected in (
        "Stage 1 of 2",
        "kl_context",
        "Stage 2 of 2",
        "synthetic",
        "python -m cwvae_tf.generate runs/toy-cwvae",
    ):
        assert expected in result.stdout
    assert "Warning" not in result.stderr
    scores = json.loads((tmp_path / "runs/toy-cwvae/scores.json").read_text())["scores"]
    assert min(scores["valid"], scores["valid_sampled"]) >= 0.9
    assert 0.98 < scores["perplexity"] / scores["perplexity_best"] < 1.15
    assert make_plan({}).folder.path == Path("runs/toy-cwvae-2")
    assert_refused(run_command("cwvae_tf.train", "--out", "runs/toy-cwvae"), "already holds a run")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "cwave"], "variational-seq2seq, vrnmt, cwvae"),
        (["--data", "descrpit"], "descript, descript-unseen"),
        (["--preset", "huge"], "tiny, lesson, paper"),
        (["--set", "dropuot=0.1"], "dropout"),
        (["--set", "dropout"], "KEY=VALUE"),
        (["--set", "dropout=2"], "from 0 to 0.95"),
        (["--set", "learning_rate=nan"], "must be a number"),
        (["--epochs", "1.5"], "whole number"),
        (["--relation", "xIntent"], "has no relations"),
        (["--init", "nowhere"], "not a run folder"),
        (["--embeddings", "absent.txt"], "No word vectors"),
    ],
)
def test_mistakes_are_answered_before_keras_loads(tmp_path, arguments, words):
    line = [sys.executable, "-X", "importtime", "-m", "cwvae_tf.train", *arguments]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    assert_refused(result, words)
    assert "keras" not in result.stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("command", ["train", "generate", "evaluate", "compare", "reproduce", "judge"])
def test_help_answers_before_keras_loads(command):
    line = [sys.executable, "-X", "importtime", "-m", f"cwvae_tf.{command}", "--help"]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "usage:" in result.stdout
    assert "keras" not in result.stderr


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator is tuned")
def test_only_the_commands_tune_the_allocator():
    program = """
import ctypes, runpy, sys
real, calls = ctypes.CDLL.__getitem__, []
ctypes.CDLL.__getitem__ = lambda self, name: calls.append(name) or real(self, name)
import cwvae_tf
cwvae_tf.load("descript").generate("bake the cake", 1, decoding="greedy")
assert "mallopt" not in calls
sys.argv = ["generate", "descript", "bake the cake", "--decoding", "greedy"]
runpy.run_module("cwvae_tf.generate", run_name="__main__")
assert "mallopt" in calls
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator is tuned")
def test_freed_memory_is_handed_back_before_a_model_is_saved():
    def resident_megabytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6

    blocks = [b"x" * 100_000 for _ in range(3_000)]
    del blocks[:-1]  # 300 MB, which the last block keeps the heap from shrinking past
    before, on_saving = resident_megabytes(), []
    save_model(SimpleNamespace(save=lambda path: on_saving.append(resident_megabytes())), None)
    assert on_saving[0] < before - 200


@pytest.mark.parametrize(
    ("work", "is_frozen"),
    [('cwvae_tf.load("descript")', False), ('runpy.run_module("cwvae_tf.generate", run_name="__main__")', True)],
)
def test_only_a_command_hides_objects_from_the_collector_and_new_garbage_is_still_collected(work, is_frozen):
    program = f"""
import gc, runpy, weakref, cwvae_tf
before = gc.get_freeze_count()
{work}
assert (gc.get_freeze_count() > before) == {is_frozen}
class Loop: pass
loop = Loop()
loop.itself, watch = loop, weakref.ref(loop)
del loop
kept = [[] for _ in range(100_000)]
assert watch() is None
"""
    subprocess.run([sys.executable, "-c", program, "descript", "bake the cake", "--decoding", "greedy"], check=True)


def test_every_preset_is_valid_and_given_settings_win():
    for preset in PRESETS:
        for model in MODELS:
            for data in LOADERS:
                assert make_config({"preset": preset, "model": model, "data": data, "epochs": "7"}).epochs == 7
    assert make_config({"tie-embeddings": "False"}).tie_embeddings is False


def test_a_users_file_is_never_overwritten(tmp_path):
    (tmp_path / "history.csv").write_text("mine")
    with pytest.raises(InputError, match=r"would overwrite history\.csv"):
        make_plan({}, out=tmp_path)


def test_the_embedding_width_follows_the_vector_file(tmp_path):
    (tmp_path / "vectors.txt").write_text("wallet 1 2 3\n")
    assert make_plan({"embeddings": "vectors.txt"}).config.embedding_size == 3
    with pytest.raises(InputError, match="has 3 dimensions"):
        make_plan({"embeddings": "vectors.txt", "embedding_size": 4})


def test_a_sample_of_a_complete_corpus_is_partial(real_data):
    assert make_plan({"data": "descript"}).corpus.state == "complete"
    assert make_plan({"data": "descript", "max_pairs": 100}).corpus.state == "partial"


def test_the_manual_explains_every_setting():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in SETTINGS if f"`{name}`" not in manual] == []
