"""What each table consists of: its corpora, its rows, and the run behind each cell."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cwvae_tf.config import KIYOMARU_MODELS
from cwvae_tf.config.presets import NEXT_EVENT_CORPORA
from cwvae_tf.config.settings import config_class_of, like_of, settings_of
from data_prep.if_then import ATOMIC_RELATIONS

NO_PERPLEXITY = ("wikihow",)  # Its table shows none, and one would take a CPU ten minutes a run.
TABLES = {
    "descript": ("descript", "descript-unseen"),
    "wikihow": ("wikihow",),
    "event2mind": ("event2mind",),
    "atomic": ("atomic",),
}
RELATIONS = {
    "event2mind": ("xIntent", "xReact", "oReact"),
    "atomic": ATOMIC_RELATIONS,
}
LAMBDAS = (0.1, 0.5, 1.0)
SWEPT_MODEL = "cvae+att+rec"  # Its best lambda on dev serves all four models with reconstruction.
SEARCHED_RELATION = "xIntent"  # Where each relation has its own model, this one's settings serve all.
SET_BY_THE_TABLE = ("data", "relation", "model", "preset", "seed", "init")

Settings = dict[str, Any]


class Row(NamedTuple):
    """One model of a table, with the settings that set it apart. The `Section` adds those that all rows share."""

    name: str
    settings: Settings
    pretraining: Settings | None = None  # With these, the run starts from one on `stories`.
    tuned: Settings | None = None  # What a search on dev has changed. A pretraining does not take these.

    @property
    def reconstructs(self) -> bool:
        """Whether its model has `+rec`, and so takes the table's lambda."""
        return "+rec" in like_of(self.settings["model"])


KIYOMARU_ROWS = [Row(model, {"model": model}) for model in KIYOMARU_MODELS]
DU_PAPER_ROWS = [
    *(Row(model, {"model": model}) for model in ("rnn-seq2seq", "variational-seq2seq", "vrnmt")),
    Row("cwvae-unpretrained", {"model": "cwvae"}),
    Row("cwvae", {"model": "cwvae"}, pretraining={}),
]
CONTROL_ROWS = [
    Row("cwvae-text-only", {"model": "cwvae"}, pretraining={"context_weight": 0.0}),  # The control for the context.
    Row("rnn-seq2seq+att", {"model": "rnn-seq2seq+att"}),  # The control for the latents.
    Row("cwvae-z-sees-target", {"model": "cwvae", "z_sees_target": True}),  # Eq. 2, unpretrained.
]
DU_ROWS = DU_PAPER_ROWS + CONTROL_ROWS
STORY_ROWS = [Row(model, {"model": model}, pretraining={}) for model in ("cwvae+story", "story-first")]


@dataclass(frozen=True)
class Job:
    """One run. `name` is the path of its folder under runs/, and of its file under results/."""

    name: str
    row: str
    settings: Settings
    parent: "Job | None" = None
    plugins: tuple[str, ...] = ()  # What its worker imports first


@dataclass(frozen=True)
class Section:
    """One corpus of a table, at one preset. `overrides` go to every run, which then has a name of its own."""

    data: str
    preset: str
    overrides: Settings = field(default_factory=dict)
    models: tuple[str, ...] = ()  # A user's own, each of which gets a row after the paper's
    plugins: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # Rows that are only named, in a note

    @property
    def is_next_event(self) -> bool:
        """Whether the table is Kiyomaru et al.'s, of next events, and not Du et al.'s, of if-then relations."""
        return self.data in NEXT_EVENT_CORPORA

    @property
    def rows(self) -> list[Row]:
        """The table's usual rows, then one for each of the user's own models."""
        own = [Row(model, {"model": model}) for model in self.models]
        usual = KIYOMARU_ROWS if self.is_next_event else DU_ROWS + STORY_ROWS * (self.preset != "paper")
        return [row for row in (*usual, *own) if row.name not in self.left_out]

    @property
    def trained_relations(self) -> tuple[str, ...]:
        """Du et al. train a model for each relation. On ATOMIC, only the `paper` preset can afford to."""
        is_shared = self.is_next_event or (self.data == "atomic" and self.preset != "paper")
        return ("all",) if is_shared else RELATIONS[self.data]

    @property
    def usual_seeds(self) -> int:
        """How many seeds a cell gets unless a number is given: three on Descript or at `paper`, otherwise one."""
        return 3 if self.preset == "paper" or self.data.startswith("descript") else 1

    def floors(self) -> Job:
        """The job that scores the corpus's floors. It trains no model, so all presets share it."""
        return Job(f"{self.data}/floors", "floors", {"data": self.data})

    def job(self, row: Row, relation: str, seed: int) -> Job:
        """The run behind one seed of one cell. If the row is pretrained, its parent is that run on `stories`."""
        parent = None
        if row.pretraining is not None:
            parent = replace(self, data="stories").job(Row(row.name, row.settings | row.pretraining), "all", seed)
        known = settings_of(config_class_of(row.settings["model"]))  # A model's own setting leaves other rows alone.
        overrides = {name: value for name, value in self.overrides.items() if name in known}
        chosen = {name: value for name, value in row.settings.items() if name == "reconstruction_weight"}
        chosen |= row.tuned or {}
        # Each setting by its value, and a file of word vectors by its name.
        marks = [f"{name}={Path(str(value)).name}" for name, value in sorted((chosen | overrides).items())]
        name = "_".join([row.name, *([] if relation == "all" else [relation]), *marks, f"seed{seed}"])
        settings = {"data": self.data, "relation": relation, "preset": self.preset, "seed": seed}
        vectors = {} if self.is_next_event else {"embeddings": "glove"}
        settings |= vectors | chosen | overrides | row.settings
        return Job(f"{self.data}/{self.preset}/{name}", row.name, settings, parent, self.plugins)


def shipped_job(name: str) -> Job:
    """Where the scores of a shipped model are stored."""
    return Job(f"shipped/{name}", name, {"data": name})
