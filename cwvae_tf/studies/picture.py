"""A table as a picture: a row for each model, with its control, the published value and the best floor."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cwvae_tf.studies.design import Section
from cwvae_tf.studies.panels import MEAN, NOT_RUN, Panel, Value, panels
from cwvae_tf.studies.store import Store
from cwvae_tf.studies.text import title

STYLES: dict[str, dict[str, Any]] = {
    "ours": {"marker": "o", "color": "#0072b2", "linestyle": ""},
    "event-blind": {"marker": "x", "color": "#777777", "linestyle": ""},
    "published": {"marker": "D", "color": "#e69f00", "linestyle": "", "fillstyle": "none"},
    "floor": {"color": "#d55e00", "linestyle": "--", "linewidth": 1},
    "bigram": {"marker": "|", "color": "#d55e00", "linestyle": "", "markeredgewidth": 2},
}
OFFSETS = {"ours": 0.0, "event-blind": 0.18, "published": -0.18, "bigram": 0.0}
LEGEND = {"ours": "ours (± sd over seeds)", "floor": "best floor", "bigram": "bigram, same words"}


def draw(axes: Axes, panel: Panel, column: str) -> None:
    """One column of a panel as a dot plot: a row for each model, and a dashed line at the best floor."""
    names = [line.name for line in panel.lines if line.kind == "ours"]
    floors = []
    for line in panel.lines:
        cell = line.cells.get(column)
        if line.kind == "floor":
            floors += [cell.mean] if isinstance(cell, Value) else []
        elif isinstance(cell, Value):
            height = names.index(line.name) + OFFSETS[line.kind]
            axes.errorbar(cell.mean, height, xerr=cell.spread, markersize=5, capsize=2, **STYLES[line.kind])
        elif cell == NOT_RUN:
            place = (0.02, names.index(line.name) + 0.2)
            axes.text(*place, NOT_RUN, color="#777777", va="center", size=8, transform=axes.get_yaxis_transform())
    if floors:
        axes.axvline(max(floors), **STYLES["floor"])
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_title(f"{panel.title}, mean of relations" if column == MEAN else column, size=10)
    axes.grid(axis="y", alpha=0.25)


def table_picture(sections: Sequence[Section], store: Store, seeds: int | None = None) -> Figure:
    """A figure with a row of four dot plots for each section, and one legend beneath them all."""
    figure = Figure(figsize=(12, 0.4 + 3.4 * len(sections)), dpi=100, layout="constrained")
    for section, part in zip(sections, figure.subfigures(len(sections), squeeze=False).flat, strict=True):
        found = panels(section, store, seeds)
        if section.is_next_event:
            shown = [(found[0], column) for column in ("precision@10", "recall@10", "f@10", "greedy_bleu")]
        else:
            shown = [(panel, MEAN) for panel in found if panel.title != "distinct1"]
        part.suptitle(title(section))
        for axes, (panel, column) in zip(part.subplots(1, len(shown), sharey=True), shown, strict=True):
            draw(axes, panel, column)
    styles = [(kind, style) for kind, style in STYLES.items() if kind != "bigram" or not sections[0].is_next_event]
    handles = [Line2D([], [], label=LEGEND.get(kind, kind), **style) for kind, style in styles]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False)
    return figure
