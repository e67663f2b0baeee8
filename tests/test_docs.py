"""The manual agrees with the stored results, and the stored results with today's code."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest
from matplotlib.image import imread
from PIL import Image

from cwvae_tf.config.presets import make_config
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.pages import linked_pictures, points_checksum, redraw, refreshed
from cwvae_tf.studies.picture import tradeoff_picture
from cwvae_tf.studies.store import Store

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "cwvae_tf/shipped/README.md"]
CHOSEN_BY_THE_TABLE = ("relation", "seed", "init", "embeddings", "reconstruction_weight", "context_weight")
CUT_SHORT = {  # As docs/reproduce.md says
    ROOT / f"results/stories/paper/{row}_seed0.json": {"epochs": 3} for row in ("cwvae", "cwvae-text-only")
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_figures_are_those_of_the_stored_results_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert text == refreshed(text, Store()), "Run `make docs`."
    for path, figure in linked_pictures(page, Store()).items():
        with Image.open(path) as picture:
            assert picture.info["Points"] == points_checksum(figure), "Run `make docs`."
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", ["results.md", "verdicts.md"])
def test_every_cell_of_the_stored_tables_has_a_run(page):
    assert "not run" not in (ROOT / "docs" / page).read_text(encoding="utf-8")


def test_a_stale_figure_is_rewritten():
    page = refreshed("Before\n<!-- headline descript lesson -->\n99.99\n<!-- end -->\nAfter", Store())
    assert re.fullmatch(r"Before\n<!--.*`greedy_bleu`.*-->\nAfter", page, re.DOTALL)
    assert "99.99" not in page


def test_a_linked_picture_is_drawn_from_the_results_of_its_table(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "![](event2mind-lesson-tradeoff.png) ![](descript-unseen-tiny-tradeoff.png)"
    )
    redraw(page, Store())
    pictures = {file.stem: imread(file) for file in tmp_path.glob("*.png")}
    has_curves = {name: bool((pixels[..., 0] != pixels[..., 2]).any()) for name, pixels in pictures.items()}  # Colour
    assert has_curves == {"event2mind-lesson-tradeoff": True, "descript-unseen-tiny-tradeoff": False}


def test_a_picture_of_other_results_has_another_checksum():
    one_seed, three = (tradeoff_picture([Section("event2mind", "lesson")], Store(), seeds) for seeds in (1, 3))
    assert points_checksum(one_seed) != points_checksum(three)


def test_stored_results_were_run_with_the_presets_as_they_are():
    """After a change to a preset, its results must be run again."""
    files = sorted(ROOT.glob("results/*/*/*.json"))
    assert files
    for file in files:
        config = json.loads(file.read_text(encoding="utf-8"))["config"]
        given = ["data", "model", "preset", "count_events_once", *CHOSEN_BY_THE_TABLE]
        given += ["embedding_size"] * bool(config["embeddings"]) + ["free_bits"] * ("+free-bits" in file.name)
        given += [name for name in ("free_bits", "dropout") if f"_{name}={config[name]}_" in file.name]  # Searched
        given += ["z_sees_target"] * ("z-sees-target" in file.name)
        settings = {name: config[name] for name in given} | CUT_SHORT.get(file, {})
        assert config.items() <= asdict(make_config(settings)).items(), file


def test_every_stored_mutual_information_lies_between_0_and_its_kl():
    pairs = []

    def note(scores):
        names = (name for name in scores if name.startswith("mutual_information_"))
        pairs.extend((scores[name], scores[name.replace("mutual_information", "kl")]) for name in names)
        return scores

    for file in ROOT.glob("results/**/*.json"):
        json.loads(file.read_text(encoding="utf-8"), object_hook=note)
    assert pairs
    assert [(information, kl) for information, kl in pairs if not 0 <= information <= kl + 1e-6] == []
