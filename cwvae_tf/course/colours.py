"""One colour for each role, in every lesson. All but the brown are Okabe and Ito's, chosen for colour-blind readers."""

from cycler import cycler

EVENT, TARGET, PRIOR, POSTERIOR = "#0072b2", "#009e73", "#e69f00", "#cc79a7"
STORY, NETWORK, LOSS = "#8c6d31", "#777777", "#d55e00"
SERIES = ("#222222", "#56b4e9", "#7b52ab", "#a6a600")  # For things that have no role, such as runs.

# Every figure has its own white ground, so that it reads the same in a light theme and a dark one.
STYLE = {
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "figure.dpi": 96,
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "legend.frameon": False,
    "legend.fontsize": 9,
}
