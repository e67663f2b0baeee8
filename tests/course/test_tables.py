"""What lessons 10 to 12 show: a reader's own runs, the floors, the cost of a run, and probabilities."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from cwvae_tf import backend, reproduce
from cwvae_tf.course import cost, plots, stored
from cwvae_tf.course.lesson import QUICK
from cwvae_tf.course.notebooks import read
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.schedule import missing_jobs
from cwvae_tf.studies.store import Store
from tests.course.lessons import LESSONS, tagged
from tests.helpers import ROOT


def as_the_command_reads(table, options):
    arguments = reproduce.make_parser().parse_args([table, *options])
    return reproduce.read_sections(arguments), arguments


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--seeds", "1", "--set", "max_pairs=100", "Dropout=0.10", "--preset", "Tiny", "--set", "epochs=1"],
        ["--plugin", str(min(ROOT.glob("examples/*.py"))), "--jobs", "2"],
    ],
)
def test_a_lesson_looks_for_the_runs_that_the_command_makes(options):
    assert stored.section_of("descript", options) == as_the_command_reads("descript", options)[0][0]


def test_a_run_made_with_set_is_shown_and_a_tiny_one_is_labelled(monkeypatch):
    monkeypatch.setattr(stored, "display", (shown := []).append)
    options, usual, store = (
        ["--preset", "tiny", "--set", "epochs=1"],
        Section("descript", "lesson"),
        Store(Path("mine")),
    )
    made, row = as_the_command_reads("descript", options)[0][0], usual.rows[0]
    store.write(made.job(row, "all", 0), Store().read(usual.job(row, "all", 0)))
    stored.show_table(stored.section_of("descript", options), store)
    stored.show_table(usual, Store())
    assert re.search(r"\| seq2seq +\| ours, 1 seed +\| +\d", shown[0].data)
    assert [stored.TOO_SMALL in each.data for each in shown] == [True, False]


@pytest.mark.parametrize(("number", "table"), [(10, "descript"), (11, "event2mind")])
def test_the_options_that_a_lesson_offers_are_the_command_s_and_the_first_is_small(number, table):
    notebook, settings = read(LESSONS[number]), {}
    exec(tagged(notebook, "settings")[0].source, settings)
    larger = re.findall(r'`"(--preset .*?)"`', "".join(cell.source for cell in notebook.cells))
    counts = []
    for options in [settings["OPTIONS"], *larger]:
        sections, arguments = as_the_command_reads(table, options.split())
        counts.append(len(missing_jobs(sections, Store(Path("mine")), arguments.seeds, arguments.only)))
    assert len(counts) == 3
    assert counts[0] == 2 < counts[1] <= counts[2]


def test_the_best_floor_is_named_for_each_score(monkeypatch):
    monkeypatch.setattr(stored, "table", (rows := []).extend)
    section = Section("wikihow", "lesson")
    floors = {"a": {"scores": {"f@10": 2.0, "greedy_bleu": 1.0}}, "b": {"scores": {"greedy_bleu": 3.0}}}
    (store := Store(Path("mine"))).write(section.floors(), {"test": {"floors": floors}})
    stored.show_floors([section, Section("descript", "lesson")], store, ["f@10", "greedy_bleu"])
    assert [list(row.values()) for row in rows] == [["wikihow", "a, 2.00", "b, 3.00"], ["descript", *["not run"] * 2]]


@pytest.mark.slow
def test_with_a_gpu_the_cost_is_timed_in_another_process(monkeypatch):
    monkeypatch.delenv(QUICK, raising=False)
    monkeypatch.setattr(backend, "uses_gpu", lambda: True)
    monkeypatch.setattr(cost, "build_model", lambda *_: pytest.fail("The kernel made the model."))
    assert cost.seconds_per_pair("atomic", "tiny", 50, {"event": 3, "target": 2}) > 0


def test_no_probability_is_labelled_as_zero():
    axes = plots.panels()
    plots.probabilities({"rare": 0.000_34, "usual": 0.996, "next to never": 1e-9, "$ome$": 0.031}, axes=axes)
    assert [label.get_text() for label in axes.get_yticklabels()] == ["usual", "$ome$", "rare", "next to never"]
    assert [label.get_text() for label in axes.texts] == ["100%", "3.1%", "0.034%", "under 0.001%"]
    plt.close(axes.figure)


def test_a_lesson_leaves_out_only_the_added_rows_that_have_no_run(monkeypatch):
    whole, store = Section("event2mind", "lesson"), Store(Path("mine"))
    [control] = (row for row in whole.rows if row.name == "cwvae-text-only")
    job = whole.job(control, "xReact", 0)
    store.write(job, Store().read(whole.job(whole.rows[0], "xReact", 0)))
    monkeypatch.setattr(stored, "Store", lambda: store)
    papers = ["rnn-seq2seq", "variational-seq2seq", "vrnmt", "cwvae-unpretrained", "cwvae"]
    assert [row.name for row in stored.our_section("event2mind").rows] == [*papers, "cwvae-text-only"]
    assert [row.name for row in stored.our_section("atomic").rows] == papers
