"""Run lessons from top to bottom, and store them with their outputs. Running times go to the teacher's page too."""

import argparse
import base64
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from cwvae_tf.course.lesson import QUICK, STAND_IN, is_quick
from cwvae_tf.studies.palette import with_palette
from data_prep.errors import InputError, notify, run_command

Notebook = Any
UNSTORED = {"corpus-rows", "widget"}  # Cell tags. The corpora are not ours to pass on, and a widget needs a kernel.
RUNNING_TIME = re.compile(r"(\*\*Running time:\*\* )(.+?)( on .+? CPU cores?)")
# With one thread, a seeded cell gives the same numbers on any number of cores, and processor time is running time.
ONE_THREAD = dict.fromkeys(["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"], "1")


def read(path: Path) -> Notebook:
    """A notebook in version 4 of the format, whichever it was saved in."""
    return nbformat.read(path, as_version=4)


def execute(notebook: Notebook, folder: Path, environment: Mapping[str, str]) -> None:
    """In a fresh kernel, with `folder` as its current folder."""
    client = NotebookClient(
        notebook, timeout=1_800, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=str(folder), env=dict(environment))


def smaller(png: str) -> str:
    """A cell's picture, which a notebook holds in Base64, with a palette."""
    return base64.b64encode(with_palette(base64.b64decode(png))).decode()


def tidy(notebook: Notebook) -> None:
    """Ready a notebook for storing, in place: drop the outputs of `UNSTORED` cells, and shrink the pictures."""
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        if UNSTORED & set(cell.metadata.get("tags", [])):
            cell.outputs = []
        for data in (output.data for output in cell.outputs if "image/png" in output.get("data", {})):
            data["image/png"] = smaller(data["image/png"])


def shown_text(notebook: Notebook) -> str:
    """Everything that the cells printed or displayed, but for pictures."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    texts = [text for output in outputs for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
    return "\n".join([*texts, *(output.get("text", "") for output in outputs)])


def processor_seconds() -> float:
    """Those of the kernels that have ended, and of what they started. Windows does not count them."""
    return os.times().children_user + os.times().children_system


def store(path: Path) -> None:
    """Run a lesson in an empty folder, then save it with its outputs and running time. A run on stand-in data fails."""
    notebook, started = read(path), processor_seconds()
    with tempfile.TemporaryDirectory() as folder:
        execute(notebook, Path(folder), os.environ | ONE_THREAD | {"TQDM_DISABLE": "1"})  # A stored bar is litter.
    if STAND_IN in shown_text(notebook):
        raise InputError(f"{path} fell back on the toy world, so it is left as it was. Set CWVAE_DATA.")
    seconds = 5 * max(1, round((processor_seconds() - started) / 5))
    heading = notebook.cells[0]
    heading.source = RUNNING_TIME.sub(rf"\g<1>{seconds} seconds on one CPU core", heading.source)
    tidy(notebook)
    nbformat.write(notebook, path)
    if (page := path.parent.parent / "docs" / "teaching.md").is_file():
        row = re.compile(rf"(/{re.escape(path.name)}\).*\| )\d+ s \|$", re.MULTILINE)
        page.write_text(row.sub(rf"\g<1>{seconds} s |", page.read_text(encoding="utf-8")), encoding="utf-8")
    notify(f"{path}: {seconds} seconds")


def main() -> None:
    """Run `python -m cwvae_tf.course.notebooks`, which refuses to store a quick run."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.course.notebooks", description=__doc__)
    parser.add_argument("lessons", metavar="NOTEBOOK", type=Path, nargs="+")
    lessons = parser.parse_args().lessons
    if is_quick():
        raise InputError(f"Unset {QUICK}: stored lessons are run at full size.")
    for path in lessons:
        store(path)


if __name__ == "__main__":
    run_command(main)
