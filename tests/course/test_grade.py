import csv
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from filelock import FileLock

from cwvae_tf.course.display import source_of
from cwvae_tf.course.exercises import all_exercises, find_exercise
from cwvae_tf.course.grade import code_cells, definitions, grade, judge, main
from cwvae_tf.course.marking import Marker
from cwvae_tf.course.needs import needed, places
from cwvae_tf.course.notebooks import read
from cwvae_tf.course.steps import steps_of
from cwvae_tf.course.worker import Worker
from data_prep import InputError
from tests.course.lessons import LESSONS, tagged
from tests.helpers import ROOT, command_line, hear_ctrl_c, run_command

SOLVED = ROOT / "exercises/12_your_own_data/solutions.py"
BODY = "return (values * (ids != 0)).sum(1) / (ids != 0).sum(1)"
RIGHT = f"def mean_over_words(values, ids):\n    {BODY}"
USES_ONE = f"{RIGHT} * ONE"  # Right only if ONE is 1.
WRONG, STUB = f"{RIGHT} * 2", "def mean_over_words(values, ids):\n    raise NotImplementedError"
CHECK = "course.check(mean_over_words)"


def submit(path, *cells):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells]), path)
    return Path(path)


def sheet_rows():
    with open("marks.csv", encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


@pytest.fixture(scope="module")
def verdict():
    """Of `mean_over_words` in these cells. The cases share a process, since starting one is most of the cost."""
    worker = Worker(60, 3_600)
    yield lambda *cells: Marker(steps_of(definitions(list(cells))[0]), worker).verdict("mean_over_words")
    worker.close()


WAYS_TO_MAKE_ONE = {
    "annotated": ["ONE: float = 1.0"],
    "lambda": ["half = lambda x: x / 2", "ONE = half(2)"],
    "computed": ["import numpy as np", "LOG2 = np.log(2)", "ONE = np.exp(LOG2) / 2"],
    "unpacked": ["(ONE, _), *rest = divmod(3, 2), 4"],
    "walrus": ["print(ONE := 1)"],
    "augmented": ["ONE = 3", "ONE -= 2"],
    "under if": ["if 2 > 1:\n    def f():\n        return 1\nelse:\n    f = None", "ONE = f()"],
    "under try": ["try:\n    from nowhere import ONE\nexcept ImportError:\n    !exit 1\n    ONE = 1"],
    "loop": ["T = {}", "for i in range(3):\n    T[i] = i", "ONE = T[1]"],
    "rows altered in a loop": ["T = [[]]", "for row in T:\n    row.append(1)", "ONE = T[0][0]"],
    "method": ["T = [2, 1]", "T.sort()", "ONE = T[0]"],
    "library call in place": ["import numpy as np\nT = np.zeros((2, 2))", "np.fill_diagonal(T, 1)", "ONE = T[0, 0]"],
    "library setting": ["import random", "random.seed(0)", "ONE = random.random() / 0.8444218515250481"],
    "global": ["def outer():\n    inner()", "def inner():\n    global ONE\n    ONE = 1", "outer()"],
    "argument filled": ["T = []", "def fill(into):\n    into.append(1)", "fill(T)", "ONE = T[0]"],
    "registry": ["T = []\ndef keep(f):\n    T.append(f)", "@keep\ndef f():\n    return 1", "ONE = T[0]()"],
    "class": ["N = 1", "class A:\n    n = N", "class B(A): ...", "B.get = lambda self: self.n", "ONE = B().get()"],
    "dataclass": [
        "from __future__ import annotations\nfrom dataclasses import dataclass",
        "@dataclass\nclass A:\n    n: Unknown = 1",
        "ONE = A().n",
    ],
    "pickle": ["import pickle\nclass A:\n    n = 1", "ONE = pickle.loads(pickle.dumps(A())).n"],
    "source": ["import inspect\ndef f(): ...", "ONE = inspect.getsource(f).count('def f')"],
    "star": ["from math import *", "ONE = cos(0)"],
    "submodule": ["import xml.dom", "import xml.sax", "ONE = xml.dom.Node.ELEMENT_NODE"],
    "exec": ["exec('A = 2')", "globals()['B'] = 1", "ONE = A - B"],
    "await": ["async def f():\n    return 1", "ONE = await f()"],
    "magics": ["%matplotlib inline\n!exit 1\n%time A = 3", "%%capture out\n%%time\nB = 2", "ONE = %time A - B"],
    "writefile": ["%%writefile mine.py\nONE = 1", "from mine import ONE"],
    "after a syntax error": ["def f(:", "x = " + "(" * 500, "return 3", "ONE = 1"],
    "rebinding that fails": ["ONE = 1", "ONE = 1 / 0", "ONE = int(input())", "import sys\nONE = sys.exit()"],
    "cells out of order": ["ONE = A - 1", "A = 2"],
    "among accidents": ["name = input()", "import os\nos._exit(1)", "class A:\n    while 1: pass", "ONE = 1"],
}


@pytest.mark.parametrize("way", WAYS_TO_MAKE_ONE)
def test_an_answer_gets_what_other_cells_made(way, verdict):
    assert verdict(*WAYS_TO_MAKE_ONE[way], USES_ONE, CHECK) == "passed"


ANSWERS = {
    "lambda": [f"mean_over_words = lambda values, ids: {BODY.removeprefix('return ')}"],
    "decorated": ["def by(n):\n    return lambda f: lambda *a: f(*a) * n", "N = float(0.5)", f"@by(N)\n{WRONG}"],
    "under if": ["if True:\n    " + RIGHT.replace("\n", "\n    ")],
    "timed cell": [f"%%time\n{RIGHT}\n{CHECK}"],
    "prints": [RIGHT.replace("return", "print('\\ud800 \u4e2d' * 99_999); display(ids); return")],
    "its constant is rebound after the check": ["ONE = 1", USES_ONE, CHECK, "ONE = 2"],
    "its constant is below the check": [USES_ONE, CHECK, "ONE = int(1)", "ONE = 2"],
    "its constant is mended below the check": ["ONE = 2", USES_ONE, CHECK, "ONE = int(1)"],
    "redefined after it passed": [RIGHT, CHECK, WRONG, "del mean_over_words"],
    "redefined in place of the stub": [STUB, CHECK, "ONE = int(1)", USES_ONE],
}


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_right_answer_passes_in_any_form(answer, verdict):
    assert verdict(*ANSWERS[answer]) == "passed"


def test_a_failure_is_explained(verdict):
    assert verdict(STUB, CHECK, RIGHT, WRONG).startswith("result[0] should be")
    assert verdict("ONE = int(input())", USES_ONE).startswith("could not be defined: `ONE = int(input())` raised EOF")
    assert verdict(RIGHT.replace("return", "exit(); return")) == "ended the Python process"
    assert verdict(RIGHT.replace("return", "raise KeyboardInterrupt; return")) == "raised KeyboardInterrupt: "


def test_a_lab_needs_its_class_and_the_lessons_values_but_not_its_training():
    wanted = [
        "import keras",
        "SIZE = 2 * 4",
        "SCALES = []",
        "for name in 'ab':\n    SCALES.append(name)",
        "class Lab(keras.Model):\n\n    def call(self, run):\n        return run.add(SIZE, SCALES)",
    ]
    cells = [
        "import tensorflow_probability as tfp\nfrom cwvae_tf import course",
        "SIZE = course.train().size\nfor name in 'ab':\n    run = course.train(model=name)",
        *wanted,
        "model = Lab(SIZE)\nmodel.fit(SCALES, callbacks=[keras.callbacks.History()])\nprint(SCALES, run)",
        "course.check(Lab)",
        "SCALES = course.train().scales",
    ]
    steps = steps_of(definitions(cells)[0])
    assert [step.source for step in needed(steps, "Lab", places(steps, "Lab")[0])] == wanted
    assert "model.fit" in needed(steps, "model", len(steps))[-2].source


@pytest.mark.parametrize("lesson", LESSONS[1:], ids=lambda path: path.stem)
def test_no_lesson_runs_its_own_cells_for_a_stub(lesson):
    steps = steps_of(definitions(code_cells(lesson))[0])
    names = {name for step in steps for name in step.defines | step.checks} & all_exercises().keys()
    assert {all_exercises()[name].folder.name for name in names} == {lesson.stem}
    for name in names:
        for place in places(steps, name):
            others = [step.source for step in needed(steps, name, place) if name not in step.defines]
            assert [source for source in others if not source.startswith(("import ", "from "))] == [], name


def test_a_real_lesson_is_graded_without_running_it():
    notebook = read(LESSONS[4])
    first, second, third, _ = tagged(notebook, "exercise")
    first.source = "from collections import Counter\n" + source_of(find_exercise("clipped_matches").solution)
    second.source = "AXIS = len(two) - 1\ndef recall_curve(bleu):\n    return bleu.mean(AXIS)"  # The lesson's `two`
    third.source = "def distinct_within(outputs):\n    return ("
    notebook.cells.append(nbformat.v4.new_code_cell("perplexity = 3"))
    nbformat.write(notebook, "a.ipynb")
    assert [verdict.split(":")[0] for verdict in grade(Path("a.ipynb"), seconds=60).values()] == [
        "passed", "each output stands alone here", "syntax error", "not attempted",
    ]  # fmt: skip


def holding_a_lock(folder):
    """A cell that starts a child, which holds a lock for as long as it lives."""
    program = "import sys, time, filelock\nwith filelock.FileLock(sys.argv[1]): print(flush=True); time.sleep(600)"
    line = [sys.executable, "-c", program, str(folder / "child.lock")]
    return f"import subprocess\nCHILD = subprocess.Popen({line!r}, stdout=subprocess.PIPE).stdout.readline()"


def assert_the_child_ends(folder):
    with FileLock(folder / "child.lock", timeout=60) as lock:
        assert lock.is_locked


def test_an_answer_that_hangs_or_crashes_fails_alone():
    path = submit(
        "a.ipynb",
        "import os, time",
        "class Endless:\n    while True:\n        print('again')",
        "def count_answers(pairs):\n    return Endless()",
        "def pad_rows(rows):\n    os._exit(0)",
        RIGHT,
        "def leaked_share(train, test):\n    while True:\n        time.sleep(1)",
    )
    late = "did not finish in 1.5 seconds"
    assert list(grade(path, seconds=1.5).values()) == [
        f"could not be defined: `class Endless:` {late}", "ended the Python process", "passed", late,
    ]  # fmt: skip


def test_a_notebook_that_runs_out_of_time_keeps_its_marks_and_leaves_nothing_behind(tmp_path, monkeypatch):
    ask = Worker.ask

    def late_for_the_last(worker, action, text=""):
        if text == "leaked_share":
            worker.deadline = time.monotonic() + 0.1
        return ask(worker, action, text)

    monkeypatch.setattr(Worker, "ask", late_for_the_last)
    hang = "def leaked_share(train, test):\n    while True:\n        pass"
    path = submit(
        "a.ipynb", holding_a_lock(tmp_path), "ONE = open('a.ipynb', 'w').write(CHILD.decode()[-1])", USES_ONE, hang
    )
    before = path.read_bytes()
    found = grade(path, seconds=600, notebook_seconds=500)
    assert list(found.values()) == ["missing", "missing", "passed", "the notebook did not finish in 500 seconds"]
    assert path.read_bytes() == before
    assert_the_child_ends(tmp_path)


def test_judge_sends_a_sign_of_life_and_then_verdicts():
    ours, theirs = multiprocessing.Pipe(duplex=False)
    judge(definitions(["ONE: int = 1", USES_ONE])[0], ["mean_over_words", "pad_rows"], theirs)
    assert [ours.recv() for _ in range(3)] == ["", "passed", "could not be defined"]


def test_the_command_survives_bad_files_and_its_sheet_holds_only_text():
    for name, text in {"=bad": "<html>", "deep": "[" * 100_000, "list": "[]", "none": '{"cells": []}'}.items():
        Path(f"{name}.ipynb").write_text(text)
    submit("odd.ipynb", RIGHT, "def pad_rows(rows):\n    raise ValueError('\\ud800,\"')")
    result = run_command("cwvae_tf.course.grade", "*.ipynb", "--csv", "marks.csv")
    assert result.returncode == 0
    assert "Cannot read =bad.ipynb" in result.stdout
    assert "odd.ipynb: 1 of 4 passed" in result.stdout
    assert result.stderr.splitlines()[::4] == ["Grading 1 of 5: =bad.ipynb", "Grading 5 of 5: odd.ipynb"]
    rows = sheet_rows()
    assert [row["file"] for row in rows[:4]] == ["'=bad.ipynb", "deep.ipynb", "list.ipynb", "none.ipynb"]
    assert [row["passed"] for row in rows] == list("00000010")
    assert rows[5] == {
        "file": "odd.ipynb", "lesson": "01_events_as_data", "exercise": "pad_rows", "passed": "0",
        "verdict": 'raised ValueError: \\ud800,"',
    }  # fmt: skip


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--csv", "a.ipynb"], "a.ipynb"),
        (["--csv", "a.ipynb/marks.csv"], "marks.csv"),
        (["--csv", "old.csv"], "may hold your marks"),
        (["--seconds", "nan"], "more than 0"),
        (["--notebook-seconds", "0"], "more than 0"),
    ],
)
def test_a_mistake_on_the_command_line_is_found_before_the_work(flags, words, monkeypatch, capsys):
    before = submit("a.ipynb", RIGHT).read_bytes()
    Path("old.csv").write_text("marks")
    monkeypatch.setattr(sys, "argv", ["grade", "a.ipynb", *flags])
    with pytest.raises(InputError, match=words):
        main()
    assert capsys.readouterr() == ("", "")
    assert (Path("a.ipynb").read_bytes(), Path("old.csv").read_text()) == (before, "marks")


def test_the_help_says_that_it_is_no_sandbox(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["grade", "--help"])
    with pytest.raises(SystemExit):
        main()
    text = " ".join(capsys.readouterr().out.split())
    assert "runs students' code with your rights" in text
    assert "no sandbox" in text


@pytest.mark.skipif(os.name == "nt", reason="it sends a signal to a process group")
def test_ctrl_c_keeps_the_marks_so_far_and_says_so_in_one_line(tmp_path):
    started = tmp_path / "started"
    hang = f"def pad_rows(rows):\n    open({str(started)!r}, 'wb').write(CHILD)\n    while True:\n        pass"
    submit("b.ipynb", holding_a_lock(tmp_path), hang)
    line = command_line("cwvae_tf.course.grade", SOLVED, "b.ipynb", "--csv", "marks.csv")
    with subprocess.Popen(
        line,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=hear_ctrl_c,
    ) as command:
        while command.poll() is None and not started.exists():
            time.sleep(0.05)
        os.killpg(command.pid, signal.SIGINT)
        last = command.communicate()[1].splitlines()[2:]
    assert command.returncode == 130
    assert last == [
        "Stopped. The marks of 1 of 2 files are in marks.csv. "
        "To go on, grade b.ipynb and the files after it, with another --csv."
    ]
    assert [(row["file"], row["passed"]) for row in sheet_rows()] == [(str(SOLVED), "1")] * 2
    assert_the_child_ends(tmp_path)
