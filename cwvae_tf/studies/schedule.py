"""Which runs come next. Some wait for others: for a pretraining, for a choice on dev, or to see a collapse."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from cwvae_tf.config import COLLAPSED_KL
from cwvae_tf.studies.design import CONTROL_ROWS, LAMBDAS, RELATIONS, STORY_ROWS, SWEPT_MODEL, Job, Row, Section
from cwvae_tf.studies.search import search
from cwvae_tf.studies.store import Store
from data_prep.errors import choose

FREE_BITS = 2.0


def with_lambda(row: Row, weight: float) -> Row:
    """A copy of the row whose reconstruction loss has this weight, which Kiyomaru et al. call lambda."""
    return row._replace(settings=row.settings | {"reconstruction_weight": weight})


def sweep(section: Section) -> dict[float, Job]:
    """The runs that choose lambda: the first seed of `SWEPT_MODEL` at each weight in `LAMBDAS`."""
    row = Row(SWEPT_MODEL, {"model": SWEPT_MODEL})
    return {weight: section.job(with_lambda(row, weight), "all", seed=0) for weight in LAMBDAS}


def chosen_lambda(section: Section, store: Store) -> float | None:
    """The one with the best `greedy_bleu` on dev, once all have been tried."""
    if "reconstruction_weight" in section.overrides:
        return section.overrides["reconstruction_weight"]
    jobs = sweep(section)
    if not all(map(store.has, jobs.values())):
        return None
    return max(jobs, key=lambda weight: store.read(jobs[weight])["dev"]["greedy_bleu"])


def has_collapsed(section: Section, store: Store, row: Row) -> bool:
    """Whether the row's first seed has a dev KL below `COLLAPSED_KL`, for any relation run so far."""
    results = (result for relation in section.trained_relations for result in store.seeds(section, row, relation, 1))
    return any(result["dev"].get("kl", COLLAPSED_KL) < COLLAPSED_KL for result in results)


def settled_rows(section: Section, store: Store) -> Iterator[tuple[Row, bool]]:
    """Each row as the results so far have settled it, and whether it can be run yet.

    The `paper` preset has no free bits. Where its latent collapses on dev, a row with them is added.
    """
    weight = chosen_lambda(section, store) if section.is_next_event else None
    for row in section.rows:
        if section.is_next_event and row.reconstructs and weight is None:
            yield row, False
            continue
        if not section.is_next_event:
            if (found := search(section, store, row)).waiting:
                yield row, False
                continue
            row = row._replace(tuned=found.tuned)
        row = with_lambda(row, weight) if row.reconstructs and weight is not None else row
        yield row, True
        if section.preset == "paper" and "free_bits" not in section.overrides and has_collapsed(section, store, row):
            row = row._replace(name=f"{row.name}+free-bits", settings=row.settings | {"free_bits": FREE_BITS})
            if row.name not in section.left_out:
                yield row, True


def as_stored(section: Section, store: Store) -> Section:
    """The section without those of our rows beyond the paper that have no run at all. The paper's own always stay."""
    beyond, rows = {row.name for row in CONTROL_ROWS + STORY_ROWS}, [row for row, _ in settled_rows(section, store)]
    empty = (row.name for row in rows if not any(store.seeds(section, row, r) for r in section.trained_relations))
    return replace(section, left_out=tuple(name for name in empty if name in beyond or name.endswith("+free-bits")))


def filters(sections: Sequence[Section], only: Collection[str]) -> list[set[str]]:
    """The corpora, rows and relations to run. Of a kind that `only` does not name, all."""
    section = sections[0]
    relations = RELATIONS[section.data] if len(section.trained_relations) > 1 else section.trained_relations
    kinds = [[each.data for each in sections], [*(row.name for row in section.rows), "floors"], list(relations)]
    named = {choose("name after --only", name, [name for kind in kinds for name in kind]) for name in only}
    return [named & set(kind) or set(kind) for kind in kinds]


def missing_jobs(sections: Sequence[Section], store: Store, seeds: int | None, only: Collection[str] = ()) -> list[Job]:
    """Every run that is known to be needed and has no result. First seeds come first, so that a table fills early."""
    corpora, rows, relations = filters(sections, only)
    jobs = []
    for section in (section for section in sections if section.data in corpora):
        jobs += [section.floors()] * ("floors" in rows)
        for row, is_settled in settled_rows(section, store):
            if not {row.name, row.name.removesuffix("+free-bits")} & rows:
                continue
            cells = [(r, n) for r in section.trained_relations for n in range(seeds or section.usual_seeds)]
            if is_settled:
                jobs += [section.job(row, relation, seed) for relation, seed in cells if relation in relations]
            else:
                jobs += sweep(section).values() if section.is_next_event else search(section, store, row).waiting
    missing = {job.name: job for job in jobs if not store.has(job)}
    return sorted(missing.values(), key=lambda job: job.settings.get("seed", 0))


def next_wave(missing: Sequence[Job], finished: Collection[str], failed: Collection[str]) -> list[Job]:
    """The jobs that can run side by side now. A pretraining stands in for the runs that start from it."""
    ready = (job.parent if job.parent and job.parent.name not in finished else job for job in missing)
    wave = {job.name: job for job in ready if job.name not in failed}
    return sorted(wave.values(), key=lambda job: job.settings["data"] != "stories")  # The longest first.
