"""Nothing is lost: real processes are killed, interrupted and starved of disk, and the weights come out the same."""

import json
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

import cwvae_tf
from cwvae_tf import InputError
from cwvae_tf.training import fit
from cwvae_tf.training.plan import make_plan
from tests.helpers import assert_refused, command_line, hear_ctrl_c, run_command, write_own_data

pytestmark = [pytest.mark.xdist_group("resume"), pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")]
SETTINGS = {"model": "cvae", "preset": "tiny", "epochs": 4, "batch_size": 8, "word_dropout": 0.1, "encoder_layers": 1}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    return cwvae_tf.train_model(folder / "run", score=False, data=write_own_data(folder / "own.csv"), **SETTINGS)


def progress():
    """(epochs, batches) done in the checkpoint on disk. Reading it while it is being replaced must never fail."""
    if not Path("run/checkpoint.keras").exists():
        return (0, 0)
    with zipfile.ZipFile("run/checkpoint.keras") as archive:
        stored = json.loads(archive.read("progress.json"))["progress"]
    return len(stored["history"]), stored["batch"]


def start_and_wait(arguments, until):
    line = command_line("cwvae_tf.train", *arguments)
    process = subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c)
    deadline = time.monotonic() + 300
    while not until():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return process


def history(folder):
    table = np.genfromtxt(folder / "history.csv", delimiter=",", names=True)
    return {name: table[name].tolist() for name in table.dtype.names if name != "seconds"}


@pytest.mark.slow
def test_kill_ctrl_c_and_a_full_disk_change_no_weight(undisturbed):
    import resource

    settings = [f"{name}={value}" for name, value in SETTINGS.items()]
    arguments = ["--data", undisturbed.config.data, "--out", "run", "--resume", "--no-scores", "--set", *settings]
    often = [*arguments, "checkpoint_seconds=0"]

    process = start_and_wait(often, until=Path("run/run.json").exists)  # Before any checkpoint.
    process.kill()
    process.communicate()

    process = start_and_wait(often, until=lambda: progress() >= (1, 3) and Path("run/.new.checkpoint.keras").exists())
    process.send_signal(signal.SIGSTOP)  # In the middle of writing a checkpoint, and holding the folder.
    with pytest.raises(InputError, match="Another process"):
        cwvae_tf.train_model("run", resume=True)
    process.kill()
    process.communicate()

    process = start_and_wait(often, until=lambda: progress() >= (2, 2))
    process.send_signal(signal.SIGINT)
    assert "--resume" in process.communicate()[1]
    assert process.returncode == 130
    stopped_at = progress()

    full = subprocess.run(
        command_line("cwvae_tf.train", *often),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert_refused(full, "Cannot write", "--resume")
    assert progress() == stopped_at < (4, 0)
    assert not list(Path("run").glob(".new.*"))

    assert run_command("cwvae_tf.train", "--out", "run", "--resume", "--no-scores").returncode == 0
    assert all(map(np.array_equal, cwvae_tf.load("run").model.get_weights(), undisturbed.model.get_weights()))
    assert history(Path("run")) == history(undisturbed.folder.path)


def test_resuming_with_other_settings_or_data_is_refused(undisturbed, tmp_path):
    with pytest.raises(InputError, match="epochs is 4 there and 5 here; seed is 0 there and 1 here"):
        make_plan({"epochs": 5, "seed": 1}, undisturbed.folder.path, resume=True)
    data = Path(undisturbed.config.data)
    original = data.read_text()
    data.write_text(original.replace("rich", "poor"))
    with pytest.raises(InputError, match=r"the rows of .*own\.csv have changed"):
        make_plan({}, undisturbed.folder.path, resume=True)
    data.write_text(original)


def test_resuming_a_finished_run_whose_checkpoint_was_deleted_keeps_its_model(undisturbed, tmp_path, capsys):
    (shutil.copytree(undisturbed.folder.path, tmp_path / "run") / "checkpoint.keras").unlink()
    before = {file.name: file.read_bytes() for file in Path("run").iterdir()}
    cwvae_tf.train_model("run", resume=True, score=False)
    assert "already finished" in capsys.readouterr().out
    assert {file.name: file.read_bytes() for file in Path("run").iterdir()} == before


def test_a_damaged_checkpoint_is_named(undisturbed, tmp_path):
    (shutil.copytree(undisturbed.folder.path, tmp_path / "run") / "checkpoint.keras").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"checkpoint\.keras.*damaged"):
        cwvae_tf.train_model("run", resume=True)


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(undisturbed, monkeypatch):
    real = fit.fit_batches

    def poisoned(model, *arguments):
        if progress() == (2, 0):
            model.predictor.bias.assign(np.nan * model.predictor.bias)
        return real(model, *arguments)

    monkeypatch.setattr(fit, "fit_batches", poisoned)
    with pytest.raises(InputError, match="not finite in epoch 3"):
        cwvae_tf.train_model("run", data=undisturbed.config.data, checkpoint_seconds=0.2, **SETTINGS)
    assert progress() == (2, 0)
    assert all(np.isfinite(weight).all() for weight in cwvae_tf.load("run").model.get_weights())


@pytest.mark.parametrize(
    ("on_dev", "in_training", "warns"), [(1.0, 1.0, False), (0.02, 1.0, True), (0.0, 1.0, False), (0.0, 0.02, True)]
)
def test_collapse_is_warned_of(on_dev, in_training, warns, undisturbed, capsys):
    """A dev KL of exactly 0 is that of a latent which the story sets."""
    fit.warn_of_collapse(undisturbed.model, {"dev_kl_z": on_dev, "kl_z": in_training})
    assert ("collapsed" in capsys.readouterr().err) == warns
