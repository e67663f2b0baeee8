"""Fixtures that several test files make."""

import csv
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TINY = {"preset": "tiny", "batch_size": 32, "dropout": 0.1}
THINGS = ["".join([a, b, "x"]) for a in "bcdfg" for b in "aeiou"]
shares_run = pytest.mark.xdist_group("trained")


def own_rows():
    """200 synthetic rows. Each verb has two intents and two reactions, one of each for either background."""
    answers = {
        "buys": [("to eat well", "full"), ("to give a gift", "kind")],
        "sells": [("to get money", "rich"), ("to make room", "none")],
    }
    return [
        {"event": f"PersonX {verb} a {thing}", "target": target, "relation": relation, "context": context}
        for verb, options in answers.items()
        for thing in THINGS
        for context, targets in zip(("It is noon.", "It is night."), options, strict=True)
        for relation, target in zip(("xIntent", "xReact"), targets, strict=True)
    ]


def write_own_data(path, columns=("event", "target", "relation", "context")):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(own_rows())
    return path


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def command_line(module, *arguments):
    return [sys.executable, "-m", module, *map(str, arguments)]


def hear_ctrl_c():
    """A `preexec_fn`. If the tests run as a shell's background job, their children start out ignoring SIGINT."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def run_command(module, *arguments, stdin=""):
    line = command_line(module, *arguments)
    return subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8", timeout=600, check=False)


def assert_refused(result, *words):
    """A short message on standard error, a non-zero exit and no traceback."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    for word in words:
        assert word in result.stderr
