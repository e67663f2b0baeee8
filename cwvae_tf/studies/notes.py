"""The notes under a table: what was chosen on dev, and how its runs were made."""

from collections.abc import Iterator, Sequence

from cwvae_tf.config import make_config
from cwvae_tf.config.settings import EARLIER_SETTINGS
from cwvae_tf.studies.design import Row, Section
from cwvae_tf.studies.schedule import chosen_lambda, settled_rows, sweep
from cwvae_tf.studies.search import search, searched_row
from cwvae_tf.studies.store import Result, Store, published


def search_notes(section: Section, store: Store) -> Iterator[str]:
    """What each model's search tried on dev, with the best in bold."""
    searches = {row.name: search(section, store, row) for row in section.rows if searched_row(row) == row}
    for model, found in searches.items():
        for name, losses in found.tried.items():
            marks = {value: "**" * (loss == min(losses.values())) for value, loss in losses.items()}
            tried = ", ".join(f"{loss:.2f} at {marks[value]}{value:g}{marks[value]}" for value, loss in losses.items())
            yield f"Dev loss of {model} by {name}: {tried}."
    if waiting := [model for model, found in searches.items() if found.waiting]:
        yield f"The search on dev is not over for {', '.join(waiting)}. Those rows have the preset's settings."


def seeds_text(seeds: set[int]) -> str:
    """What follows a row's name, such as ` (seeds 1, 2)`."""
    return f" ({'seeds' if len(seeds) > 1 else 'seed'} {', '.join(map(str, sorted(seeds)))})"


def counting_notes(results: Sequence[tuple[Row, Result]]) -> Iterator[str]:
    """How the runs counted an event's words. Where a table mixes both ways, each note names its rows.

    A row that has both is named with its seeds.
    """
    ways: dict[str, dict[str, set[int]]] = {}
    for row, result in results:
        if (config := EARLIER_SETTINGS | result.get("config", {})).get("min_count", 1) > 1:
            how = "once" if config["count_events_once"] else "in each of its rows (count_events_once=false)"
            ways.setdefault(how, {}).setdefault(row.name, set()).add(config["seed"])
    for how, rows in ways.items():
        names = []
        for name, seeds in rows.items():
            is_mixed = all(name in way for way in ways.values())
            names.append(name + seeds_text(seeds) * is_mixed)
        yield f"For min_count, an event is counted {how}" + f" in {', '.join(names)}" * (len(ways) > 1) + "."


def bias_notes(section: Section, results: Sequence[tuple[Row, Result]]) -> Iterator[str]:
    """The runs whose softmax started from a zero bias where a new run's would not. Such a run may ignore the event."""
    seeds: dict[str, set[int]] = {}
    for row, result in results:
        config = result.get("config", {})
        if config.get("frequency_bias") is False and make_config(section.job(row, "all", 0).settings).frequency_bias:
            seeds.setdefault(row.name, set()).add(config["seed"])
    if seeds:
        names = ", ".join(name + seeds_text(each) for name, each in seeds.items())
        yield (
            f"Unlike a new run, runs of {names} have frequency_bias=false, with which a model may ignore the event. "
            "Delete their results and run folders to train them again."
        )


def pretraining_notes(section: Section, store: Store, results: Sequence[tuple[Row, Result]]) -> Iterator[str]:
    """The runs that start from a pretraining which was allowed fewer epochs than a new one is."""
    seeds: dict[tuple[str, int, int], set[int]] = {}
    for row, result in results:
        seed = result.get("config", {}).get("seed", 0)
        if (parent := section.job(row, "all", seed).parent) and store.has(parent):
            usual = make_config(parent.settings).epochs
            if (epochs := store.read(parent).get("config", {}).get("epochs", usual)) < usual:
                seeds.setdefault((row.name, epochs, usual), set()).add(seed)
    for (name, epochs, usual), each in seeds.items():
        yield (
            f"The pretraining of {name}{seeds_text(each)} was cut short, at {epochs} of up to {usual} epochs. "
            "To train it in full, delete its results and run folders, and those of that row."
        )


def notes(section: Section, store: Store, seeds: int | None = None) -> list[str]:
    """What a reader must know of the runs behind a table, taken from their results."""
    cells = [(row, relation) for row, _ in settled_rows(section, store) for relation in section.trained_relations]
    results = [(row, result) for row, relation in cells for result in store.seeds(section, row, relation, seeds)]
    found = [published(section.data).get("source", "The paper does not use this test set.")]
    if section.is_next_event:
        tried = {w: store.read(job)["dev"]["greedy_bleu"] for w, job in sweep(section).items() if store.has(job)}
        if (weight := chosen_lambda(section, store)) is not None:
            scores = ", ".join(f"{value:.2f} at {w}" for w, value in tried.items())
            found.append(f"Lambda is {weight}." + f" Dev greedy_bleu of cvae+att+rec: {scores}." * bool(tried))
    else:
        is_shared = section.trained_relations == ("all",)
        found += ["One model serves all relations, where the paper trains one for each."] * is_shared
        found += search_notes(section, store)
    found += [f"Left out, for want of a stored run: {', '.join(section.left_out)}."] * bool(section.left_out)
    for _, result in results:
        found.append("Data: {state}. Trained on: {device}, {backend}.".format(**result["data"], **result["hardware"]))
        found += [note for note in result["test"]["notes"] if not note.startswith(("Outputs come", "greedy_bleu sc"))]
    found += [*counting_notes(results), *bias_notes(section, results), *pretraining_notes(section, store, results)]
    return list(dict.fromkeys(found))
