"""Give the lessons the repository's address: their set-up cells then install from it, and on GitHub they get badges."""

import argparse
import re
from pathlib import Path

import nbformat

from data_prep.errors import InputError, notify, run_command

ADDRESS = re.compile(r"(https|ssh|file)://[\w@:%+~./-]+")  # Nothing that could end the Python string that holds it
GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(\.git)?/?")
SETTING = re.compile(r'^REPOSITORY = ".*"$', re.MULTILINE)
BADGE = re.compile(r"\s*\[!\[Open in Colab\]\(.*?\)\]\(.*?\)")


def badge(address: str, branch: str, name: str) -> str:
    """Colab opens notebooks from GitHub only."""
    if not (found := GITHUB.fullmatch(address)):
        return ""
    link = f"https://colab.research.google.com/github/{found[1]}/blob/{branch}/notebooks/{name}"
    return f"[![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)]({link})"


def set_address(root: Path, address: str, branch: str) -> None:
    """Rewrite each lesson's set-up cell and badge, and the README's badges. An earlier address is replaced."""
    if not ADDRESS.fullmatch(address) or not re.fullmatch(r"[\w./-]+", branch):
        raise InputError(f"Give an address such as https://github.com/OWNER/NAME and a branch, not {address!r}.")
    lessons, readme = sorted(root.glob("notebooks/[0-9][0-9]_*.ipynb")), root / "README.md"
    if not lessons:
        raise InputError("There are no lessons in notebooks/. Run this from the top of the repository.")
    page = BADGE.sub("", readme.read_text(encoding="utf-8"))
    for path in lessons:
        notebook, mark = nbformat.read(path, as_version=4), badge(address, branch, path.name)
        heading, set_up = notebook.cells[:2]
        heading.source = BADGE.sub("", heading.source) + f"\n\n{mark}" * bool(mark)
        set_up.source = SETTING.sub(f'REPOSITORY = "{address.rstrip("/")}@{branch}"', set_up.source)
        nbformat.write(notebook, path)
        page = page.replace(f"(notebooks/{path.name}) |", f"(notebooks/{path.name}){f' {mark}' * bool(mark)} |")
    readme.write_text(page, encoding="utf-8")
    notify(f"Set in {len(lessons)} lessons, {'with badges' if mark else 'without badges: those need GitHub'}.")


def main() -> None:
    """Run `python -m cwvae_tf.course.address` on the repository in the current folder."""
    parser = argparse.ArgumentParser(prog="python -m cwvae_tf.course.address", description=__doc__)
    parser.add_argument("address", metavar="URL", help="where git can clone the repository")
    parser.add_argument("--branch", default="main", help="a branch or a tag (default: main)")
    arguments = parser.parse_args()
    set_address(Path(), arguments.address, arguments.branch)


if __name__ == "__main__":
    run_command(main)
