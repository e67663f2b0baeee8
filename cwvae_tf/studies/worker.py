"""One job in a process of its own, so that it has its own GPU memory and its crash harms no other.

The job comes as one line of JSON on standard input, and its result goes to standard output.
"""

import json
import os
import signal
import sys
import threading
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock

import cwvae_tf
import data_prep
from cwvae_tf.config.allocator import keep_freed_memory
from cwvae_tf.config.plugins import load_plugins
from cwvae_tf.runs.folder import RunFolder
from cwvae_tf.scoring.floors import floors_report
from cwvae_tf.scoring.protocols import make_tasks
from cwvae_tf.studies.design import NO_PERPLEXITY
from cwvae_tf.studies.hardware import hardware
from cwvae_tf.studies.store import Result
from data_prep.errors import run_command

if TYPE_CHECKING:
    from cwvae_tf.runs.run import Run

LIKELIHOOD_PAIRS = 10_000  # Fifty samples for each of ATOMIC's 87,481 test pairs would take a CPU an hour.


def trained(job: dict[str, Any], runs: Path) -> "Run":
    """Train, or go on training. A machine that lacks the pretrained run makes it first."""
    folder, start = runs / job["name"], {}
    if parent := job["parent"]:
        start = {"init": runs / parent["name"]}
        if not RunFolder(start["init"]).is_finished:
            trained(parent, runs)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):  # Wait for a process that is still at work there.
        return cwvae_tf.train_model(folder, resume=True, score=False, **job["settings"], **start)


def shared_facts(run: "Run") -> Result:
    """What a result says of the data: all that the run remembers, but for its events' words."""
    return {name: value for name, value in run.description.data.items() if name not in ("has_people", "event_words")}


def training_record(run: "Run") -> Result:
    """What a result says of training: the model's size, the time, the history, and the kept epoch's dev values."""
    rows = run.folder.history()
    kept = rows[round(float(run.model.steps) / run.model.shape.steps_per_epoch) - 1]
    dev = {name.removeprefix("dev_"): value for name, value in kept.items() if name.startswith("dev_")}
    if run.model.latent_names:
        dev["kl"] = sum(dev[f"kl_{name}"] for name in run.model.informative_latents())
    return {
        "weights": run.model.count_params(),
        "seconds": sum(row["seconds"] for row in rows),
        "kept_epoch": int(kept["epoch"]),
        "history": {name: [row[name] for row in rows] for name in kept},
        "dev": dev,
    }


def carry_out(job: dict[str, Any], runs: Path) -> Result:
    """A job's result: the floors' scores, or a run trained and then scored on test. A pretraining is not scored."""
    if job["row"] == "floors":
        return {"test": floors_report(data_prep.load(job["settings"]["data"]))}
    run = trained(job, runs)
    from cwvae_tf.runs.evaluation import evaluate, write
    from cwvae_tf.runs.tradeoff import tradeoff

    config, description = run.config, run.description
    # A result is made to be shared, so it holds no path of the machine that made it.
    paths = {"init": job["parent"]["name"] if job["parent"] else "", "embeddings": Path(config.embeddings).name}
    result = {"config": asdict(config) | paths, "data": shared_facts(run), "versions": description.versions}
    result |= {"hardware": hardware()} | training_record(run)
    if config.data == "stories":
        return result
    corpus = data_prep.load(config.data, config.relation)
    if not corpus.relations:
        task = make_tasks(corpus, "dev")[0]
        result["dev"] |= task.score(task.items, write(run, task.items, "greedy", 1))
    sample = 0 if config.preset == "paper" else LIKELIHOOD_PAIRS
    wanted = config.data not in NO_PERPLEXITY
    report = evaluate(run, corpus, "test", likelihood_limit=sample, with_likelihoods=wanted, with_blocks=True)
    return result | {"test": report, "tradeoff": tradeoff(run, corpus, "test")}


def stop_with_the_caller() -> None:
    """Standard input closes when the caller ends, however it ends. Then save a checkpoint, as on Ctrl-C."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGINT)


def main() -> None:
    """Carry out the job on standard input. Only its result goes to standard output; the rest goes to standard error."""
    job = json.loads(sys.stdin.readline())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs start out deaf to it.
    threading.Thread(target=stop_with_the_caller, daemon=True).start()
    keep_freed_memory()
    load_plugins(job.get("plugins", []))
    with redirect_stdout(sys.stderr):
        result = carry_out(job, Path(sys.argv[1]))
    print(json.dumps(result))


if __name__ == "__main__":
    run_command(main)
