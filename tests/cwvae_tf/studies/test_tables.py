"""Tables and verdicts from invented results, whose right values are known."""

from pathlib import Path

import pytest

from cwvae_tf.reproduce import run_missing
from cwvae_tf.studies.claims import claims_text
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.pages import headline_text
from cwvae_tf.studies.panels import panels
from cwvae_tf.studies.store import Store
from cwvae_tf.studies.text import section_text
from tests.cwvae_tf.studies.invented import Dispatcher, result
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


@pytest.mark.parametrize("table", ["wikihow", "atomic"])
def test_show_prints_a_finished_table_and_draws_it(table):
    run_missing([Section(table, "lesson")], STORE, Dispatcher(), None)
    shown = run_command("cwvae_tf.reproduce", table, "--show")
    assert "abacus" in shown.stdout
    assert "not run" not in shown.stdout
    assert Path(f"runs/reproduce/{table}-lesson.png").read_bytes().startswith(b"\x89PNG")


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
