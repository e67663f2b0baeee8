import os

# Tests run two at a time, and their models are too small to gain from threads.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

import sys
import tempfile
from pathlib import Path

import pytest

import cwvae_tf  # Before Keras loads: it sets the backend.
from cwvae_tf.config import plugins, registry
from data_prep import sources
from tests.helpers import TINY, write_own_data

cwvae_tf.keep_freed_memory()
REAL_DATA = os.environ.get("CWVAE_DATA")


def pytest_configure(config):
    """JAX spends most of its time compiling, so all the processes of one test run share what they have compiled."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        cache = tempfile.TemporaryDirectory()
        config.add_cleanup(cache.cleanup)
        os.environ |= {"JAX_COMPILATION_CACHE_DIR": cache.name, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own directory and cache, and no official address to download from."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CWVAE_DATA", raising=False)
    monkeypatch.setenv("CWVAE_CACHE", str(tmp_path / "cache"))
    for name in sources.SOURCES:
        monkeypatch.setitem(sources.SOURCES, name, sources.Source(by_hand="its files"))


@pytest.fixture(autouse=True)
def nothing_stays_registered(monkeypatch):
    """Whatever a test registers, and any plugin that it imports, is forgotten after it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    plugins.LOADED.clear()
    for each in (value for value in vars(registry).values() if isinstance(value, registry.Registry)):
        for name in each.added():
            del each[name]
            if not (module := each.modules.pop(name)).startswith("tests."):
                sys.modules.pop(module, None)


@pytest.fixture
def real_data(monkeypatch):
    if not REAL_DATA:
        pytest.skip("needs the real corpora in CWVAE_DATA")
    monkeypatch.setenv("CWVAE_DATA", REAL_DATA)
    return Path(REAL_DATA)


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "data").mkdir()
    monkeypatch.setenv("CWVAE_DATA", str(folder))
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A CWVAE trained on a small CSV with two relations and contexts. Mark its users `shares_run`."""
    folder = tmp_path_factory.mktemp("trained")
    data = write_own_data(folder / "own.csv")
    return cwvae_tf.train_model(folder / "run", data=data, **TINY | {"epochs": 25, "patience": 25, "hidden_size": 32})
