"""Two presets side by side, from invented results whose right values are known."""

from pathlib import Path

from cwvae_tf.reproduce import run_missing
from cwvae_tf.studies.design import Section
from cwvae_tf.studies.sizes import sizes_text
from cwvae_tf.studies.store import Store
from tests.cwvae_tf.studies.invented import Dispatcher, result
from tests.cwvae_tf.studies.test_tables import rows

STORE = Store(Path("results"))
SMALL, LARGE = Section("event2mind", "lesson"), Section("event2mind", "paper")


def answering(cwvae, kl):
    return Dispatcher(lambda job: result(job, cwvae if job.row == "cwvae-unpretrained" else 5.0, kl=kl))


def test_each_preset_has_its_own_scores_and_verdicts_and_unfinished_rows_are_named():
    only = ["rnn-seq2seq", "cwvae-unpretrained"]
    run_missing([SMALL], STORE, answering(4.0, kl=2.0), 2, only=[*only, "vrnmt"])
    run_missing([LARGE], STORE, answering(7.0, kl=0.5), 1, only=only)
    run_missing([LARGE], STORE, answering(7.0, kl=0.5), 1, only=["vrnmt", "xIntent"])
    scores, verdicts, note = sizes_text(LARGE, STORE).split("\n\n")
    assert rows(scores)[4:] == [
        ["cwvae-unpretrained", "lesson", "2", "4.00 ± 0.00", "4.00 ± 0.00", "4.0000 ± 0.0000", "2.00"],
        ["", "paper", "1", "7.00", "7.00", "7.0000", "0.50"],
    ]
    assert {row[3]: row[4:] for row in rows(verdicts) if row[0] == "CWVAE beats its baselines"} == {
        "log_perplexity": ["holds: -1.000 (-1.000 to -1.000)", "reversed: +2.000 (+2.000 to +2.000)"],
        "bleu": ["reversed: -1.00 (-1.00 to -1.00)", "holds: +2.00 (+2.00 to +2.00)"],
    }
    assert "vrnmt" not in scores + verdicts
    assert note.endswith(": variational-seq2seq, vrnmt, cwvae.")
