"""Tables as Markdown, with the columns lined up so that they read in a terminal too."""

from collections.abc import Sequence

from cwvae_tf.experiments.design import Section
from cwvae_tf.experiments.panels import Cell, Line, Panel, Value, notes, panels
from cwvae_tf.experiments.store import Store


def markdown(rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """The first row is the header. Columns after the text ones hold numbers, and are aligned on the right."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * width if n < text_columns else "-" * (width - 1) + ":" for n, width in enumerate(widths)]

    def line(row: Sequence[str]) -> str:
        cells = ((str.ljust if n < text_columns else str.rjust)(cell, widths[n]) for n, cell in enumerate(row))
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(line, [rows[0], rule, *rows[1:]]))


def cell_text(cell: Cell, digits: int) -> str:
    if not isinstance(cell, Value):
        return cell or ""
    return f"{cell.mean:.{digits}f}" + ("" if cell.spread is None else f" ± {cell.spread:.{digits}f}")


def label(line: Line) -> list[str]:
    if line.kind == "ours":
        return [line.name, f"ours, {line.seeds} seed{'s' * (line.seeds > 1)}" if line.seeds else "ours"]
    return [line.name if line.kind == "floor" else "", line.kind]


def panel_text(panel: Panel) -> str:
    digits = 4 if panel.title.startswith("distinct") else 2
    rows = [[*label(line), *(cell_text(line.cells.get(c), digits) for c in panel.columns)] for line in panel.lines]
    return markdown([[panel.title, "", *panel.columns], *rows], text_columns=2)


def title(section: Section) -> str:
    changed = "".join(f", {name}={value}" for name, value in section.overrides.items())
    return f"{section.data} test, {section.preset} preset{changed}"


def section_text(section: Section, store: Store, seeds: int | None = None) -> str:
    remarks = "\n".join(f"- {note}" for note in notes(section, store, seeds))
    return "\n\n".join([f"## {title(section)}", *map(panel_text, panels(section, store, seeds)), remarks])
