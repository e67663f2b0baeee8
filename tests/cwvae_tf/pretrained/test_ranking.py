"""Learning from judged outputs, and the tree of tokens that it reads them in."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

import cwvae_tf
from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.inference.likelihood import log_weights
from cwvae_tf.pretrained.ranking import Ranking, rank, ranking_batch
from cwvae_tf.pretrained.subwords import SubwordVocabulary
from cwvae_tf.pretrained.tree import as_tree, tree_log_probs
from cwvae_tf.studies import rank as command
from cwvae_tf.studies.ship import checksum
from cwvae_tf.text import Pairs
from data_prep import InputError, Record
from data_prep.judged_if_then import Judged
from tests.cwvae_tf.pretrained.bases import gpt2, llama, write_base

pytestmark = [
    pytest.mark.skipif(not find_spec("keras_hub"), reason="needs the extra `pretrained`"),
    pytest.mark.xdist_group("pretrained"),
]

SELLS = Record("PersonX sells a bax", "", "xIntent", "It is noon.")
BUYS = Record("PersonX buys a bax", "", "xReact")


def likelihoods(run, question, targets):
    return np.array(run.log_likelihood(question.event, targets, relation=question.relation, context=question.context))


@pytest.mark.parametrize("family", [llama, gpt2])
def test_a_tree_gives_each_pair_the_likelihood_that_it_has_alone(family, tmp_path):
    folder = write_base(tmp_path / "base", family)
    vocabulary = SubwordVocabulary(folder)
    model = cwvae_tf.make_model("commonsense", vocabulary, base=folder)
    targets = ["to get money", "to get", "to make room", "to get money", "rich"]
    records = [question._replace(target=target) for target in targets for question in (SELLS, BUYS)]
    alone = log_weights(CompiledModel(model), Pairs(records, vocabulary, context=True), 1, 0)[:, 0]
    assert np.array(tree_log_probs(model, as_tree(records, vocabulary))) == pytest.approx(alone, rel=1e-4)


def test_a_tree_holds_a_prompt_once(tiny):
    vocabulary = SubwordVocabulary(tiny)
    tree = as_tree([SELLS._replace(target=target) for target in ("to get", "to get money", "rich")], vocabulary)
    parts = vocabulary.encode_event(SELLS, with_story=True), ":", *map(vocabulary.look_up, ("to get money", "rich"))
    assert tree["ids"].size == sum(map(len, parts))


def test_the_loss_sets_each_good_output_against_the_bad_ones_of_its_own_question(tuned):
    judged = [Judged(SELLS, ["to make room", "rich"], ["to get money"]), Judged(BUYS, ["poor"], ["rich", "to eat"])]
    margins = [
        np.subtract.outer(likelihoods(tuned, question, good), likelihoods(tuned, question, bad)).ravel()
        for question, good, bad in judged
    ]
    expected = 3 * np.log1p(np.exp(-np.concatenate(margins))).mean() - likelihoods(tuned, BUYS, ["glad", "sad"]).mean()
    batch = ranking_batch(judged, [BUYS._replace(target=target) for target in ("glad", "sad")], tuned.vocabulary)
    assert float(Ranking(tuned.model, weight=3)(batch)) == pytest.approx(expected, rel=1e-3)


def test_an_output_that_is_judged_bad_falls_behind_a_good_one(tuned):
    run, good, bad = cwvae_tf.load(tuned.folder.path), "to make room", "to get money"
    assert np.argmax(likelihoods(run, SELLS, [good, bad])) == 1
    rank(run, [Judged(SELLS, [good], [bad])] * 80, [BUYS._replace(target="poor")], learning_rate=0.02, verbose=0)
    assert np.argmax(likelihoods(run, SELLS, [good, bad])) == 0
    with pytest.raises(InputError, match="do not name its relations"):
        cwvae_tf.save_run("ranked", run.model, run.vocabulary)
    saved = cwvae_tf.save_run("ranked", run.model, run.vocabulary, run.config.data)
    assert np.argmax(likelihoods(cwvae_tf.load(saved.folder.path), SELLS, [good, bad])) == 0


@pytest.mark.slow
def test_the_command_ranks_a_copy_and_overwrites_nothing(tuned, monkeypatch):
    good, bad, before = "to make room", "to get money", checksum(tuned.folder)
    monkeypatch.setattr(command, "judged_outputs", lambda: [Judged(SELLS, [good], [bad])] * 80)
    monkeypatch.setattr("sys.argv", ["rank", str(tuned.folder.path), "--out", "copy", "--learning-rate", "0.02"])
    command.main()
    assert np.argmax(likelihoods(cwvae_tf.load("copy"), SELLS, [good, bad])) == 0
    assert checksum(tuned.folder) == before
    with pytest.raises(InputError, match="copy exists"):
        command.main()


def test_the_command_trains_on_the_runs_own_training_split(tuned, monkeypatch, tmp_path):
    path = tmp_path / "odd.csv"
    path.write_text("when,then\n" + "".join(f"bell {n} rings,open door {n}\n" for n in range(40)))
    run, given = cwvae_tf.load(tuned.folder.path), []
    config = replace(run.config, data=str(path), columns="event=when,target=then")
    run.config, run.description = config, replace(run.description, config=config, data={"relations": []})
    monkeypatch.setattr(command.Run, "load", lambda folder: run)
    monkeypatch.setattr(command, "rank", lambda run, judged, corpus, *settings: given.extend(corpus))
    monkeypatch.setattr(command, "small_copy", lambda *arguments: None)
    monkeypatch.setattr("sys.argv", ["rank", str(tuned.folder.path), "--out", "copy"])
    command.main()
    assert given and all(record.event.startswith("bell") and record.target.startswith("open") for record in given)
    assert len(given) < 40


def test_it_says_what_it_cannot_learn_from(tuned):
    pairs = [BUYS._replace(target="poor")]
    with pytest.raises(InputError, match="both a good and a bad output"):
        rank(tuned, [Judged(SELLS, ["rich"], [])], pairs)
    with pytest.raises(InputError, match="two lists of texts"):
        rank(tuned, [Judged(SELLS, "rich", "poor")], pairs)
    with pytest.raises(InputError, match="Only the model commonsense"):
        rank(cwvae_tf.load("descript"), [Judged(SELLS, ["rich"], ["poor"])], pairs)
