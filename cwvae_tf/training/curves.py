"""Learning curves."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

TITLES = {
    "neg_elbo": "-ELBO (NLL + KL)",
    "nll": "Decoder NLL",
    "kl_z": "KL of z",
    "kl_aware": "KL of z_c'",
    "kl_context": "KL from z_c to z_c'",
    "reconstruction": "Reconstructor NLL",
    "kl_weight": "KL weight",
}


def plot_history(history: list[dict[str, float]], best_epoch: int) -> Figure:
    """Learning curves: one panel for each term of the loss, on train and dev."""
    if not history:
        return Figure()
    has_latent = "kl_weight" in history[-1]
    own = [name for name in history[-1] if name not in ("epoch", "seconds", "loss") and not name.startswith("dev_")]
    names = [n for n in dict.fromkeys([*TITLES, *own]) if n in history[-1] and (has_latent or n != "neg_elbo")]
    columns = min(3, len(names))
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(3.6 * columns, 2.8 * rows), dpi=110, layout="constrained")
    epochs = [row["epoch"] for row in history]
    for position, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, position)
        for label, key in (("train", name), ("dev", f"dev_{name}")):
            if key in history[-1]:
                axes.plot(epochs, [row[key] for row in history], marker="o", markersize=3, label=label)
        axes.axvline(best_epoch, color="grey", linestyle=":", label="kept")
        axes.set(title=TITLES.get(name, name), xlabel="epoch", ylabel="" if name == "kl_weight" else "nats per pair")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.axes[0].legend()
    return figure


def plot_histories(histories: Mapping[str, list[dict[str, float]]]) -> Figure:
    """Several runs' curves on dev, with a line for each run. The KL is that of all a run's latents."""
    figure = Figure(figsize=(10.8, 3.3), dpi=100, layout="constrained")
    panels = figure.subplots(1, 3)
    for history, marker in zip(histories.values(), cycle("os^Dv<>")):
        rows = [row for row in history if "dev_nll" in row]
        neg_elbo, nll = ([row[f"dev_{term}"] for row in rows] for term in ("neg_elbo", "nll"))
        for axes, values in zip(panels, (neg_elbo, nll, np.subtract(neg_elbo, nll)), strict=True):
            axes.plot([row["epoch"] for row in rows], values, marker=marker, markersize=4)
    for axes, title in zip(panels, (TITLES["neg_elbo"], TITLES["nll"], "KL"), strict=True):
        axes.set(title=f"{title}, dev", xlabel="epoch", ylabel="nats per pair")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    labels = [
        name + " (no dev history)" * (not history or "dev_nll" not in history[0]) for name, history in histories.items()
    ]
    legend = figure.legend(
        panels[0].lines, labels, loc="outside lower center", ncols=min(4, len(labels)), frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
