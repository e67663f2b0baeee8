"""Make a finished run a shipped model: copy it into the package in half precision, then score that copy on test."""

import argparse
import hashlib
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import h5py

import data_prep
from cwvae_tf.config import DECODINGS
from cwvae_tf.config.allocator import keep_freed_memory
from cwvae_tf.models import build_model
from cwvae_tf.runs.evaluation import evaluate, write_tasks
from cwvae_tf.runs.folder import CURVES, HISTORY, MODEL, SHIPPED, RunFolder
from cwvae_tf.runs.run import Run
from cwvae_tf.scoring.protocols import limited, make_tasks, score_system
from cwvae_tf.scoring.report import with_scores
from cwvae_tf.studies.design import shipped_job
from cwvae_tf.studies.palette import with_palette
from cwvae_tf.studies.store import Result, Store
from cwvae_tf.studies.worker import shared_facts, training_record
from data_prep.errors import InputError, run_command


def halved(weights: bytes) -> bytes:
    """A Keras weights file with every array in 16 bits. The step count is a scalar, and stays exact."""
    written = io.BytesIO()
    with h5py.File(io.BytesIO(weights)) as old, h5py.File(written, "w") as new:

        def copy(name: str, item: h5py.Group | h5py.Dataset) -> None:
            if isinstance(item, h5py.Group):
                new.create_group(name)
            else:
                new[name] = item[()].astype("float16" if item.ndim and item.dtype.kind == "f" else item.dtype)

        old.visititems(copy)
    return written.getvalue()


def small_copy(run: Run, folder: RunFolder, decoding: str, init: str = "") -> Run:
    """An ordinary run folder, without the optimiser and without the paths of the machine that trained it."""
    config = replace(run.config, decoding=decoding, init=init, embeddings=Path(run.config.embeddings).name)
    folder.path.mkdir(parents=True, exist_ok=True)
    folder.create(replace(run.description, config=config), run.vocabulary)
    model = build_model(config, run.description.shape)
    model.set_weights(run.model.get_weights())
    with folder.replacing(MODEL) as path:
        model.save(path)
        with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
            for name in old.namelist():
                content = halved(old.read(name)) if name.endswith(".h5") else old.read(name)
                new.writestr(name, content, zipfile.ZIP_DEFLATED)
    (folder.path / HISTORY).write_bytes((run.folder.path / HISTORY).read_bytes())  # The two may be one file.
    (folder.path / CURVES).write_bytes(with_palette((run.folder.path / CURVES).read_bytes()))
    return Run.load(folder)


def blend(run: Run, start: Run, share: float) -> None:
    """Move each trained weight this share of the way back to where fine-tuning began (Wortsman et al. 2022)."""
    for weight, first in zip(run.model.trainable_weights, start.model.trainable_weights, strict=True):
        weight.assign((1 - share) * weight + share * first)


def checksum(folder: RunFolder) -> str:
    """The SHA-256 of a run's model file, which ties stored scores to the weights that earned them."""
    return hashlib.sha256((folder.path / MODEL).read_bytes()).hexdigest()


def scores_on_test(run: Run, decodings: Sequence[str], likelihood_pairs: int, limit: int = 0) -> Result:
    """Plain beam search always, because the other methods may be ones that optimise the metric."""
    corpus = data_prep.load(run.config.data, run.config.relation)
    reports = {"beam": evaluate(run, corpus, "test", "beam", limit=limit, likelihood_limit=likelihood_pairs)}
    tasks = make_tasks(limited(corpus, "test", limit), "test")
    for decoding in decodings:
        if decoding not in reports:
            reports[decoding] = with_scores({}, *score_system(tasks, write_tasks(run, tasks, decoding)))
    return reports


def main() -> None:
    """Run `python -m cwvae_tf.studies.ship`, which stores the copy's scores under results/shipped/."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.studies.ship", description=__doc__)
    add = parser.add_argument
    add("run", metavar="RUN", help="a finished run")
    add("--name", metavar="NAME", help="the shipped model's name (default: that of its corpus)")
    add("--decoding", choices=DECODINGS, default="beam", help="the model's own method, as chosen on dev")
    add("--also", choices=DECODINGS, nargs="+", default=[], help="other methods to score")
    add("--init", metavar="NAME", default="", help="the shipped model whose run this one started from")
    add("--blend", metavar="SHARE", type=float, default=0, help="the share of that model's weights in the copy's")
    add("--likelihood-pairs", metavar="N", type=int, default=0, help="measure perplexity on a sample (default: all)")
    add("--limit", metavar="PAIRS", type=int, default=0, help="score a sample of about this many pairs (default: all)")
    arguments = parser.parse_args()
    if not 0 <= arguments.blend < 1 or (arguments.blend and not arguments.init):
        raise InputError("--blend takes a share from 0 to below 1, and needs --init.")
    keep_freed_memory()
    source = RunFolder.find(arguments.run)
    data = source.description().data
    if data["state"] == "own":
        raise InputError(
            "Only models of the public corpora are shipped. To pass on a run of your own, copy its folder."
        )
    name = arguments.name or (source.path.name if source.path.parent == SHIPPED else data["name"])
    if not re.fullmatch(r"[a-z0-9-]+", name):
        raise InputError(f"--name takes lower-case letters, digits and hyphens, not {name!r}.")
    folder, run = RunFolder(SHIPPED / name), Run.load(source)
    if arguments.blend:
        blend(run, Run.load(RunFolder.find(arguments.init)), arguments.blend)
    run = small_copy(run, folder, arguments.decoding, arguments.init)
    result = {"config": asdict(run.config), "data": shared_facts(run), "sha256": checksum(folder)}
    test = scores_on_test(run, [arguments.decoding, *arguments.also], arguments.likelihood_pairs, arguments.limit)
    Store().write(shipped_job(folder.path.name), result | training_record(run) | {"test": test})


if __name__ == "__main__":
    run_command(main)
