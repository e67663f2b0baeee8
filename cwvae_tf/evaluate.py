"""Score a run, another system's predictions, or the non-neural floors of a corpus."""

import argparse
import json

import cwvae_tf
import data_prep
from cwvae_tf.config import DECODINGS
from cwvae_tf.config.allocator import keep_freed_memory
from cwvae_tf.config.plugins import add_plugin_flag, load_plugins
from cwvae_tf.config.request import Request
from cwvae_tf.runs.folder import RunFolder
from cwvae_tf.runs.queries import corpus_for
from cwvae_tf.scoring.floors import floors_report
from cwvae_tf.scoring.predictions import predictions_report
from cwvae_tf.scoring.protocols import make_tasks
from cwvae_tf.scoring.report import Report, format_report
from data_prep import Corpus
from data_prep.errors import run_command


def make_parser() -> argparse.ArgumentParser:
    """The command's arguments."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.evaluate", description=__doc__)
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("run", metavar="RUN", nargs="?", help="a run folder, or the name of a shipped model")
    add("--predictions", metavar="FILE", help="outputs in the format of `generate --json`")
    add("--floors", action="store_true", help="score systems that learn nothing")
    add("--list-events", action="store_true", help="print the items that --predictions needs, as JSON Lines")
    add = parser.add_argument
    add("--data", metavar="NAME|PATH", help="default: the run's own data")
    add("--relation", metavar="R", help="score only this relation")
    add("--split", type=str.lower, choices=("dev", "test"), default="test", help="default: test")
    add("--decoding", metavar="D", help=f"{', '.join(DECODINGS)} (default: the run's own, else the protocol's)")
    add("--context", action="store_true", help="give a CWVAE each pair's story")
    add("--limit", metavar="PAIRS", type=int, default=0, help="score a run on a sample of about this many pairs")
    add("--json", action="store_true", help="print one JSON object")
    add_plugin_flag(parser)
    return parser


def score_run(arguments: argparse.Namespace) -> Report:
    """The report of the run that the command line names."""
    corpus = corpus_for(RunFolder.find(arguments.run).description(), arguments.data, arguments.relation)
    Request(arguments.decoding or "beam")  # Mistakes are answered before Keras loads.
    from cwvae_tf.runs.evaluation import evaluate

    run = cwvae_tf.load(arguments.run)
    return evaluate(run, corpus, arguments.split, arguments.decoding, arguments.context, arguments.limit)


def score_without_run(arguments: argparse.Namespace, corpus: Corpus) -> Report:
    """The report of a predictions file, or of the floors."""
    if arguments.predictions is not None:
        return predictions_report(arguments.predictions, corpus, arguments.split)
    return floors_report(corpus, arguments.split)


def list_events(corpus: Corpus, split: str) -> None:
    """Print each item that a predictions file must answer, as a line of JSON."""
    asked = dict.fromkeys((item.event, item.relation) for task in make_tasks(corpus, split) for item in task.items)
    for event, relation in asked:
        print(json.dumps({"event": event, "relation": relation} if relation else {"event": event}))


def main() -> None:
    """Score what the command line names, and print the report."""
    parser = make_parser()
    arguments = parser.parse_args()
    keep_freed_memory()
    load_plugins(arguments.plugin)
    if arguments.run is not None:
        report = score_run(arguments)
    elif not arguments.data:
        parser.error("without a RUN, --data must name the corpus")
    elif arguments.decoding or arguments.context or arguments.limit:
        parser.error("--decoding, --context and --limit need a RUN")
    else:
        corpus = data_prep.load(arguments.data, arguments.relation or "all")
        if arguments.list_events:
            return list_events(corpus, arguments.split)
        report = score_without_run(arguments, corpus)
    print(json.dumps(report) if arguments.json else format_report(report))


if __name__ == "__main__":
    run_command(main)
