"""`reproduce` with real processes, on a small synthetic corpus in Descript's format."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.helpers import ROOT, THINGS, command_line, run_command

RESULTS, RUNS = Path("results/descript/tiny"), Path("runs/reproduce/descript/tiny")
ARGUMENTS = ["descript", "--preset", "tiny", "--set", "encoder_layers=1", "--only", "descript"]


@pytest.fixture(autouse=True)
def corpus(data_folder):
    (folder := data_folder / "descript").mkdir()
    for split, things in (("train", THINGS), ("dev", THINGS[:3]), ("test", THINGS[3:6])):
        pairs = [(f"take the {thing}", f"{verb} the {thing}") for thing in things for verb in ("wash", "cut")]
        for side, lines in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
            (folder / f"{split}.{side}").write_text("\n".join(lines) + "\n")


def test_jobs_side_by_side_with_one_failure(tmp_path):
    RUNS.mkdir(parents=True)
    (RUNS / "seq2seq_encoder_layers=1_seed1").write_text("A file where a run folder should go.")
    done = run_command("cwvae_tf.reproduce", *ARGUMENTS, "seq2seq", "floors", "--seeds", 2, "--jobs", 2)
    assert done.returncode == 1
    assert done.stderr.endswith("tries them again: descript/tiny/seq2seq_encoder_layers=1_seed1\n")
    assert "ours, 1 seed " in done.stdout
    assert "neighbour-vote" in done.stdout

    [file] = RESULTS.iterdir()
    stored = json.loads(file.read_text())
    assert (stored["config"]["seed"], stored["data"]["state"], stored["test"]["split"]) == (0, "partial", "test")
    assert stored["seconds"] > 0
    greedy, hottest = (sum(stored["tradeoff"][point]["distinct2"]["totals"]) for point in ("0.001", "1.0"))
    assert greedy < hottest
    assert stored["hardware"]["threads"] >= 1
    assert str(tmp_path) not in file.read_text()


@pytest.mark.slow
def test_a_plugin_s_model_gets_a_row_and_its_own_setting_leaves_the_others_alone():
    plugin = ["--plugin", ROOT / "examples/bag_of_words.py", "--set", "bag_weight=2"]
    done = run_command(
        "cwvae_tf.reproduce", *plugin, *ARGUMENTS[1:], "bow-cvae", "cvae+att", "--seeds", 1, "--jobs", 2, "descript"
    )
    assert done.returncode == 0, done.stderr
    names = ["bow-cvae_bag_weight=2.0_encoder_layers=1_seed0.json", "cvae+att_encoder_layers=1_seed0.json"]
    assert sorted(file.name for file in RESULTS.iterdir()) == names
    assert "dev_bag_of_words" in json.loads((RESULTS / names[0]).read_text())["history"]
    assert re.search(r"\| bow-cvae +\| ours, 1 seed", done.stdout)
    assert re.search(r"\| bow-cvae +\| cvae\+att +\| log_perplexity +\| (holds|reversed|not shown)", done.stdout)


@pytest.mark.slow
def test_a_cluster_finishes_the_job_of_a_killed_worker():
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        options = ["--nthreads", 1, "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        worker = command_line("distributed.cli.dask_worker", address, *options)
        arguments = [*ARGUMENTS, "seq2seq", "--seeds", 1, "--set", "epochs=30", "patience=30", "--scheduler", address]
        processes = [subprocess.Popen(worker), subprocess.Popen(command_line("cwvae_tf.reproduce", *arguments))]
        try:
            deadline = time.monotonic() + 300
            while not list(RUNS.glob("*/checkpoint.keras")):
                assert time.monotonic() < deadline
                time.sleep(0.01)
            os.kill(processes[0].pid, signal.SIGKILL)
            processes.append(subprocess.Popen(worker))
            assert processes[1].wait(300) == 0
        finally:
            for process in processes:
                process.kill()
                process.wait()
    [log], [file] = RUNS.glob("*.log"), RESULTS.iterdir()
    assert "Going on from epoch" in log.read_text()
    assert json.loads(file.read_text())["history"]["epoch"] == list(range(1, 31))
