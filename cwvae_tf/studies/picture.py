"""A table as pictures: each model beside its control, the published value and the best floor, and its curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cwvae_tf.scoring.bootstrap import BLOCKS
from cwvae_tf.studies.claims import shown_rows
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.frontier import LATENT, curve_of, points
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
CURVES = {  # The rows whose curves are drawn, where a table has them
    "seq2seq+att": "#000000", "cvae+att": "#0072b2", "cvae+att+free-bits": "#d55e00",
    "rnn-seq2seq": "#999999", "rnn-seq2seq+att": "#000000", "variational-seq2seq": "#e69f00", "vrnmt": "#009e73",
    "cwvae-unpretrained": "#0072b2", "cwvae-unpretrained+free-bits": "#d55e00",
}  # fmt: skip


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
    figure = Figure(
        figsize=(12, 0.4 + sum(max(3.4, 0.3 * len(shown_rows(each, store))) for each in sections)),
        dpi=100,
        layout="constrained",
    )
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


def tradeoff_picture(sections: Sequence[Section], store: Store, seeds: int | None = None) -> Figure:
    """A panel for each section: a line through each model's temperatures, and a star where only its latent is drawn."""
    figure = Figure(figsize=(5.5 * len(sections), 4.2), dpi=100, layout="constrained")
    for section, axes in zip(sections, figure.subplots(1, len(sections), squeeze=False).flat, strict=True):
        rows = shown_rows(section, store)
        for name in (name for name in CURVES if name in rows):
            found = points(curve_of(section, store, [rows[name]], seeds), np.ones((1, BLOCKS)))
            if LATENT in found:
                axes.plot(*found.pop(LATENT)[::-1], "*", color=CURVES[name], markersize=13, markeredgecolor="white")
            if found:
                axes.plot(*np.hstack(list(found.values()))[::-1], ".-", color=CURVES[name], linewidth=1.2, label=name)
        precision = "precision@10" if section.is_next_event else "bleu"
        axes.set(title=title(section), xlabel="diversity (distinct2 in a block)", ylabel=f"precision ({precision})")
        if axes.lines:
            axes.plot([], [], "*", color="#555555", markersize=10, label="z drawn, greedy words")
            axes.legend(frameon=False, fontsize=8, title="Sampled, temperature 0 to 1", title_fontsize=8)
        else:
            axes.text(0.5, 0.5, NOT_RUN, color="#777777", ha="center", transform=axes.transAxes)
    return figure
