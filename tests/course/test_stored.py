"""The lessons as they are stored: whole, clean, and in step with the library, the exercises and the results."""

import ast
import pkgutil
import re
from importlib import import_module

import matplotlib.pyplot as plt
import nbformat
import pytest

from cwvae_tf import course
from cwvae_tf.course import stored
from cwvae_tf.course.display import source_of
from cwvae_tf.course.lesson import QUICK, STAND_IN
from cwvae_tf.course.notebooks import RUNNING_TIME, UNSTORED, read, shown_text
from cwvae_tf.studies.claims import claims_text
from cwvae_tf.studies.design import TABLES
from cwvae_tf.studies.store import Store
from tests.course.lessons import LESSONS, each_lesson, tagged
from tests.helpers import ROOT


def test_there_are_fifteen_within_their_budget_and_with_one_set_up_cell():
    assert [int(path.name[:2]) for path in LESSONS] == list(range(15))
    assert sum(path.stat().st_size for path in LESSONS) <= 6e6
    assert len({read(path).cells[1].source for path in LESSONS}) == 1


@each_lesson
def test_a_lesson_holds_one_whole_clean_run(path):
    notebook = read(path)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1)), "Run `make lessons`."
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not re.search(rf"WARNING|Warning:|\r|/(tmp|home|root|work|Users)/|{QUICK}|{STAND_IN}", shown_text(notebook))
    assert not [cell for tag in UNSTORED for cell in tagged(notebook, tag) if cell.outputs]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= (
        5 if 1 <= int(path.name[:2]) <= 9 else 3
    )


@each_lesson
def test_the_source_that_a_lesson_shows_is_the_library_s(path):
    notebook = read(path)
    shown = re.findall(r"`([\w.]+)`\n\n```python\n(.*?)\n```", shown_text(notebook), re.DOTALL)
    assert bool(shown) == any("show_source" in cell.source for cell in notebook.cells)
    for name, source in shown:
        assert source == source_of(pkgutil.resolve_name(name)), "Run `make lessons`."


@each_lesson
@pytest.mark.parametrize(("tag", "file"), [("exercise", "stubs.py"), ("lab", "lab.py")])
def test_a_lesson_s_exercises_and_lab_are_its_stubs(path, tag, file):
    stubs = ROOT / "exercises" / path.stem / file
    body = ast.parse(stubs.read_text(encoding="utf-8")).body if stubs.exists() else []
    expected = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    cells = [ast.parse(cell.source).body for cell in tagged(read(path), tag)]
    assert [ast.dump(stub) for stub, _ in cells] == list(map(ast.dump, expected))
    check = "{0} = course.checked({0})" if tag == "lab" else "course.check({0})"
    assert [ast.unparse(last) for _, last in cells] == [check.format(node.name) for node in expected]


@each_lesson
def test_a_lesson_states_its_outcomes_and_ends_with_readings(path):
    first, *_, last = read(path).cells
    assert "**You will be able to:**" in first.source
    assert len(re.findall(r"^- ", last.source.partition("## Readings")[2], re.MULTILINE)) in (2, 3)


@each_lesson
def test_a_lesson_is_listed_with_its_running_time_and_links_to_the_next(path):
    notebook = read(path)
    seconds = RUNNING_TIME.search(notebook.cells[0].source)[2].removesuffix(" seconds")
    assert re.search(rf"{path.name}\).*\| {seconds} s \|", (ROOT / "docs/teaching.md").read_text(encoding="utf-8"))
    assert f"(notebooks/{path.name})" in (ROOT / "README.md").read_text(encoding="utf-8")
    links = re.findall(r"\]\((\d\d_\w+\.ipynb)\)", "".join(cell.source for cell in notebook.cells))
    assert (
        {following.name for following in LESSONS[LESSONS.index(path) + 1 :][:1]}
        <= {*links}
        <= {p.name for p in LESSONS}
    )


def test_the_lessons_show_the_verdicts_of_every_stored_table():
    shown = shown_text(read(LESSONS[10])) + shown_text(read(LESSONS[11]))
    for data in (data for corpora in TABLES.values() for data in corpora):
        assert claims_text(stored.our_section(data), Store()) in shown, data
    assert claims_text(stored.our_section("descript", "paper"), Store()) in shown


@each_lesson
def test_the_tables_that_a_lesson_makes_of_stored_results_are_up_to_date(path, monkeypatch):
    """Only the imports, the settings and the cells tagged `results` are run. Pictures are not compared."""
    notebook, shown = read(path), []
    cells = tagged(notebook, "results")
    assert not [c for c in notebook.cells if re.search(r"stored\.(show|beside)_", c.source) and c not in cells]
    if not cells:
        return
    monkeypatch.setattr(stored, "display", lambda markdown: shown.append(markdown.data))
    monkeypatch.setattr(
        import_module("cwvae_tf.course.display"), "display", lambda data, raw: shown.append(data["text/plain"])
    )
    for name in ("show_picture", "show_tradeoff"):
        monkeypatch.setattr(stored, name, lambda *_: None)
    names = {"course": course}
    for cell in [notebook.cells[2], *tagged(notebook, "settings"), *cells]:
        shown.clear()
        exec(cell.source, names)
        kept = [output.get("data", {}) for output in cell.outputs]
        tables = [
            d.get("text/markdown", d.get("text/plain")) for d in kept if d.keys() & {"text/markdown", "text/html"}
        ]
        assert shown == tables, "Run `make lessons`, and see that the text still agrees."
    plt.close("all")
