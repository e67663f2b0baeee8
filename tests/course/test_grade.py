import csv

import nbformat

from cwvae_tf.course.display import source_of
from cwvae_tf.course.exercises import find_exercise
from cwvae_tf.course.grade import grade
from cwvae_tf.course.notebooks import read
from tests.course.lessons import LESSONS, tagged
from tests.helpers import ROOT, assert_refused, run_command


def submit(path, *cells):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells]), path)
    return path


def test_a_real_lesson_is_graded_without_running_it(tmp_path):
    notebook = read(LESSONS[4])
    first, second, third, _ = tagged(notebook, "exercise")
    first.source = "from collections import Counter\n" + source_of(find_exercise("clipped_matches").solution)
    second.source = (
        "%time 1\nAXIS = 1\ndef helper(b):\n    return b.mean(AXIS)\ndef recall_curve(bleu):\n    return helper(bleu)"
    )
    third.source = "def distinct_within(outputs):\n    return ("
    nbformat.write(notebook, tmp_path / "a.ipynb")
    found = grade(tmp_path / "a.ipynb", seconds=60)
    assert [verdict.split(":")[0] for verdict in found.values()] == [
        "passed", "each output stands alone here", "syntax error", "not attempted",
    ]  # fmt: skip


def test_an_answer_that_hangs_or_exits_fails_alone(tmp_path):
    path = submit(
        tmp_path / "a.ipynb",
        "import os, time\nimport numpy as np",
        "def count_answers(pairs):\n    time.sleep(600)",
        "def pad_rows(rows):\n    os._exit(1)",
        source_of(find_exercise("mean_over_words").solution),
    )
    verdicts = ["did not finish in 3 seconds", "ended the Python process", "passed", "missing"]
    assert list(grade(path, seconds=3).values()) == verdicts


def test_the_command_survives_a_bad_file_and_its_sheet_holds_no_formula(tmp_path):
    (tmp_path / "=bad.ipynb").write_text("<html>")
    solved = ROOT / "exercises/12_your_own_data/solutions.py"
    result = run_command("cwvae_tf.course.grade", "=bad.ipynb", solved, "--csv", "marks.csv")
    assert "Cannot read =bad.ipynb" in result.stdout
    assert "2 of 2 passed" in result.stdout
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as sheet:
        rows = [(row["file"], row["passed"]) for row in csv.DictReader(sheet)]
    assert rows == [("'=bad.ipynb", "0"), (str(solved), "1"), (str(solved), "1")]
    assert_refused(run_command("cwvae_tf.course.grade", solved, "--csv", "marks.csv"), "may hold your marks")
