"""Copy a run of `commonsense`, and teach the copy from the judged outputs in data_prep/judged_if_then.csv.gz."""

import argparse
from pathlib import Path

from cwvae_tf.config.allocator import keep_freed_memory
from cwvae_tf.pretrained.ranking import LEARNING_RATE, WEIGHT, rank
from cwvae_tf.runs.folder import RunFolder
from cwvae_tf.runs.queries import corpus_for
from cwvae_tf.runs.run import Run
from cwvae_tf.studies.ship import small_copy
from data_prep.errors import InputError, run_command
from data_prep.judged_if_then import judged_outputs


def main() -> None:
    """Run `python -m cwvae_tf.studies.rank`. The copy keeps the run's own history and curves."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.studies.rank", description=__doc__)
    add = parser.add_argument
    add("run", metavar="RUN", help="a finished run")
    add("--out", metavar="FOLDER", type=Path, required=True, help="a new folder for the copy")
    add("--weight", metavar="X", type=float, default=WEIGHT, help="of the ranking loss (default: %(default)s)")
    add("--learning-rate", metavar="X", type=float, default=LEARNING_RATE, help="at its peak (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.out.exists():
        raise InputError(f"{arguments.out} exists. Name a new folder.")
    keep_freed_memory()
    run = Run.load(RunFolder.find(arguments.run))
    corpus = corpus_for(run.description, data=None, relation=None)
    rank(run, judged_outputs(), corpus.splits["train"], arguments.weight, arguments.learning_rate)
    small_copy(run, RunFolder(arguments.out), run.config.decoding, run.config.init)


if __name__ == "__main__":
    run_command(main)
