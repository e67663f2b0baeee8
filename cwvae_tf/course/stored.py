"""The stored results of the papers' tables, as the lessons read them. `Store()` holds the project's own."""

import argparse
import io
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from IPython.display import Image, Markdown, display

from cwvae_tf.config import checked_settings, read_assignments
from cwvae_tf.config.plugins import add_plugin_flag, load_plugins
from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.course.display import table
from cwvae_tf.scoring.bootstrap import Difference
from cwvae_tf.studies.claims import DU_CLAIMS, KIYOMARU_CLAIMS, claims_text, difference_of, side
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.notes import notes
from cwvae_tf.studies.panels import NOT_RUN, floors, panels
from cwvae_tf.studies.picture import table_picture, tradeoff_picture
from cwvae_tf.studies.schedule import as_stored, settled_rows
from cwvae_tf.studies.store import Result, Store
from cwvae_tf.studies.text import cell_text, panel_text, title

TOO_SMALL = "A trial run: too small to judge by"


def section_of(data: str, options: Sequence[object] = ()) -> Section:
    """A corpus's part of the table that `reproduce` makes with these options. `--set` gives runs other names."""
    parser = argparse.ArgumentParser(prog="reproduce")
    parser.add_argument("--preset", type=str.lower, default="lesson")
    parser.add_argument("--set", action="extend", nargs="+", default=[])
    add_plugin_flag(parser)
    given = parser.parse_known_args(list(map(str, options)))[0]
    plugins = tuple(load_plugins(given.plugin))  # First, as they may declare settings.
    models = tuple(MODEL_REGISTRY.added()) if plugins else ()
    return Section(data, given.preset, checked_settings(read_assignments(given.set)), models, plugins)


def our_section(data: str, preset: str = "lesson") -> Section:
    """The same for the project's stored results, without those of our rows beyond the paper that have no run."""
    return as_stored(Section(data, preset), Store())


def heading(section: Section) -> str:
    """A table's title in Markdown, with a warning if its models are of the size that only tests the machinery."""
    return f"**{title(section)}**" + f". **{TOO_SMALL}.**" * (section.preset == "tiny")


def results(section: Section, store: Store, relation: str = "all") -> dict[str, list[Result]]:
    """For each row of a table that has been run, a result for each seed."""
    found = {row.name: store.seeds(section, row, relation) for row, _ in settled_rows(section, store)}
    return {name: seeds for name, seeds in found.items() if seeds}


def mean_scores(section: Section, store: Store, relation: str = "all") -> dict[str, dict[str, Any]]:
    """Each row's test scores, as the mean over its seeds."""
    tests = {
        row: [seed["test"]["scores"] for seed in seeds] for row, seeds in results(section, store, relation).items()
    }
    return {row: {name: fmean(seed[name] for seed in seeds) for name in seeds[0]} for row, seeds in tests.items()}


def differences(section: Section, store: Store, score: str) -> dict[str, Difference]:
    """Each of the paper's comparisons on one score, where both sides have been run."""
    found = {}
    for claim in KIYOMARU_CLAIMS if section.is_next_event else DU_CLAIMS:
        if claim.score == score and (judged := difference_of(section, store, claim)):
            found[f"{side(claim.better)} minus {side(claim.worse)}"] = judged[0]
    return found


def beside_the_paper(
    section: Section, store: Store, rows: Sequence[str], scores: Sequence[str], relation: str = ""
) -> None:
    """A few cells of a table, ours and the published ones. Du et al.'s need a `relation`, or `mean`."""
    found: dict[str, dict[str, str]] = {row: {"model": row} for row in rows}
    for score in scores:
        [panel] = (panel for panel in panels(section, store) if section.is_next_event or panel.title == score)
        for line in panel.lines:
            if line.name in rows and line.kind in ("ours", "published"):
                digits = 4 if score.startswith("distinct") else 2
                found[line.name][f"{score}, {line.kind}"] = cell_text(line.cells.get(relation or score), digits)
    table(found.values())


def show_table(section: Section, store: Store, score: str = "") -> None:
    """The table that `reproduce --show` prints. Du et al.'s have a part for each `score`."""
    parts = [panel_text(panel) for panel in panels(section, store) if score in ("", panel.title)]
    text = "\n\n".join([heading(section), *parts])
    display(Markdown(text.replace("± ", "±")))  # Or a narrow column breaks each cell over three lines.


def show_picture(sections: Sequence[Section], store: Store) -> None:
    """The picture that `reproduce` saves."""
    figure = table_picture(sections, store)
    if any(section.preset == "tiny" for section in sections):
        figure.suptitle(TOO_SMALL, weight="bold")
    figure.savefig(png := io.BytesIO(), format="png", dpi=85)
    display(Image(png.getvalue()))


def show_tradeoff(sections: Sequence[Section], store: Store) -> None:
    """The picture of precision against diversity that `reproduce` saves."""
    tradeoff_picture(sections, store).savefig(png := io.BytesIO(), format="png", dpi=85)
    display(Image(png.getvalue()))


def show_floors(sections: Sequence[Section], store: Store, scores: Sequence[str]) -> None:
    """Which floor is behind each dashed line of the picture: the best on each of these scores, with its value."""
    rows = []
    for section in sections:
        found, row = floors(section, store), {"best floor": section.data}
        for score in scores:
            values = {name: floor["scores"][score] for name, floor in found.items() if score in floor["scores"]}
            best = max(values, key=values.__getitem__, default="")
            row[score] = f"{best}, {values[best]:.{4 if score.startswith('distinct') else 2}f}" if best else NOT_RUN
        rows.append(row)
    table(rows)


def show_notes(section: Section, store: Store) -> None:
    """What a reader must know of the runs behind a table, as a list."""
    display(Markdown("\n".join(f"- {note}" for note in notes(section, store))))


def show_verdicts(section: Section, store: Store) -> None:
    """The paper's claims as a table, each with its verdict and 95% interval where both sides have been run."""
    display(Markdown(f"{heading(section)}\n\n{claims_text(section, store)}"))
