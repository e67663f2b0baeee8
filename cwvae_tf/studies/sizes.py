"""What changes with size: one of Du et al.'s tables at a larger preset, beside the same at `lesson`."""

from dataclasses import replace
from statistics import fmean

from cwvae_tf.reports.tables import render_table
from cwvae_tf.studies.claims import claims_of, difference_of, judged_cells, shown_rows, side
from cwvae_tf.studies.design import DU_PAPER_ROWS, Section
from cwvae_tf.studies.panels import MEAN, Value, panels
from cwvae_tf.studies.store import Store
from cwvae_tf.studies.text import cell_text

SCORES = {"perplexity": 2, "bleu": 2, "distinct2": 4}  # With their decimals


def finished_rows(section: Section, store: Store) -> dict[str, list[str]]:
    """Each row that has a run for every relation: its seeds, its mean `SCORES`, and its latents' mean KL on dev."""
    found, rows = {}, shown_rows(section, store)
    means = {
        (panel.title, line.name): line.cells[MEAN]
        for panel in panels(section, store)
        for line in panel.lines
        if line.kind == "ours"
    }
    for name, row in rows.items():
        runs = [store.seeds(section, row, relation) for relation in section.trained_relations]
        if all(runs):
            kls = [result["dev"]["kl"] for seeds in runs for result in seeds if "kl" in result["dev"]]
            scores = (cell_text(means[score, name], digits) for score, digits in SCORES.items())
            found[name] = [str(min(map(len, runs))), *scores, cell_text(Value(fmean(kls)) if kls else None, 2)]
    return found


def sizes_text(section: Section, store: Store) -> str:
    """The scores and then the verdicts that both presets have, and which of the paper's rows are left out."""
    both = [replace(section, preset="lesson", left_out=()), section]
    small, large = (finished_rows(each, store) for each in both)
    scores = [["Row", "Preset", "Seeds", *SCORES, "dev KL"]]
    for name in (name for name in large if name in small):
        scores += [[name, "lesson", *small[name]], ["", section.preset, *large[name]]]
    verdicts = [["Claim", "This", "Against", "Score", *(f"At `{each.preset}`" for each in both)]]
    for claim in claims_of(section):
        found = [judged for each in both if (judged := difference_of(each, store, claim))]
        if len(found) == len(both):
            cells = ("{}: {} ({})".format(*judged_cells(difference, claim.score)) for difference, _ in found)
            verdicts.append([claim.claim, side(claim.better), side(claim.worse), claim.score, *cells])
    parts = [render_table(scores, "markdown", text_columns=2), render_table(verdicts, "markdown", text_columns=6)]
    if missing := [row.name for row in DU_PAPER_ROWS if row.name not in small.keys() & large.keys()]:
        parts.append(f"Left out, for want of a stored run of every relation at both presets: {', '.join(missing)}.")
    return "\n\n".join(parts)
