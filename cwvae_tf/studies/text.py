"""A table's numbers as Markdown."""

from cwvae_tf.reports.tables import render_table
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.notes import notes
from cwvae_tf.studies.panels import Cell, Line, Panel, Value, panels
from cwvae_tf.studies.store import Store


def cell_text(cell: Cell, digits: int) -> str:
    """The mean, with ± its spread if it has one. A cell with no number is `not run`, or empty."""
    if not isinstance(cell, Value):
        return cell or ""
    return f"{cell.mean:.{digits}f}" + ("" if cell.spread is None else f" ± {cell.spread:.{digits}f}")


def label(line: Line) -> list[str]:
    """The two cells that start a line: its name, on our lines and the floors' only, and what kind of line it is."""
    if line.kind == "ours":
        return [line.name, f"ours, {line.seeds} seed{'s' * (line.seeds > 1)}" if line.seeds else "ours"]
    return [line.name if line.kind == "floor" else "", "bigram, same words" if line.kind == "bigram" else line.kind]


def panel_text(panel: Panel) -> str:
    """A panel as a Markdown table, with four decimals for distinct-n and two for other scores."""
    digits = 4 if panel.title.startswith("distinct") else 2
    rows = [[*label(line), *(cell_text(line.cells.get(c), digits) for c in panel.columns)] for line in panel.lines]
    return render_table([[panel.title, "", *panel.columns], *rows], "markdown", text_columns=2)


def title(section: Section) -> str:
    """The line that says which corpus and preset a table is of, and which settings were overridden."""
    changed = "".join(f", {name}={value}" for name, value in section.overrides.items())
    return f"{section.data} test, {section.preset} preset{changed}"


def section_text(section: Section, store: Store, seeds: int | None = None) -> str:
    """A whole table: its heading, each of its panels, and the notes on its runs."""
    remarks = "\n".join(f"- {note}" for note in notes(section, store, seeds))
    return "\n\n".join([f"## {title(section)}", *map(panel_text, panels(section, store, seeds)), remarks])
