"""Write plausible intents, reactions or next events with a trained run."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import cwvae_tf
from cwvae_tf.config import DECODINGS
from cwvae_tf.config.allocator import keep_freed_memory
from cwvae_tf.config.collector import loading_keras
from cwvae_tf.config.plugins import add_plugin_flag, load_plugins
from cwvae_tf.config.request import MAX_OUTPUTS, TOP_P, Request
from cwvae_tf.config.settings import require_latent
from cwvae_tf.reports.spreadsheet import write_sheet
from cwvae_tf.runs.arrivals import as_they_arrive
from cwvae_tf.runs.folder import Description, RunFolder, shipped_names
from cwvae_tf.runs.outputs import check_output
from cwvae_tf.runs.queries import COLUMNS_HELP, checked_query, checked_relation, read_queries
from cwvae_tf.runs.remarks import give_remarks
from data_prep import InputError, Record
from data_prep.errors import blame, notify, run_command
from data_prep.if_then import in_reading_order
from data_prep.own import files_of
from data_prep.tables import bounded_lines

if TYPE_CHECKING:
    from cwvae_tf.runs.trained import Answers

Rows = Iterable[tuple[str, Record]]  # Each event, after where it stands
NO_EVENTS = "No events were given. Name one in quotes, or give --input FILE."


def make_parser() -> argparse.ArgumentParser:
    """The command's arguments."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.generate", description=__doc__)
    add = parser.add_argument
    add("run", metavar="RUN", help=f"a run folder, or a shipped model: {', '.join(shipped_names())}")
    add("events", metavar="EVENT", nargs="*", help="default: each line of standard input, as it arrives")
    add("--input", metavar="FILE", type=Path, help="a .txt file of events, or any file that `train --data` takes")
    add("--columns", metavar="NAMES", help=COLUMNS_HELP)
    add("--relation", metavar="R", help="default: every relation that the run knows")
    add("-n", type=int, default=10, help=f"outputs for each event, up to {MAX_OUTPUTS} (default: 10)")
    add("--decoding", metavar="D", help=f"{', '.join(DECODINGS)} (default: the run's own, usually beam)")
    add("--temperature", metavar="T", type=float, help="for sample, nucleus (default: 1), consensus and rerank (0.8)")
    add("--top-p", metavar="P", type=float, help=f"for nucleus (default: {TOP_P})")
    people = "read names and pronouns as PersonX, and write them back (default: with diverse and nucleus)"
    add("--people", action=argparse.BooleanOptionalAction, help=people)
    add("--context", metavar="TEXT", default="", help="the story so far, for a model that was trained on stories")
    add("--seed", metavar="N", type=int, default=0)
    add("--json", action="store_true", help="print one JSON object for each event")
    add("--csv", metavar="FILE", type=Path, help="write a spreadsheet with a row for each output")
    add_plugin_flag(parser)
    return parser


def asked(arguments: argparse.Namespace) -> Iterator[tuple[str, Record]]:
    """Each event from the arguments, the file or standard input, and where it stands."""
    yield from (("", Record(event, "")) for event in arguments.events)
    if arguments.input:
        yield from read_queries(arguments.input, arguments.columns or "")
    elif not arguments.events:
        if sys.stdin.isatty():
            notify("Type one event a line. End with Ctrl-D (on Windows, Ctrl-Z and Enter).")
        with blame("standard input", UnicodeDecodeError, advice="It must be UTF-8 text."):
            stream = open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)  # noqa: SIM115
            yield from (("", Record(line.strip(), "")) for line in bounded_lines(stream, "Input") if line.strip())


def gather_queries(arguments: argparse.Namespace, description: Description, rows: Rows | None = None) -> list[Record]:
    """A row's own relation and context win over the flags. A run that cannot read contexts ignores that column."""
    relations, queries = in_reading_order(description.data["relations"]) or [""], []
    if arguments.relation and arguments.relation.lower() != "all":
        relations = [checked_relation(description, arguments.relation)]
    for where, row in asked(arguments) if rows is None else rows:
        context = (row.context if description.shape.context != "none" else "") or arguments.context
        try:
            for relation in [row.relation] if row.relation else relations:
                queries.append(checked_query(description, row.event, relation, context))
        except InputError as error:
            raise InputError(f"{where}: {error}" if where else str(error)) from None
    if not queries:
        raise InputError(NO_EVENTS)
    return queries


def write_csv(path: Path, queries: list[Record], outputs: list[list[str]], answers: Sequence["Answers"] = ()) -> None:
    """A spreadsheet with a row for each output. With `answers`, their probabilities follow."""
    columns = [name for name in ("event", "relation", "context") if any(getattr(query, name) for query in queries)]
    numbers = ["log_prob"] * bool(answers) + ["p_none"] * any(each.none is not None for each in answers)
    rows: list[list[object]] = []
    for place, (query, texts) in enumerate(zip(queries, outputs, strict=True)):
        for rank, text in enumerate(texts or [""]):  # An event with no output still has its row.
            cells: dict[str, object] = query._asdict() | {"rank": rank + 1 if text else "", "output": text}
            if answers:
                cells["log_prob"] = round(answers[place].log_probs[rank], 4) if text else ""
                cells["p_none"] = round(answers[place].none or 0.0, 4)
            rows.append([cells[name] for name in (*columns, "rank", "output", *numbers)])
    write_sheet(path, [*columns, "rank", "output", *numbers], rows)


def show(
    query: Record, texts: list[str], as_json: bool, log_probs: Sequence[float] = (), none: float | None = None
) -> str:
    """One event's outputs, as a numbered list or as a line of JSON."""
    if as_json:
        relation = {"relation": query.relation} if query.relation else {}
        numbers = {"log_probs": [round(value, 4) for value in log_probs]} if len(log_probs) == len(texts) else {}
        chance = {} if none is None else {"p_none": round(none, 4)}
        return json.dumps({"event": query.event, **relation, "outputs": texts, **numbers, **chance})
    title = f"{query.event} [{query.relation}]" if query.relation else query.event
    title += f"  (none: {none:.0%})" if none and none >= 0.005 else ""
    return "\n".join([title, *(f"{rank:>4}. {text}" for rank, text in enumerate(texts, 1))])


def check_csv_path(
    path: Path, source: Path | None, plugins: Sequence[str] = (), runs: Sequence[RunFolder] = ()
) -> None:
    """Refuse now what could not be written after the work, or would replace what the command reads."""
    inputs = [source, *files_of(source)] if source else ["/dev/stdin"] * Path("/dev/stdin").is_file()
    check_output(path, "--csv", [*inputs, *plugins], runs)
    if path.is_file() and path.stat().st_size:  # It may be the data of a run that is kept elsewhere.
        with path.open("rb") as stream:
            if b",rank,output" not in stream.readline(200):
                raise InputError(f"--csv would overwrite {path}, which is no earlier output. Give another file.")


def give_out(arguments: argparse.Namespace, queries: list[Record], answers: Sequence["Answers"]) -> None:
    """Write the spreadsheet, or print at once: another program may be waiting for the line."""
    if arguments.csv:
        write_csv(arguments.csv, queries, [each.outputs for each in answers], answers)
        notify(f"Wrote {sum(len(each.outputs) for each in answers):,} outputs to {arguments.csv}")
    if arguments.json or not arguments.csv:
        for query, (texts, log_probs, none) in zip(queries, answers, strict=True):
            print(show(query, texts, arguments.json, log_probs, none), flush=True)


def main() -> None:
    """Answer the events that the command line gives."""
    arguments = make_parser().parse_intermixed_args()
    keep_freed_memory()
    plugins = load_plugins(arguments.plugin)
    folder = RunFolder.find(arguments.run)
    description, vocabulary = folder.description(), folder.vocabulary()
    asked_for = (arguments.decoding or description.config.decoding, arguments.n, arguments.seed, arguments.temperature)
    options = {"top_p": arguments.top_p, "people": arguments.people}
    request = Request(*asked_for, **options)  # Mistakes are answered before Keras loads.
    require_latent(description.config.model, request.decoding)
    if arguments.csv:
        check_csv_path(arguments.csv, arguments.input, plugins, [folder])
    if arguments.columns is None and arguments.input and str(arguments.input.resolve()) == description.config.data:
        arguments.columns = description.config.columns
    is_stream = not (arguments.events or arguments.input or arguments.csv)
    run = None
    for rows in as_they_arrive(asked(arguments)) if is_stream else [asked(arguments)]:
        queries = gather_queries(arguments, description, rows)
        give_remarks(vocabulary, queries, request.people)
        with loading_keras():
            run = run or cwvae_tf.load(folder.path)
        give_out(arguments, queries, run.answer_all(queries, run.request(*asked_for, **options)))
    if not run:
        raise InputError(NO_EVENTS)


if __name__ == "__main__":
    run_command(main)
