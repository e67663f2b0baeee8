"""The documented surface: docs/api.md lists all of it, and lessons, examples and the guide import nothing else."""

import ast
import importlib
import json
import re

import pytest

from tests.helpers import ROOT, python_blocks

PAGE = (ROOT / "docs/api.md").read_text(encoding="utf-8")
SURFACE = dict(re.findall(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))
READERS = [*sorted(ROOT.glob("notebooks/*.ipynb")), *sorted(ROOT.glob("examples/*.py")), ROOT / "docs/extending.md"]


def exported(module):
    """Read from the source, as the JAX environment cannot import `course`."""
    tree = ast.parse((ROOT / module.replace(".", "/") / "__init__.py").read_text(encoding="utf-8"))
    [names] = (node.value for node in tree.body if isinstance(node, ast.Assign) and node.targets[0].id == "__all__")
    return ast.literal_eval(names)


def code_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        return "\n".join("".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "code")
    return "\n".join(python_blocks(text)) if path.suffix == ".md" else text


@pytest.mark.parametrize("module", SURFACE)
def test_the_page_lists_exactly_what_a_module_exports(module):
    first_cells = re.findall(r"^\| (.*?) \|", SURFACE[module], re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)", " ".join(first_cells))) == sorted(exported(module))
    if module != "cwvae_tf.course" or importlib.util.find_spec("nbclient"):
        exec(f"from {module} import *", {})


@pytest.mark.parametrize("path", READERS, ids=lambda path: path.name)
def test_only_the_surface_is_used(path):
    tree, modules = ast.parse(code_of(path)), {"cwvae_tf": "cwvae_tf", "data_prep": "data_prep"}
    used = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] in ("cwvae_tf", "data_prep"):
            used |= {f"{node.module}.{name.name}" for name in node.names}
            modules |= {name.name: f"{node.module}.{name.name}" for name in node.names}
        elif isinstance(node, ast.Import):
            used |= {name.name for name in node.names if name.name.startswith(("cwvae_tf", "data_prep"))}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.attr.endswith("__"), node.attr
            if isinstance(node.value, ast.Name) and modules.get(node.value.id) in SURFACE:
                used.add(f"{modules[node.value.id]}.{node.attr}")
    public = {*SURFACE, *(f"{module}.{name}" for module in SURFACE for name in exported(module))}
    assert used
    assert sorted(used - public) == []
