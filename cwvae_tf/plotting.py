"""Pictures of runs."""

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
    has_latent = "kl_weight" in history[-1]
    names = [name for name in TITLES if name in history[-1] and (has_latent or name != "neg_elbo")]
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
        axes.set(title=TITLES[name], xlabel="epoch", ylabel="" if name == "kl_weight" else "nats per pair")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.axes[0].legend()
    return figure
