"""Check the exercises in students' notebooks or stubs.py files. This runs their code, so use a throwaway machine."""

import argparse
import ast
import json
import multiprocessing
import os
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from cwvae_tf.course.exercises import PASSED, all_exercises
from cwvae_tf.reports.spreadsheet import write_sheet
from data_prep.errors import InputError, blame, run_command

COLUMNS = ("file", "lesson", "exercise", "passed", "verdict")
Statements = list[ast.stmt]


def code_cells(path: Path) -> list[str]:
    """A script counts as one cell."""
    with blame(path, OSError, ValueError, KeyError, TypeError, advice="Give a notebook (.ipynb) or a .py file."):
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".py":
            return [text]
        return ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]


def definitions(cells: list[str]) -> tuple[Statements, dict[str, str]]:
    """What an answer may need, without running the lesson: imports, functions and literal constants.

    Also a verdict for each exercise whose cell is not valid Python.
    """
    kept: Statements = []
    broken: dict[str, str] = {}
    for cell in cells:
        try:
            statements = ast.parse(TransformerManager().transform_cell(cell)).body  # It allows %magics.
        except SyntaxError as error:
            broken |= {name: f"syntax error: {error.msg}" for name in all_exercises() if f"def {name}(" in cell}
            continue
        for statement in statements:
            is_constant = isinstance(statement, ast.Assign) and not any(
                isinstance(part, ast.Call) for part in ast.walk(statement)
            )
            if is_constant or isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                kept.append(statement)
    return kept, broken


def judge(statements: Statements, names: list[str], pipe: Connection) -> None:
    """In a process of its own. It sends a sign of life, and then a verdict for each name."""
    namespace: dict[str, Any] = {}
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        for statement in statements:
            with suppress(Exception):  # It may need a value that only the whole lesson makes.
                exec(compile(ast.Module([statement], []), "submission", "exec"), namespace)
        pipe.send("")
        for name in names:
            pipe.send(all_exercises()[name].verdict(namespace[name]) if name in namespace else "could not be defined")


def verdicts(statements: Statements, names: list[str], seconds: float) -> Iterator[str]:
    """An answer that never ends, or kills its process, fails alone: a new process takes the rest."""
    context, waiting = multiprocessing.get_context("spawn"), list(names)
    while waiting:
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=judge, args=(statements, waiting, theirs))
        process.start()
        theirs.close()
        try:
            ours.recv()
            while waiting and ours.poll(seconds):
                yield ours.recv()
                waiting.pop(0)
            failure = f"did not finish in {seconds:g} seconds"
        except EOFError:
            failure = "ended the Python process"
        finally:
            process.kill()
            process.join()
        if waiting:
            waiting.pop(0)
            yield failure


def grade(path: Path, seconds: float) -> dict[str, str]:
    """A verdict for every exercise of each lesson of which the file has any."""
    statements, broken = definitions(code_cells(path))
    defined = [name for name in all_exercises() if any(getattr(each, "name", "") == name for each in statements)]
    found = broken | dict(zip(defined, verdicts(statements, defined, seconds), strict=True))
    if not found:
        raise InputError(f"{path} defines no exercise. The functions must keep their names.")
    lessons = {all_exercises()[name].folder for name in found}
    return {name: found.get(name, "missing") for name, each in all_exercises().items() if each.folder in lessons}


def main() -> None:
    """Run `python -m cwvae_tf.course.grade`: print each file's number of passes, and its other verdicts."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.course.grade", description=__doc__)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="also write a row for each exercise to this new file")
    parser.add_argument("--seconds", metavar="N", type=float, default=30, help="for each exercise (default: 30)")
    arguments, rows = parser.parse_args(), []
    if arguments.csv and arguments.csv.exists():
        raise InputError(f"{arguments.csv} exists, and may hold your marks. Give another --csv.")
    if missing := [path for path in arguments.files if not path.is_file()]:
        raise InputError(f"{missing[0]} is not a file. Name each notebook, as in submissions/*.ipynb.")
    for path in arguments.files:
        try:
            found = grade(path, arguments.seconds)
        except InputError as error:  # One bad file must not cost the others their grades.
            print(error)
            rows.append([path, "", "", 0, error])
            continue
        print(f"{path}: {list(found.values()).count(PASSED)} of {len(found)} passed")
        for name, verdict in found.items():
            rows.append([path, all_exercises()[name].folder.name, name, int(verdict == PASSED), verdict])
            if verdict != PASSED:
                print(f"    {name}: {verdict}")
    if arguments.csv:
        write_sheet(arguments.csv, COLUMNS, rows)


if __name__ == "__main__":
    run_command(main)
