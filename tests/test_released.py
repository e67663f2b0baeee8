"""What was written against the release, or stored with it, still works.

released_names.json lists every public name of that commit with its arguments: `=` marks one with a default, and `:`
one that is a keyword only. It and the files in stored_runs/ were made by the released code, and are never made again.
"""

import importlib
import inspect
import json
import shutil
import subprocess
import sys
import tarfile
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path

import keras
import numpy as np
import pytest
from keras import ops

import cwvae_tf
from tests.helpers import ROOT, run_command

NAMES = json.loads((ROOT / "tests/released_names.json").read_text(encoding="utf-8"))
STORED_RUNS = ROOT / "tests/stored_runs/1"
FAMILIES = [
    "seq2seq",
    "seq2seq+att+rec",
    "cvae+rec",
    "cvae+att",
    "rnn-seq2seq",
    "variational-seq2seq",
    "vrnmt",
    "cwvae",
]
ON_TENSORFLOW = keras.backend.backend() == "tensorflow"


def is_installed(module):
    needs = "jax" if "jax" in module else "tensorflow" if "tensorflow" in module else "nbclient" * ("course" in module)
    return not needs or find_spec(needs)


def assert_takes(function, released, where):
    """The released arguments come first and in their order, none has lost its default, and each new one has one."""
    parameters = list(inspect.signature(function).parameters.values())
    parameters = [p for p in parameters if p.name != "self" or released.startswith("self")]
    old = [word for word in released.split() if not word.startswith("*")]
    now = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    positional = [word.strip("=") for word in old if not word.startswith(":")]
    renamed = getattr(function, "renamed", {})
    assert [renamed.get(name, name) for name in positional] == [p.name for p in now[: len(positional)]], where
    required = {renamed.get(word.strip(":"), word.strip(":")) for word in old if not word.endswith("=")}
    assert {p.name for p in now if p.default is p.empty} <= required, where
    assert {word.strip(":=") for word in old if word.startswith(":")} <= {p.name for p in now}, where
    assert ("**" in released) <= any(p.kind is p.VAR_KEYWORD for p in parameters), where


@pytest.mark.both_backends
def test_every_public_name_is_at_its_old_path_with_its_old_arguments():
    checked = 0
    for path in filter(is_installed, NAMES):
        module = importlib.import_module(path)
        for name, arguments in NAMES[path].items():
            thing, checked = attrgetter(name)(module), checked + 1
            if arguments is not None:
                is_made_by_init = inspect.isclass(thing) and not issubclass(thing, tuple)
                assert_takes(thing.__init__ if is_made_by_init else thing, arguments, f"{path}.{name}")
    assert checked > 700


def test_numbered_ngrams_are_sets_of_an_ngram_and_its_occurrence():
    found = importlib.import_module("cwvae_tf.scoring.bleu").numbered_ngrams(("a", "b", "a"), 2)
    assert found == ({(("a",), 0), (("a",), 1), (("b",), 0)}, {(("a", "b"), 0), (("b", "a"), 0)})


def test_old_paths_work_in_a_new_process_in_every_form_of_import():
    program = """
import cwvae_tf.decoding.drafts
from cwvae_tf.decoding import drafts
from cwvae_tf.experiments.store import *
from cwvae_tf import evaluation, presets
from cwvae_tf.layers import gaussian
assert cwvae_tf.decoding.drafts is drafts and Store and gaussian.gaussian and cwvae_tf.run.Run
evaluation.DIVERSITY_ITEMS = 7
assert cwvae_tf.runs.evaluation.DIVERSITY_ITEMS == 7
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    Path("page.md").write_text("<!-- headline descript lesson -->\n<!-- end -->")
    assert run_command("cwvae_tf.experiments.pages", "page.md").returncode == 0
    assert "greedy_bleu" in Path("page.md").read_text(encoding="utf-8")


def test_old_keywords():
    from cwvae_tf.decoding.beam import beam_search
    from cwvae_tf.decoding.drafts import Drafts
    from cwvae_tf.decoding.request import Request

    from cwvae_tf.layers.cells import GRUCell

    drafts = Drafts(lambda condition, state, word: (np.log([[0.1] * 4 + [0.6]]), state), {}, {"hidden": np.zeros(1)}, 1)
    assert beam_search(drafts=drafts, width=1)[0][0].ids == (4,)
    assert Request("consensus").heat == 0.8
    cell = GRUCell(1)
    after = cell.step(state=cell.start(ops.zeros((1, 1))), drive=ops.ones((1, cell.drive_size)))
    assert float(after["hidden"][0, 0]) == pytest.approx(np.tanh(1) / (1 + np.e), 1e-5)


def test_subclasses_that_override_old_names_are_still_obeyed(monkeypatch):
    from cwvae_tf.layers.gaussian import GaussianHead, gaussian
    from cwvae_tf.presets import make_config
    from cwvae_tf.shapes import DataShape

    from cwvae_tf.layers.basics import Layer
    from cwvae_tf.layers.encoder import Encoder
    from cwvae_tf.models import CVAE, FAMILIES, build_model
    from cwvae_tf.models.base import Forced

    class Standard(GaussianHead):
        def distribution(self, features):
            mean = super().distribution(features).mean()
            return gaussian(0 * mean, 1 + 0 * mean)

    class Silent(CVAE):
        def __init__(self, config, shape):
            super().__init__(config, shape)
            self.prior, self.posterior = Standard(48, 4, "softplus"), Standard(96, 4, "softplus")

        def force(self, encoded, words, target, noise):
            forced = super().force(encoded, words, target, noise)
            return Forced(0 * forced.features, forced.latents)

    class Summing(Layer):
        def __init__(self, size):
            super().__init__()
            self.size = self.drive_size = size

        def start(self, hidden):
            return {"hidden": hidden}

        def step(self, state, drive):
            return {"hidden": state["hidden"] + drive}

    monkeypatch.setitem(FAMILIES, "cvae", Silent)
    model = build_model(make_config({"model": "cvae+att", "preset": "tiny", "tie_embeddings": False}), DataShape(9, 7))
    terms = model(dict.fromkeys(["event", "target"], np.array([[4, 3]], "int32")))
    assert (float(terms["nll"][0]), float(terms["kl_z"][0])) == pytest.approx((2 * np.log(7), 0))

    encoder = Encoder(Summing, 1, 1, 1, 0.0)
    encoder.forwards[0].drive.set_weights([np.ones((1, 1)), np.zeros(1)])
    assert float(encoder(np.ones((1, 3, 1), "float32"), np.ones((1, 3), bool)).summary[0, 0]) == 3


@pytest.mark.parametrize("holder", ["class", "class that inherits it", "instance"])
def test_a_method_that_is_replaced_under_its_old_name_is_obeyed(holder, monkeypatch):
    from cwvae_tf.presets import make_config
    from cwvae_tf.shapes import DataShape

    from cwvae_tf.models import build_model

    name = "seq2seq" if holder == "class that inherits it" else "cvae"
    model = build_model(make_config({"model": name, "preset": "tiny", "tie_embeddings": False}), DataShape(9, 7))
    batch = dict.fromkeys(["event", "target"], np.array([[4, 3]], "int32"))
    with monkeypatch.context() as patch:
        target = model if holder == "instance" else type(model)
        usual = target.force
        patch.setattr(target, "force", lambda *a: (forced := usual(*a))._replace(features=0 * forced.features))
        assert float(model(batch)["nll"][0]) == pytest.approx(2 * np.log(7))
    assert float(model(batch)["nll"][0]) != pytest.approx(2 * np.log(7))


def test_a_decoder_still_obeys_the_old_key_of_its_condition():
    from cwvae_tf.layers import Decoder, Encoded, GRUCell

    decoder, ones = Decoder(GRUCell(1), 1, 1, "summary"), ops.ones((1, 1))
    condition, state = decoder.start(Encoded(ones[:, None], ones > 0, ones))
    condition["drive"] = condition["drive"] + ops.convert_to_tensor([[-50.0, 0.0, 50.0]])  # Keep nothing, write 1.
    assert float(decoder.step(condition, state, ones)["hidden"][0, 0]) == pytest.approx(1)


def unpacked(name):
    if (STORED_RUNS / name).is_dir():
        return Path(shutil.copytree(STORED_RUNS / name, "run"))
    with tarfile.open(STORED_RUNS / "every-family.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none.
        archive.extractall(".", [member for member in archive if Path(member.name).parts[0] == name])
    return Path(name)


@pytest.mark.parametrize(
    "name", [*FAMILIES, *(pytest.param(n, marks=pytest.mark.both_backends) for n in ("jax-cvae", "tensorflow-cwvae"))]
)
def test_a_stored_run_gives_the_same_outputs_and_likelihood_and_resumes(name):
    """Each was stopped midway. The archive's were trained on TensorFlow, where they must end as they would have."""
    folder = unpacked(name)
    run, expected = cwvae_tf.load(folder), json.loads((folder / "expected.json").read_text())
    event, [first, *_] = expected["event"], expected["outputs"]
    assert run.generate(event, 3) == expected["outputs"]
    for decoding, outputs in expected.get("by_decoding", {}).items():
        assert run.generate(event, 3, decoding=decoding) == outputs, decoding
    is_same_noise = ON_TENSORFLOW or name != "vrnmt"  # JAX pads further, and VRNMT draws for every position.
    assert run.log_likelihood(event, first) == pytest.approx(expected["log_likelihood"], 1e-4 if is_same_noise else 0.1)
    plain = keras.saving.load_model(folder / "model.keras", compile=False)
    assert all(map(np.array_equal, plain.get_weights(), run.model.get_weights()))

    resumed = cwvae_tf.train_model(folder, resume=True, score=False)
    history = resumed.folder.history()
    assert len(history) == run.config.epochs
    assert history[-1]["nll"] == pytest.approx(expected["last_nll"], rel=0.05)
    for found, released in zip(history, expected.get("history", []) * ON_TENSORFLOW, strict=False):
        assert {name: found[name] for name in released} == pytest.approx(released, rel=2e-3, abs=2e-3)
