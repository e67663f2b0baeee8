"""Which runs `reproduce` asks for, and in what order."""

from pathlib import Path

import pytest

from cwvae_tf import InputError
from cwvae_tf.reproduce import run_missing
from cwvae_tf.studies import hardware
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.store import Store
from cwvae_tf.studies.text import section_text
from tests.cwvae_tf.studies.invented import Dispatcher, result

STORE = Store(Path("results"))
DESCRIPT, EVENT2MIND = Section("descript", "lesson"), Section("event2mind", "lesson")
UNSEARCHED = Section("event2mind", "tiny")


def test_lambda_is_chosen_on_dev_and_nothing_is_run_twice():
    def answer(job):
        weight = job.settings.get("reconstruction_weight")
        return result(job, score=9.0 if weight == 0.1 else 5.0, dev_bleu=6.0 if weight == 1.0 else 5.0)

    dispatch = Dispatcher(answer)
    assert run_missing([DESCRIPT], STORE, dispatch, seeds=None) == []
    first, second = dispatch.waves
    assert (len(first), len(second)) == (1 + 4 * 3 + 3, 4 * 3 - 1)  # Floors, four models, the sweep; then the rest.
    assert all("reconstruction_weight=1.0" in name for name in second)
    run_missing([DESCRIPT], STORE, again := Dispatcher(), seeds=None)
    assert again.waves == []


def test_one_failure_loses_no_other_run_and_is_tried_again():
    broken = "event2mind/tiny/vrnmt_xReact_seed0"
    dispatch = Dispatcher(lambda job: None if job.name == broken else result(job))
    assert run_missing([UNSEARCHED], STORE, dispatch, seeds=None) == [broken]
    assert len(list(STORE.path.glob("event2mind/tiny/*.json"))) == 10 * 3 - 1
    run_missing([UNSEARCHED], STORE, again := Dispatcher(), seeds=None)
    assert again.names == [broken]


def test_fine_tuning_waits_for_its_pretraining_and_is_dropped_if_that_fails():
    dispatch = Dispatcher(lambda job: None if job.settings.get("context_weight") == 0 else result(job))
    run_missing([UNSEARCHED], STORE, dispatch, None, only=["cwvae", "CWVAE-text-only", "xintent"])
    assert dispatch.waves == [
        ["stories/tiny/cwvae_seed0", "stories/tiny/cwvae-text-only_seed0"],
        ["event2mind/tiny/cwvae_xIntent_seed0"],
    ]


def short(names):
    return [name.rpartition("/")[2].removesuffix("_seed0") for name in names]


def test_a_baseline_s_floor_and_then_its_dropout_are_chosen_on_dev():
    """Test prefers other values than dev does, and so does the -ELBO, which is no bound for this model."""

    def answer(job):
        distance = abs(job.settings.get("free_bits", 1) - 20) + abs(job.settings.get("dropout", 0.3) - 0.1)
        found = result(job, score=distance, dev_loss=distance)
        found["dev"]["neg_elbo"] *= -1
        return found

    run_missing([EVENT2MIND], STORE, dispatch := Dispatcher(answer), 1, only=["variational-seq2seq"])
    assert [[name.removeprefix("variational-seq2seq_") for name in short(wave)] for wave in dispatch.waves] == [
        ["xIntent_free_bits=10.0", "xIntent_free_bits=20.0", "xIntent_free_bits=40.0"],
        ["xIntent_dropout=0.1_free_bits=20.0", "xIntent_dropout=0.5_free_bits=20.0"],
        ["xReact_dropout=0.1_free_bits=20.0", "oReact_dropout=0.1_free_bits=20.0"],
    ]
    assert "by free_bits: 10.20 at 10, 0.20 at **20**, 20.20 at 40." in section_text(EVENT2MIND, STORE)


def test_the_unpretrained_search_serves_the_pretrained_row_but_not_its_pretraining():
    dispatch = Dispatcher(lambda job: result(job, dev_loss=-job.settings.get("dropout", 0.3)))
    run_missing([EVENT2MIND], STORE, dispatch, 1, only=["cwvae", "xIntent"])
    assert list(map(short, dispatch.waves[1:])) == [["cwvae"], ["cwvae_xIntent_dropout=0.5"]]


def test_a_setting_that_the_user_gives_is_not_searched():
    section = Section("event2mind", "lesson", {"dropout": 0.2})
    run_missing([section], STORE, dispatch := Dispatcher(), 1, only=["vrnmt", "oReact"])
    assert short(dispatch.names) == ["vrnmt_oReact_dropout=0.2"]


def test_a_collapse_at_the_paper_preset_adds_a_row_with_free_bits():
    dispatch = Dispatcher(lambda job: result(job, kl=0.01 if job.row == "cvae" else 2.0))
    run_missing([Section("descript", "paper")], STORE, dispatch, 1, only=["cvae", "cvae+att"])
    assert dispatch.waves[1:] == [["descript/paper/cvae+free-bits_seed0"]]


def test_changed_settings_never_stand_in_for_the_usual_ones():
    run_missing([Section("descript", "lesson", {"epochs": 1})], STORE, short := Dispatcher(), 1, only=["cvae"])
    run_missing([DESCRIPT], STORE, usual := Dispatcher(), 1, only=["cvae"])
    assert short.names + usual.names == ["descript/lesson/cvae_epochs=1_seed0", "descript/lesson/cvae_seed0"]


def test_a_misspelt_row_lists_the_valid_ones():
    with pytest.raises(InputError, match=r"cvae\+att"):
        run_missing([DESCRIPT], STORE, Dispatcher(), 1, only=["cave"])


@pytest.mark.parametrize(("content", "words"), [("{", "Delete it"), ('{"format_version": 99}', "newer")])
def test_a_damaged_or_newer_result(content, words):
    STORE.write(job := DESCRIPT.floors(), {})
    STORE.file(job).write_text(content)
    with pytest.raises(InputError, match=words):
        STORE.read(job)


def test_jobs_take_the_allowed_gpus_in_turn(tmp_path, monkeypatch):
    (program := tmp_path / "nvidia-smi").write_text("#!/bin/sh\nprintf '0, Small\\n1, Large\\n2, Large\\n'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,0")
    assert hardware.gpus() == {"2": "Large", "0": "Small"}
    assert [share["CUDA_VISIBLE_DEVICES"] for share in hardware.shares(3)] == ["2", "0", "2"]
    program.unlink()
    assert "CUDA_VISIBLE_DEVICES" not in hardware.shares(1)[0]
