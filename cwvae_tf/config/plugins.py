"""`--plugin`: import a user's code, so that what it registers is known. Nothing else ever imports such code."""

import argparse
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path

from data_prep.errors import InputError

LOADED: list[str] = []  # As they were typed, for the commands that we suggest.


def add_plugin_flag(parser: argparse.ArgumentParser) -> None:
    """Give a command `--plugin`, which may be repeated."""
    explanation = "a Python file or module that registers your own models, decodings, metrics or tokenisers"
    parser.add_argument("--plugin", metavar="FILE|MODULE", action="append", default=[], help=explanation)


def import_file(path: Path) -> None:
    """Import a file once, under its own name where that is free. It can import the files beside it."""
    if any(getattr(module, "__dict__", {}).get("__file__") == str(path) for module in list(sys.modules.values())):
        return
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    name = path.stem.replace(".", "_")
    while name in sys.modules or ((found := importlib.util.find_spec(name)) and found.origin != str(path)):
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise


def load_plugins(plugins: Iterable[str | Path]) -> list[str]:
    """Import each file or module. Returns them as another process must name them: files by absolute paths."""
    loaded = []
    for plugin in map(str, plugins):
        is_module = not plugin.endswith(".py") and all(part.isidentifier() for part in plugin.split("."))
        path = Path(plugin).expanduser().resolve()
        if plugin.endswith(".ipynb"):
            raise InputError(f"--plugin takes a .py file. Copy the cells that register things from {plugin} into one.")
        if not is_module and not (path.suffix == ".py" and path.is_file()):
            raise InputError(f"--plugin {plugin}: there is no such .py file.")
        try:
            with redirect_stdout(sys.stderr):  # Standard output may be carrying JSON.
                importlib.import_module(plugin) if is_module else import_file(path)
        except Exception as error:
            raise InputError(f"--plugin {plugin} failed{place_of(error)}: {type(error).__name__}: {error}") from error
        LOADED.append(plugin)
        loaded.append(plugin if is_module else str(path))
    return loaded


def place_of(error: BaseException) -> str:
    """The last line of the user's own code that an error passed through, as ` at FILE, line N`, or nothing."""
    libraries = (str(Path(__file__).parents[1]), sys.prefix, sys.base_prefix, "<frozen")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(libraries)]
    return f" at {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
