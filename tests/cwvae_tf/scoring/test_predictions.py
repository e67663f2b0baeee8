import json
import subprocess
import sys

import pytest

from cwvae_tf.scoring.predictions import predictions_report
from data_prep import Corpus, InputError, Record
from tests.helpers import assert_refused, run_command

TEST = [Record("A runs", "to win", "xIntent"), Record("B eats", "feel full", "xIntent")]
TEST += [Record("A runs", "none", "xReact"), Record("B eats", "very glad", "xReact")]
RIGHT = [{"event": record.event.upper(), "relation": record.relation, "outputs": [record.target]} for record in TEST]


def report(tmp_path, lines, name="mine", relation="all"):
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return predictions_report(
        "p.jsonl", Corpus(name, {"train": [], "dev": [], "test": TEST}, "partial").select(relation)
    )


def test_scores_carry_their_protocol_items_state_and_control(tmp_path):
    found = report(tmp_path, RIGHT)
    assert (found["protocol"], found["items"], found["data_state"]) == ("if-then", 4, "partial")
    assert found["scores"]["bleu"] == pytest.approx((100 + (31.6228 + 100) / 2) / 2, abs=1e-3)
    assert found["event_blind"]["bleu"] == 0


def test_atomic_skips_items_that_are_mostly_none(tmp_path):
    found = report(tmp_path, RIGHT[:2] + RIGHT[3:], name="atomic")
    assert (found["items"], found["scores"]["bleu"]) == (3, pytest.approx(100))


def test_with_one_relation_lines_need_not_name_it(tmp_path):
    lines = [{"event": line["event"], "outputs": line["outputs"]} for line in RIGHT[:2]]
    assert report(tmp_path, lines + RIGHT[2:], relation="xIntent")["scores"]["bleu"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (RIGHT[1:], "no line for 1 of the 4 test items, such as 'A runs' .xIntent"),
        ([{"event": "a", "outputs": ["b"]}], "line 1: no relation"),
        ([RIGHT[0] | {"outputs": "to win"}], "line 1: outputs must be a list"),
        ([*RIGHT, RIGHT[0] | {"outputs": ["else"]}], "line 5: this event came earlier"),
    ],
)
def test_bad_predictions(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        report(tmp_path, lines)


def test_an_outside_system_is_scored_without_keras(tmp_path):
    events = run_command("cwvae_tf.evaluate", "--list-events", "--data", "toy").stdout.splitlines()
    (tmp_path / "p.jsonl").write_text("\n".join(json.dumps(json.loads(e) | {"outputs": ["screams"]}) for e in events))
    line = [sys.executable, "-X", "importtime", "-m", "cwvae_tf.evaluate", "--predictions", "p.jsonl", "--data", "toy"]
    result = subprocess.run([*line, "--json"], capture_output=True, text=True, check=True)
    assert json.loads(result.stdout)["scores"]["valid"] == 1 / 8  # It can follow one of the eight scenes.
    assert "keras" not in result.stderr
    assert_refused(run_command("cwvae_tf.evaluate", "--predictions", "absent.jsonl", "--data", "toy"), "absent.jsonl")
