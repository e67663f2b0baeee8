"""Write plausible intents, reactions or next events with a trained run."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from cwvae_tf.config import DECODINGS
from cwvae_tf.config.allocator import keep_freed_memory
from cwvae_tf.config.plugins import add_plugin_flag, load_plugins
from cwvae_tf.config.request import MAX_OUTPUTS, Request
from cwvae_tf.reports.spreadsheet import write_sheet
from cwvae_tf.runs.folder import Description, RunFolder, shipped_names
from cwvae_tf.runs.queries import checked_query, checked_relation, give_remarks, read_queries
from data_prep import InputError, Record
from data_prep.errors import blame, notify, run_command
from data_prep.if_then import in_reading_order
from data_prep.tables import bounded_lines


def make_parser() -> argparse.ArgumentParser:
    """The command's arguments."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.generate", description=__doc__)
    add = parser.add_argument
    add("run", metavar="RUN", help=f"a run folder, or a shipped model: {', '.join(shipped_names())}")
    add("events", metavar="EVENT", nargs="*", help="default: standard input, one event a line")
    add("--input", metavar="FILE", type=Path, help="a .txt file of events, or a table with an event column")
    add("--relation", metavar="R", help="default: every relation that the run knows")
    add("-n", type=int, default=10, help=f"outputs for each event, up to {MAX_OUTPUTS} (default: 10)")
    add("--decoding", metavar="D", help=f"{', '.join(DECODINGS)} (default: the run's own, usually beam)")
    add("--temperature", metavar="T", type=float, help="for sample (default: 1), consensus and rerank (default: 0.8)")
    add("--context", metavar="TEXT", default="", help="the story so far, for a CWVAE pretrained on stories")
    add("--seed", metavar="N", type=int, default=0)
    add("--json", action="store_true", help="print one JSON object for each event")
    add("--csv", metavar="FILE", type=Path, help="write a spreadsheet with a row for each output")
    add_plugin_flag(parser)
    return parser


def asked(arguments: argparse.Namespace) -> Iterator[tuple[str, Record]]:
    """Each event from the arguments, the file or standard input, and where it stands."""
    yield from (("", Record(event, "")) for event in arguments.events)
    if arguments.input:
        yield from read_queries(arguments.input)
    elif not arguments.events:
        if sys.stdin.isatty():
            notify("Type one event a line, then Ctrl-D (on Windows, Ctrl-Z and Enter).")
        with blame("standard input", UnicodeDecodeError, advice="It must be UTF-8 text."):
            stream = open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)  # noqa: SIM115
            yield from (("", Record(line.strip(), "")) for line in bounded_lines(stream, "Input") if line.strip())


def gather_queries(arguments: argparse.Namespace, description: Description) -> list[Record]:
    """A row's own relation and context win over the flags. A run that cannot read contexts ignores that column."""
    relations, queries = in_reading_order(description.data["relations"]) or [""], []
    if arguments.relation and arguments.relation.lower() != "all":
        relations = [checked_relation(description, arguments.relation)]
    for where, row in asked(arguments):
        context = (row.context if description.shape.context != "none" else "") or arguments.context
        try:
            for relation in [row.relation] if row.relation else relations:
                queries.append(checked_query(description, row.event, relation, context))
        except InputError as error:
            raise InputError(f"{where}: {error}" if where else str(error)) from None
    if not queries:
        raise InputError("No events were given. Name one in quotes, or give --input FILE.")
    return queries


def write_csv(path: Path, queries: list[Record], outputs: list[list[str]]) -> None:
    """A spreadsheet with a row for each output."""
    columns = [name for name in ("event", "relation", "context") if any(getattr(query, name) for query in queries)]
    rows = (
        [*(getattr(query, name) for name in columns), rank, text]
        for query, texts in zip(queries, outputs, strict=True)
        for rank, text in enumerate(texts, 1)
    )
    write_sheet(path, [*columns, "rank", "output"], rows)


def show(query: Record, texts: list[str], as_json: bool) -> str:
    """One event's outputs, as a numbered list or as a line of JSON."""
    if as_json:
        relation = {"relation": query.relation} if query.relation else {}
        return json.dumps({"event": query.event, **relation, "outputs": texts})
    title = f"{query.event} [{query.relation}]" if query.relation else query.event
    return "\n".join([title, *(f"{rank:>4}. {text}" for rank, text in enumerate(texts, 1))])


def check_csv_path(path: Path, source: Path | None) -> None:
    """Refuse now what could not be written after the work."""
    if source and path.resolve() == source.resolve():
        raise InputError(f"--csv would overwrite the input, {source}. Give another file.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: give a file's name in a folder that exists.")


def main() -> None:
    """Answer the events that the command line gives."""
    arguments = make_parser().parse_intermixed_args()
    keep_freed_memory()
    load_plugins(arguments.plugin)
    folder = RunFolder.find(arguments.run)
    description, vocabulary = folder.description(), folder.vocabulary()
    asked_for = (arguments.decoding or description.config.decoding, arguments.n, arguments.seed, arguments.temperature)
    Request(*asked_for)  # Mistakes are answered before Keras loads.
    if arguments.csv:
        check_csv_path(arguments.csv, arguments.input)
    queries = gather_queries(arguments, description)
    give_remarks(vocabulary, queries)

    from cwvae_tf.runs.run import Run

    run = Run.load(folder)
    outputs = run.texts(queries, run.request(*asked_for))
    if arguments.csv:
        write_csv(arguments.csv, queries, outputs)
        notify(f"Wrote {sum(map(len, outputs)):,} outputs to {arguments.csv}")
    if arguments.json or not arguments.csv:
        for query, texts in zip(queries, outputs, strict=True):
            print(show(query, texts, arguments.json))


if __name__ == "__main__":
    run_command(main)
