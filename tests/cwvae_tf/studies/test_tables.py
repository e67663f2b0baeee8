"""Tables and verdicts from invented results, whose right values are known."""

from pathlib import Path

import numpy as np
import pytest

from cwvae_tf.config import KIYOMARU_MODELS
from cwvae_tf.reproduce import run_missing
from cwvae_tf.studies.claims import claims_text
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.notes import notes
from cwvae_tf.studies.pages import headline_text, refreshed
from cwvae_tf.studies.panels import panels
from cwvae_tf.studies.picture import tradeoff_picture
from cwvae_tf.studies.store import Store
from cwvae_tf.studies.text import section_text
from tests.cwvae_tf.studies.invented import Dispatcher, curve, result
from tests.helpers import assert_refused, run_command

STORE = Store(Path("results"))


def rows(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("|")]


def test_a_row_has_its_mean_and_spread_its_control_and_the_published_value():
    section, dispatch = Section("descript", "lesson"), Dispatcher(lambda job: result(job, 4 + job.settings["seed"]))
    run_missing([section], STORE, dispatch, None, only=["seq2seq"])
    header, _, ours, blind, published, missing, *_ = rows(section_text(section, STORE))
    column = header.index("greedy_bleu")
    assert [row[column] for row in (ours, blind, missing)] == ["5.00 ± 1.00", "1.00 ± 0.00", "not run"]
    assert published[column].startswith("5.09 ±")
    assert [row[1] for row in (ours, blind, published)] == ["ours, 3 seeds", "event-blind", "published"]


def test_a_mean_over_relations_needs_every_relation():
    section = Section("event2mind", "lesson")
    dispatch = Dispatcher(lambda job: result(job, {"xIntent": 1, "xReact": 2, "oReact": 6}[job.settings["relation"]]))
    run_missing([section], STORE, dispatch, None, only=["rnn-seq2seq", "xIntent", "xReact"])
    assert rows(section_text(section, STORE))[2][2:] == ["1.00", "2.00", "not run", "not run"]
    run_missing([section], STORE, dispatch, None, only=["rnn-seq2seq"])
    assert rows(section_text(section, STORE))[2][2:] == ["1.00", "2.00", "6.00", "3.00"]


def test_a_perplexity_s_only_floor_is_the_bigram_over_that_row_s_own_words():
    """Here the corpus's floors have a perplexity of 3, and each run's own bigram has ten times that run's."""
    section, scores = Section("atomic", "lesson"), {"floors": 3.0, "cwvae": 7.0}
    run_missing([section], STORE, Dispatcher(lambda job: result(job, scores.get(job.row, 5.0))), None)
    [panel] = (panel for panel in panels(section, STORE) if panel.title == "perplexity")
    floors = {line.name: line.cells["mean"].mean for line in panel.lines if line.kind in ("floor", "bigram")}
    assert floors == {row.name: 70 if row.name == "cwvae" else 50 for row in section.rows}
    assert [row[-1] for row in rows(headline_text(section, STORE))[2:4]] == ["70.00", "3.00"]


def test_verdicts_know_that_a_lower_perplexity_is_better():
    section = Section("atomic", "lesson")
    dispatch = Dispatcher(lambda job: result(job, 7.0 if job.row in ("cwvae", "cwvae-text-only") else 5.0))
    run_missing([section], STORE, dispatch, None, only=["cwvae", "cwvae-text-only", "cwvae-unpretrained"])
    verdicts = {(row[0], row[3]): row[4:6] for row in rows(claims_text(section, STORE))}
    assert verdicts["Pretraining helps", "bleu"] == ["holds", "+2.00"]
    assert verdicts["Pretraining helps", "log_perplexity"] == ["reversed", "+2.000"]
    assert verdicts["The help comes from the context", "bleu"][0] == "not shown"
    assert verdicts["CWVAE beats its baselines", "bleu"][0] == "not run"


@pytest.mark.parametrize(
    ("latent", "expected"),
    [
        ((7.0, 0.5), ["holds", "+0.100"]),  # Sampling is as precise halfway from 0.5 to 1, with a distinct2 of 0.4.
        ((5.0, 0.5), ["reversed", "-0.100"]),
        ((12.0, 0.5), ["holds", "+0.400"]),  # No temperature is as precise, so the coldest stands in.
    ],
)
def test_a_latent_s_diversity_is_judged_at_the_temperature_that_is_as_precise(latent, expected):
    sampled = {"0.001": (10.0, 0.1), "0.5": (9.0, 0.2), "1.0": (5.0, 0.6)}
    curves = {"rnn-seq2seq+att": curve(sampled), "vrnmt": curve({"1.0": (1.0, 0.9), "latent": latent})}
    section, dispatch = Section("atomic", "lesson"), Dispatcher(lambda job: result(job) | {"tradeoff": curves[job.row]})
    run_missing([section], STORE, dispatch, None, only=curves)
    [found] = (row for row in rows(claims_text(section, STORE)) if "equal precision" in row[3])
    assert found[1:3] + found[4:6] == ["vrnmt", "rnn-seq2seq+att", *expected]
    line, star, *_ = tradeoff_picture([section], STORE).axes[0].lines
    assert line.get_xydata() == pytest.approx(np.array([[0.1, 10], [0.2, 9], [0.6, 5]]))
    assert star.get_xydata() == pytest.approx(np.array([latent[::-1]]))


def test_a_claim_about_collapsed_rows_is_also_judged_on_their_rows_with_free_bits():
    def answer(job):
        return result(job, 7.0 if "+rec+free-bits" in job.row else 5.0, kl=2.0 * (not job.row.startswith("cvae")))

    run_missing([section := Section("descript", "paper")], STORE, Dispatcher(answer), 1, only=KIYOMARU_MODELS)
    found = [row for row in rows(claims_text(section, STORE)) if row[0].startswith("Reconstruction")]
    assert [("free-bits" in row[2], row[4]) for row in found] == [(False, "not shown"), (True, "holds")]


@pytest.mark.parametrize("lacking", ["cvae+free-bits", "cvae+att+rec+free-bits"])
def test_a_page_leaves_out_a_row_with_free_bits_that_has_no_run_and_the_claims_that_need_it(lacking):
    def answer(job):
        return None if job.row == lacking else result(job, kl=2.0 * (not job.row.startswith("cvae")))

    run_missing([section := Section("descript", "paper")], STORE, Dispatcher(answer), 1)
    page = refreshed("<!-- table descript paper -->\n<!-- end --><!-- claims descript paper -->\n<!-- end -->", STORE)
    assert page.count(lacking) == page.count(f"Left out, for want of a stored run: {lacking}.") == 1
    assert "cvae+att+free-bits" in page
    assert [row[2] for row in rows(page) if row[0].startswith("Reconstruction")] == ["cvae, cvae+att"]
    assert "not run" not in page
    assert "not run" in claims_text(section, STORE)


def test_results_from_before_a_search_are_shown_until_it_is_over():
    section = Section("atomic", "lesson")
    [row] = (row for row in section.rows if row.name == "variational-seq2seq")
    STORE.write(job := section.job(row, "all", 0), result(job, 3.0))
    for score, note_count in (("3.00", 1), ("5.00", 0)):
        text = section_text(section, STORE)
        assert next(line[-1] for line in rows(text) if line[0] == row.name) == score
        assert text.count("is not over") == note_count
        run_missing([section], STORE, Dispatcher(), None, only=[row.name])


def test_rows_that_count_events_in_different_ways_are_named():
    section = Section("atomic", "lesson")

    def notes_after(name, seed=0, **settings):
        [job] = (section.job(row, "all", seed) for row in section.rows if row.name == name)
        STORE.write(job, result(job) | {"config": {"min_count": 2, "seed": seed} | settings})
        return [note.partition("is counted ")[2] for note in notes(section, STORE) if "min_count" in note]

    assert notes_after("vrnmt", count_events_once=True) == ["once."]
    assert notes_after("rnn-seq2seq") == [
        "in each of its rows (count_events_once=false) in rnn-seq2seq.",
        "once in vrnmt.",
    ]
    notes_after("rnn-seq2seq", seed=2, count_events_once=True)
    assert notes_after("rnn-seq2seq", seed=1, count_events_once=True) == [
        "in each of its rows (count_events_once=false) in rnn-seq2seq (seed 0).",
        "once in rnn-seq2seq (seeds 1, 2), vrnmt.",
    ]


@pytest.mark.parametrize(
    ("section", "name", "is_named"),
    [
        (Section("event2mind", "paper"), "vrnmt", True),
        (Section("event2mind", "paper", {"frequency_bias": False}), "vrnmt", False),
        (Section("descript", "paper"), "cvae", False),
    ],
)
def test_a_run_from_a_zero_bias_is_named_where_a_new_run_would_differ(section, name, is_named):
    [row] = (row for row in section.rows if row.name == name)
    for seed, bias in enumerate((True, False)):
        job = section.job(row, section.trained_relations[0], seed)
        STORE.write(job, result(job) | {"config": {"frequency_bias": bias, "seed": seed}})
    found = [note for note in notes(section, STORE) if "frequency_bias" in note]
    assert [f"runs of {name} (seed 1) have" in note for note in found] == [True] * is_named


@pytest.mark.parametrize(("overrides", "named"), [({}, 1), ({"epochs": 3}, 0)])
def test_a_pretraining_that_was_cut_short_is_named_unless_that_was_asked_for(overrides, named):
    section = Section("event2mind", "paper", overrides)
    [row] = (row for row in section.rows if row.name == "cwvae")
    for seed, epochs in enumerate((16, 3)):
        job = section.job(row, "xReact", seed)
        STORE.write(job, result(job) | {"config": {"epochs": 16, "seed": seed}})
        STORE.write(job.parent, {"config": {"epochs": epochs, "seed": seed}})
    found = [note.partition(". ")[0] for note in notes(section, STORE) if "pretraining" in note]
    assert found == ["The pretraining of cwvae (seed 1) was cut short, at 3 of up to 16 epochs"] * named


def test_the_manual_names_a_control_that_has_no_run_and_still_shows_a_gap_in_the_papers_rows():
    section = Section("atomic", "lesson")
    done = [row.name for row in section.rows if row.name not in ("vrnmt", "story-first")]
    run_missing([section], STORE, Dispatcher(), None, only=["floors", *done])
    page = refreshed("".join(f"<!-- {kind} atomic lesson -->\n<!-- end -->\n" for kind in ("table", "claims")), STORE)
    assert page.count("story-first") == page.count("Left out, for want of a stored run: story-first.") == 1
    gaps = [line for line in page.splitlines() if "not run" in line]
    assert gaps
    assert all("vrnmt" in line for line in gaps)
    assert "story-first" in claims_text(section, STORE)  # As `reproduce` prints it


@pytest.mark.parametrize("table", ["wikihow", "atomic"])
def test_show_prints_a_finished_table_and_draws_it(table):
    run_missing([Section(table, "lesson")], STORE, Dispatcher(), None)
    shown = run_command("cwvae_tf.reproduce", table, "--show")
    assert "abacus" in shown.stdout
    assert "not run" not in shown.stdout
    for ending in ("", "-tradeoff"):
        assert Path(f"runs/reproduce/{table}-lesson{ending}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["atomik"], "event2mind"),
        (["atomic", "--set", "seed=1"], "--seeds"),
        (["atomic", "--jobs", "0"], "1 or more"),
        (["atomic", "--show", "--out", "nowhere"], "no results/ folder"),
    ],
)
def test_reproduce_refuses(arguments, words):
    assert_refused(run_command("cwvae_tf.reproduce", *arguments), words)
