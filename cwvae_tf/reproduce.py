"""Run what is missing of a paper's table, then print it with a verdict on each claim. Stop and restart it at will."""

import argparse
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from cwvae_tf.config import PRESETS, checked_settings, read_assignments
from cwvae_tf.config.plugins import add_plugin_flag, load_plugins
from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.reports.progress import if_stopped
from cwvae_tf.studies.claims import claims_text
from cwvae_tf.studies.design import SET_BY_THE_TABLE, TABLES, Section
from cwvae_tf.studies.dispatch import Dispatcher, on_a_cluster, on_this_machine
from cwvae_tf.studies.schedule import missing_jobs, next_wave
from cwvae_tf.studies.store import MAX_SEEDS, Store
from cwvae_tf.studies.text import section_text
from data_prep.errors import InputError, notify, run_command


def make_parser() -> argparse.ArgumentParser:
    """The command's arguments."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.reproduce", description=__doc__)
    add = parser.add_argument
    add("table", metavar="TABLE", type=str.lower, choices=TABLES, help=", ".join(TABLES))
    add("--preset", type=str.lower, choices=PRESETS, default="lesson", help="default: lesson")
    add("--seeds", metavar="N", type=int, help="default: 3 on Descript and at the paper preset, else 1")
    add("--only", metavar="NAME", nargs="+", default=[], help="run only these rows, relations or corpora")
    add("--set", metavar="KEY=VALUE", action="extend", nargs="+", default=[], help="change a setting in every run")
    add("--out", metavar="DIR", type=Path, help="holds results/ and runs/ (default: the current folder)")
    add("--show", action="store_true", help="print from stored results, and train nothing")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--jobs", metavar="N", type=int, default=1, help="runs at once, spread over the GPUs present")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask cluster")
    add_plugin_flag(parser)
    return parser


def read_sections(arguments: argparse.Namespace) -> list[Section]:
    """The table's corpora, with the changed settings and the plugins' models."""
    plugins = tuple(load_plugins(arguments.plugin))
    overrides = checked_settings(read_assignments(arguments.set))
    if fixed := [name for name in overrides if name in SET_BY_THE_TABLE]:
        raise InputError(f"The table sets {fixed[0]}. See --preset, --seeds and --only.")
    if overrides.get("embeddings", "").lower() not in ("", "glove"):
        overrides["embeddings"] = str(Path(overrides["embeddings"]).expanduser().absolute())
    if arguments.jobs < 1 or not 1 <= (1 if arguments.seeds is None else arguments.seeds) <= MAX_SEEDS:
        raise InputError(f"--jobs must be 1 or more, and --seeds from 1 to {MAX_SEEDS}.")
    models = tuple(MODEL_REGISTRY.added())
    return [Section(data, arguments.preset, overrides, models, plugins) for data in TABLES[arguments.table]]


def run_missing(
    sections: Sequence[Section], store: Store, dispatch: Dispatcher, seeds: int | None, only: Collection[str] = ()
) -> list[str]:
    """Store each result as it comes, and return the names of the runs that failed."""
    finished: list[str] = []
    failed: list[str] = []
    while wave := next_wave(missing_jobs(sections, store, seeds, only), finished, failed):
        notify(f"Runs to do now: {len(wave)}.")
        for number, (job, result, error) in enumerate(dispatch(wave), 1):
            if result is not None:
                store.write(job, result)
            (failed if result is None else finished).append(job.name)
            notify(f"[{number}/{len(wave)}] {job.name}: {f'failed: {error}' if result is None else 'done'}")
    return failed


def main() -> None:
    """Run what the table lacks, and then show it."""
    arguments = make_parser().parse_args()
    sections, out, seeds = read_sections(arguments), (arguments.out or Path()).expanduser(), arguments.seeds
    store, runs, failed = Store(out / "results"), out.absolute() / "runs" / "reproduce", []
    if not arguments.show:
        address = arguments.scheduler
        dispatch = on_a_cluster(runs, address) if address else on_this_machine(runs, arguments.jobs)
        notify(f"Run folders and logs: {runs}")
        with if_stopped(f"{store.path} keeps each finished result. The same command goes on from the checkpoints."):
            failed = run_missing(sections, store, dispatch, seeds, arguments.only)
    elif arguments.out and not store.path.is_dir():
        raise InputError(f"{out} has no results/ folder. Leave out --out to see the project's own results.")
    elif not store.path.is_dir():
        store = Store()
        notify("There is no results/ folder here, so these are the project's own results.")
    for section in sections:
        print(section_text(section, store, seeds), claims_text(section, store, seeds), sep="\n\n", end="\n\n")

    from cwvae_tf.studies.picture import table_picture, tradeoff_picture  # Matplotlib takes a second to load.

    runs.mkdir(parents=True, exist_ok=True)
    for ending, draw in (("", table_picture), ("-tradeoff", tradeoff_picture)):
        draw(sections, store, seeds).savefig(picture := runs / f"{arguments.table}-{arguments.preset}{ending}.png")
        notify(f"Picture: {picture}")
    if failed:
        sys.exit(f"error: these runs failed, and the same command tries them again: {', '.join(failed)}")


if __name__ == "__main__":
    run_command(main)
