"""A table's numbers, laid out: our runs over seeds, their event-blind controls, the published values and the floors."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import Any, Final, Literal, NamedTuple

from cwvae_tf.studies.design import RELATIONS, Row, Section
from cwvae_tf.studies.schedule import settled_rows
from cwvae_tf.studies.store import Result, Store, published

NOT_RUN: Final = "not run"
NEXT_EVENT_SCORES = ("precision@5", "recall@5", "f@5", "precision@10", "recall@10", "f@10", "greedy_bleu")
IF_THEN_SCORES = ("perplexity", "bleu", "bleu_without_to", "distinct1", "distinct2")
MEAN = "mean"


class Value(NamedTuple):
    """A number in a table: a mean over seeds, a published figure or a floor's score."""

    mean: float
    spread: float | None = None  # The standard deviation over seeds, where there are several.


Cell = Value | Literal["not run"] | None  # None: the score does not apply, or the paper does not give it.


class Line(NamedTuple):
    """One printed line, with its cells by column. A model has several: ours, its control, the published one."""

    name: str
    kind: Literal["ours", "event-blind", "published", "floor", "bigram"]  # The bigram is a row's own floor.
    cells: dict[str, Cell]
    seeds: int = 0


class Panel(NamedTuple):
    """One grid of a table. Next events need one, with a column for each score; if-then tables have one per score."""

    title: str
    columns: Sequence[str]
    lines: list[Line]


def over_seeds(values: Sequence[float]) -> Cell:
    """The mean of a score over seeds, with the sample standard deviation if there are several. None for no seeds."""
    return Value(fmean(values), stdev(values) if len(values) > 1 else None) if values else None


def next_event_lines(section: Section, row: Row, results: Sequence[Result]) -> Iterator[Line]:
    """A model's three lines: ours over the seeds in `results`, its event-blind control, and the published values."""

    def cells(part: str) -> dict[str, Cell]:
        tests = [result["test"][part] for result in results]
        return {name: over_seeds([t[name] for t in tests if name in t]) for name in (*NEXT_EVENT_SCORES, "kl")}

    yield Line(
        row.name, "ours", cells("scores") if results else dict.fromkeys(NEXT_EVENT_SCORES, NOT_RUN), len(results)
    )
    yield Line(row.name, "event-blind", cells("event_blind"))
    name = f"{row.name} {row.settings.get('reconstruction_weight', 0.5)}" if "+rec" in row.name else row.name
    theirs = published(section.data).get("rows", {}).get(name, {})
    yield Line(row.name, "published", {score: Value(*value) for score, value in theirs.items()})


def next_event_panel(section: Section, store: Store, seeds: int | None) -> Panel:
    """Kiyomaru et al.'s table: each model's lines and then the floors, with a column for each score and the KL."""
    lines: list[Line] = []
    for row, is_settled in settled_rows(section, store):
        lines += next_event_lines(section, row, store.seeds(section, row, "all", seeds) if is_settled else [])
    for name, floor in floors(section, store).items():
        lines.append(Line(name, "floor", {score: Value(value) for score, value in floor["scores"].items()}))
    return Panel("Test scores", (*NEXT_EVENT_SCORES, "kl"), lines)


def floors(section: Section, store: Store) -> dict[str, Any]:
    """The floors that write outputs. The bigram's is left out: a perplexity's floor must have the model's words."""
    found = store.read(section.floors())["test"]["floors"] if store.has(section.floors()) else {}
    return {name: floor for name, floor in found.items() if name != "bigram"}


def results_by_relation(section: Section, store: Store, row: Row, seeds: int | None) -> dict[str, list[Result]]:
    """For each relation, a row's results by seed. A model trained on all relations stands under each of them."""
    trained = {relation: store.seeds(section, row, relation, seeds) for relation in section.trained_relations}
    return {relation: trained.get(relation, trained.get("all", [])) for relation in RELATIONS[section.data]}


def with_mean(values: dict[str, list[float]]) -> dict[str, Cell]:
    """A cell for each relation, and one for the mean over relations of each seed that all of them have."""
    means = [fmean(seed) for seed in zip(*values.values(), strict=False)]
    return {name: over_seeds(each) for name, each in (values | {MEAN: means}).items()}


def if_then_panel(section: Section, store: Store, score: str, seeds: int | None) -> Panel:
    """Du et al.'s table of one score: each model's lines and the floors, by relation and as the mean over them."""
    relations, lines = RELATIONS[section.data], []

    def cells(tables: dict[str, list[dict[str, Any]]], score: str = score) -> dict[str, Cell]:
        return with_mean({r: [table[r][score] for table in tables[r] if score in table.get(r, ())] for r in relations})

    for row, _ in settled_rows(section, store):
        results = results_by_relation(section, store, row, seeds)
        own, blind = (
            {relation: [result["test"][part] for result in found] for relation, found in results.items()}
            for part in ("relations", "event_blind_relations")
        )
        ours: dict[str, Cell] = {name: cell or NOT_RUN for name, cell in cells(own).items()}
        lines.append(Line(row.name, "ours", ours, min(map(len, results.values()))))
        lines.append(Line(row.name, "event-blind", cells(blind)))
        if score == "perplexity":
            bigram = cells(own, "perplexity_bigram")  # No seed changes it, so it gets no spread.
            lines.append(
                Line(row.name, "bigram", {c: Value(v.mean) for c, v in bigram.items() if isinstance(v, Value)})
            )
        if theirs := published(section.data)["rows"].get(row.name, {}).get(score):
            lines.append(Line(row.name, "published", with_mean({r: [theirs[r]] for r in relations})))
    for name, floor in floors(section, store).items() if score != "perplexity" else ():
        lines.append(Line(name, "floor", cells({relation: [floor["relations"]] for relation in relations})))
    return Panel(score, (*relations, MEAN), lines)


def panels(section: Section, store: Store, seeds: int | None = None) -> list[Panel]:
    """Lines with nothing to show are left out."""
    if section.is_next_event:
        found = [next_event_panel(section, store, seeds)]
    else:
        found = [if_then_panel(section, store, score, seeds) for score in IF_THEN_SCORES]
    if not store.has(section.floors()):
        for panel in (panel for panel in found if panel.title != "perplexity"):
            panel.lines.append(Line("all", "floor", dict.fromkeys(panel.columns, NOT_RUN)))
    return [p._replace(lines=[line for line in p.lines if any(map(line.cells.get, p.columns))]) for p in found]
