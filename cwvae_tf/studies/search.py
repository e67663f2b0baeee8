"""The small search on dev that every model of Du et al.'s tables gets, so that no baseline loses by neglect."""

from typing import NamedTuple

from cwvae_tf.config import make_config
from cwvae_tf.config.presets import declared_defaults
from cwvae_tf.config.settings import config_class_of, like_of
from cwvae_tf.studies.design import DU_ROWS, SEARCHED_RELATION, Job, Row, Section, Settings
from cwvae_tf.studies.store import Store

DROPOUT_STEPS = (-0.2, 0.0, 0.2)  # From the preset's dropout
CHEAP = ("event2mind", "lesson")  # Only here is dropout searched. Elsewhere, every model has the preset's.
# This model passes the whole event through its latent, which a floor of a nat or two would cripple.
BOTTLENECK, FLOORS = "variational-seq2seq", (10.0, 20.0, 40.0)


class Search(NamedTuple):
    """How far a model's search has come."""

    tuned: Settings  # The best values so far, where they are not the preset's
    tried: dict[str, dict[float, float]]  # Each setting's values, with the dev loss at each
    waiting: list[Job]  # The runs that it needs next. None, once it is over.


def searched_row(row: Row) -> Row:
    """The row whose search serves this one: the first with its model, or else with the model that it is like."""
    model = row.settings["model"]
    return next((each for name in (model, like_of(model)) for each in DU_ROWS if each.settings["model"] == name), row)


def search(section: Section, store: Store, row: Row) -> Search:
    """One setting after another, at seed 0. What a user has fixed, by `--set` or in a model, is left alone."""
    own, row = declared_defaults(config_class_of(row.settings["model"])), searched_row(row)
    relation = SEARCHED_RELATION if len(section.trained_relations) > 1 else "all"
    usual = make_config(section.job(row, relation, seed=0).settings)
    candidates: dict[str, tuple[float, ...]] = {"free_bits": FLOORS} if row.name == BOTTLENECK else {}
    if (section.data, section.preset) == CHEAP:
        candidates["dropout"] = tuple(round(usual.dropout + step, 2) for step in DROPOUT_STEPS)
    loss = "nll" if row.name == BOTTLENECK else "neg_elbo"  # The model's `judged_by`
    tuned: Settings = {}
    tried: dict[str, dict[float, float]] = {}
    for name, values in candidates.items():
        if name in section.overrides | own or section.preset == "tiny":
            continue
        options = {value: tuned | ({} if value == getattr(usual, name) else {name: value}) for value in values}
        jobs = {value: section.job(row._replace(tuned=each), relation, seed=0) for value, each in options.items()}
        if waiting := [job for job in jobs.values() if not store.has(job)]:
            return Search(tuned, tried, waiting)
        tried[name] = {value: store.read(job)["dev"][loss] for value, job in jobs.items()}
        tuned = options[min(values, key=tried[name].__getitem__)]
    return Search(tuned, tried, [])
