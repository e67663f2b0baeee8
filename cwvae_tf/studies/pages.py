"""Rewrite the figures in Markdown pages from `results/`: `python -m cwvae_tf.studies.pages README.md docs/*.md`.

A page marks each place with `<!-- KIND CORPUS PRESET -->` and `<!-- end -->`, where KIND is a key of `WRITERS`.
A picture that it links to as `CORPUS-PRESET-tradeoff.png` is drawn again too.
"""

import argparse
import re
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cwvae_tf.reports.tables import render_table
from cwvae_tf.studies.cards import card_text
from cwvae_tf.studies.claims import claims_text
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.panels import MEAN, Line, Value, panels
from cwvae_tf.studies.picture import tradeoff_picture
from cwvae_tf.studies.schedule import as_stored
from cwvae_tf.studies.sizes import sizes_text
from cwvae_tf.studies.store import Store
from cwvae_tf.studies.text import cell_text, section_text


def headline_text(section: Section, store: Store) -> str:
    """The paper's own model beside its control, its published value and the best floor."""
    rows = [["Score", "Ours", "Events shuffled", "Published", "Best floor"]]
    model = "cvae+att+rec" if section.is_next_event else "cwvae"
    for panel in panels(section, store):
        if panel.title.startswith("distinct"):
            continue
        score, column = ("greedy_bleu",) * 2 if section.is_next_event else (panel.title, MEAN)
        cells = {line.kind: line.cells.get(column) for line in panel.lines if line.name == model}
        floor = cells.get("bigram") or max(floor_values(panel.lines, column), default=None)
        shown = (cells.get("ours"), cells.get("event-blind"), cells.get("published"), floor)
        rows.append([f"`{score}`", *(cell_text(cell, 2) for cell in shown)])
    return render_table(rows, "markdown")


def floor_values(lines: list[Line], column: str) -> list[Value]:
    """The score in this column of each floor that has one."""
    return [cell for line in lines if line.kind == "floor" and isinstance(cell := line.cells.get(column), Value)]


WRITERS: dict[str, Callable[[Section, Store], str]] = {
    "table": section_text,
    "claims": claims_text,
    "sizes": sizes_text,
    "headline": headline_text,
    "card": card_text,
}
PLACE = re.compile(rf"(<!-- ({'|'.join(WRITERS)}) (\S+) (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
PICTURE = re.compile(r"\]\((([\w-]+)-(\w+)-tradeoff\.png)\)")


def refreshed(page: str, store: Store) -> str:
    """The page with each marked place written anew from the results. The rest is left as it is."""

    def fill(place: re.Match[str]) -> str:
        opening, kind, data, preset, closing = place.groups()
        section = Section(data, preset)
        section = section if kind == "card" else as_stored(section, store)
        return f"{opening}\n{WRITERS[kind](section, store)}\n\n{closing}"

    return PLACE.sub(fill, page)


def linked_pictures(page: Path, store: Store) -> dict[Path, Figure]:
    """Each picture of precision against diversity that the page links to, as the results now give it."""
    links = PICTURE.findall(page.read_text(encoding="utf-8"))
    return {page.with_name(name): tradeoff_picture([Section(data, preset)], store) for name, data, preset in links}


def points_checksum(figure: Figure) -> str:
    """A checksum of the plotted points, by which a test finds a stale picture. Pixels vary with Matplotlib."""
    points = [np.asarray(line.get_xydata()).round(4).tolist() for axes in figure.axes for line in axes.lines]
    return str(zlib.crc32(repr(points).encode()))


def redraw(page: Path, store: Store) -> None:
    """Write the page's pictures beside it."""
    for path, figure in linked_pictures(page, store).items():
        figure.savefig(path, metadata={"Points": points_checksum(figure)})


def main() -> None:
    """Run `python -m cwvae_tf.studies.pages`, which rewrites each page in place."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.studies.pages", description=__doc__)
    parser.add_argument("pages", metavar="FILE", type=Path, nargs="+")
    for path in parser.parse_args().pages:
        path.write_text(refreshed(path.read_text(encoding="utf-8"), Store()), encoding="utf-8")
        redraw(path, Store())


if __name__ == "__main__":
    main()
