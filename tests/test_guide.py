"""docs/extending.md, followed from top to bottom in an empty folder outside the checkout."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_the_guide_leads_from_an_empty_file_to_a_compared_model():
    said = []
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        if code.startswith("# my_model.py"):
            Path("my_model.py").write_text(code)
            python("my_model.py")
        elif language == "sh":
            said += [python(*shlex.split(line)[1:]) for line in code.splitlines()]
        else:
            said.append(python("-c", code))
    checked, _, trained, compared, in_python, by_hand = said

    table = PAGE.partition("## What `check_model` checks")[2].partition("\n## ")[0]
    assert re.findall(r"^ok +(.*)", checked, re.MULTILINE) == re.findall(r"^\| (.*?) \|", table, re.MULTILINE)[1:]
    assert "my-cvae (lesson preset" in trained
    assert re.search(r"^mine +log_perplexity +[+-]\d", compared, re.MULTILINE)
    assert "prior (DeepPrior)" in in_python
    assert "?" not in in_python.partition("Total params")[0]
    assert "val_kl_z" in Path("log.csv").read_text()
    assert "['find a seat']" in by_hand
    assert not [text for text in said if "Warning" in text or "WARNING" in text]
