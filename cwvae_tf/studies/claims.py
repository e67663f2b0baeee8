"""The papers' claims as comparisons between rows of the tables, each judged by a paired bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

from cwvae_tf.config import KIYOMARU_MODELS
from cwvae_tf.config.settings import like_of
from cwvae_tf.reports.tables import render_table
from cwvae_tf.scoring.bootstrap import Blocks, Difference, paired_bootstrap
from cwvae_tf.studies.design import NO_PERPLEXITY, Row, Section
from cwvae_tf.studies.frontier import at_equal_precision, curve_of
from cwvae_tf.studies.panels import NOT_RUN
from cwvae_tf.studies.schedule import settled_rows
from cwvae_tf.studies.store import Store

LOWER_IS_BETTER = ("log_perplexity",)
MATCHED = "distinct2 at equal precision"  # With z drawn, against the other side's sampling


class Comparison(NamedTuple):
    """The claim holds if the mean of the `better` rows beats the mean of the `worse` rows on `score`."""

    claim: str
    better: Sequence[str]
    worse: Sequence[str]
    score: str


CVAES, SEQ2SEQS = ([name for name in KIYOMARU_MODELS if name.startswith(kind)] for kind in ("cvae", "seq2seq"))
BASELINES, ATTENTION = ("rnn-seq2seq", "variational-seq2seq", "vrnmt"), "rnn-seq2seq+att"
WITHOUT_ITS_LATENT = {"variational-seq2seq": "rnn-seq2seq", "vrnmt": ATTENTION, "cwvae-unpretrained": ATTENTION}
ACCURACY = ("log_perplexity", "bleu")

KIYOMARU_CLAIMS = [
    Comparison("A CVAE is more precise than seq2seq", CVAES, SEQ2SEQS, "precision@10"),
    Comparison(
        "Reconstruction raises a CVAE's recall", ["cvae+rec", "cvae+att+rec"], ["cvae", "cvae+att"], "recall@10"
    ),
    Comparison("A drawn latent is more diverse than sampling", CVAES, SEQ2SEQS, MATCHED),
]
DU_CLAIMS = [
    *(
        Comparison("Variational models are more diverse", [name], ["rnn-seq2seq"], "distinct2")
        for name in WITHOUT_ITS_LATENT
    ),
    *(
        Comparison("A drawn latent is more diverse than sampling", [name], [plain], MATCHED)
        for name, plain in WITHOUT_ITS_LATENT.items()
    ),
    *(
        Comparison("CWVAE beats its baselines", ["cwvae-unpretrained"], [name], score)
        for name in BASELINES
        for score in ACCURACY
    ),
    *(Comparison("Pretraining helps", ["cwvae"], ["cwvae-unpretrained"], s) for s in (*ACCURACY, "distinct2")),
    *(Comparison("The help comes from the context", ["cwvae"], ["cwvae-text-only"], s) for s in ACCURACY),
    *(Comparison("Attention helps", [ATTENTION], ["rnn-seq2seq"], s) for s in (*ACCURACY, "distinct2")),
    *(Comparison("The latents help", ["cwvae-unpretrained"], [ATTENTION], s) for s in (*ACCURACY, "distinct2")),
    *(Comparison("q(z) should see the target", ["cwvae-z-sees-target"], ["cwvae-unpretrained"], s) for s in ACCURACY),
    *(
        Comparison("A model that reads stories pretrains better", [name], ["cwvae"], score)
        for name in ("cwvae+story", "story-first")
        for score in ACCURACY
    ),
]


def shown_rows(section: Section, store: Store) -> dict[str, Row]:
    """The rows by name. One that awaits its search has the preset's settings. One that awaits lambda is left out."""
    return {
        row.name: row for row, is_settled in settled_rows(section, store) if is_settled or not section.is_next_event
    }


def cells(section: Section, store: Store, names: Sequence[str], score: str, seeds: int | None) -> list[list[Blocks]]:
    """The blocks of each seed, for each of these rows and each relation. Nothing, unless all have been run."""
    rows, found = shown_rows(section, store), []
    for name in names:
        for trained in section.trained_relations:
            results = store.seeds(section, rows[name], trained, seeds) if name in rows else []
            runs = [result["test"]["blocks"] for result in results]
            if not runs:
                return []
            found += [[run[relation][score] for run in runs] for relation in runs[0] if score in runs[0][relation]]
    return found


def difference_of(
    section: Section, store: Store, claim: Comparison, seeds: int | None = None
) -> tuple[Difference, int] | None:
    """A comparison's difference, and the fewest seeds that any of its cells has. None, unless all have been run."""
    if claim.score != MATCHED:
        first, second = (cells(section, store, names, claim.score, seeds) for names in (claim.better, claim.worse))
        return (paired_bootstrap(first, second), min(map(len, first + second))) if first and second else None
    rows = shown_rows(section, store)
    if not rows.keys() >= {*claim.better, *claim.worse}:
        return None
    curves = [curve_of(section, store, [rows[name] for name in names], seeds) for names in (claim.better, claim.worse)]
    if not all(curves):
        return None
    return at_equal_precision(*curves), min(len(cell) for each in curves for cell in each["1.0"]["precision"])


def verdict(difference: Difference, score: str) -> str:
    """`not shown` if the interval includes 0. Otherwise `holds` or `reversed`, by which way `score` is better."""
    if difference.low <= 0 <= difference.high:
        return "not shown"
    return "holds" if (difference.low > 0) != (score in LOWER_IS_BETTER) else "reversed"


def judged_cells(difference: Difference, score: str) -> list[str]:
    """The verdict, the difference and its interval, as a table shows them."""
    digits = 3 if score in ("log_perplexity", "distinct2", MATCHED) else 2
    mean, low, high = (f"{value:+.{digits}f}" for value in difference)
    return [verdict(difference, score), mean, f"{low} to {high}"]


def side(names: Sequence[str]) -> str:
    """One side of a comparison in words: its rows' names, or a phrase for a family of four."""
    if len(names) < 4:
        return ", ".join(names)
    return f"the four {names[0].partition('+')[0]} models" + ", with free bits" * ("+free-bits" in "".join(names))


def claims_of(section: Section) -> list[Comparison]:
    """The paper's claims, and for each model of a user's own, that it beats the row that it is like."""
    names = {row.name for row in section.rows}
    claims = [c for c in (KIYOMARU_CLAIMS if section.is_next_event else DU_CLAIMS) if names >= {*c.better, *c.worse}]
    for model in section.models:
        scores: Sequence[str] = ("log_perplexity", "precision@10", "recall@10") if section.is_next_event else ACCURACY
        scores = scores[1:] if section.data in NO_PERPLEXITY else scores
        like = [row.name for row in section.rows if row.settings["model"] == like_of(model)][:1]
        claims += [Comparison(f"{model} is better", [model], like, score) for score in scores if like]
    return claims


def with_free_bits(section: Section, store: Store) -> list[Comparison]:
    """Each claim, and where it names rows that collapsed, the same claim of their rows with free bits."""
    rows, claims = shown_rows(section, store), []
    for claim in claims_of(section):
        claims.append(claim)
        added = {f"{name}+free-bits" for name in (*claim.better, *claim.worse)}
        if added & rows.keys() and added.isdisjoint(section.left_out):
            better, worse = ([f"{n}+free-bits" if f"{n}+free-bits" in rows else n for n in each] for each in claim[1:3])
            claims.append(claim._replace(better=better, worse=worse))
    return claims


def claims_text(section: Section, store: Store, seeds: int | None = None) -> str:
    """A Markdown row for each comparison: its verdict, difference and 95% interval, or that it has not been run.

    Not every result has a curve, so a comparison at equal precision is left out where it cannot be made.
    """
    rows = [["Claim", "This", "Against", "Score", "Verdict", "Difference", "95% interval", "Seeds"]]
    for claim in with_free_bits(section, store):
        judged, score = [NOT_RUN, "", "", ""], claim.score
        if found := difference_of(section, store, claim, seeds):
            judged = [*judged_cells(found[0], score), str(found[1])]
        if found or score != MATCHED:
            rows.append([claim.claim, side(claim.better), side(claim.worse), score, *judged])
    return render_table(rows, "markdown", text_columns=5)
