"""The floors on the real corpora, against values that were measured independently of this code."""

import pytest

import data_prep
from cwvae_tf.scoring.floors import floors_report
from cwvae_tf.scoring.protocols import make_tasks
from cwvae_tf.scoring.report import format_report
from tests.helpers import write_own_data


def test_floors_of_a_small_table(tmp_path):
    report = floors_report(data_prep.load(write_own_data(tmp_path / "own.csv")))
    assert report["floors"]["commonest-repeated"]["scores"]["duplicates"] == 0.9
    assert "neighbour-vote" in format_report(report)


@pytest.mark.slow
def test_event2mind(real_data):
    report = floors_report(data_prep.load("event2mind"))

    def row(floor, score="bleu"):
        return [report["floors"][floor]["relations"][name][score] for name in ("xIntent", "xReact", "oReact")]

    assert report["items"] == 3 * 2_259
    assert row("commonest") == pytest.approx([17.42, 3.22, 3.51], abs=0.005)
    assert row("commonest", "bleu_without_to") == pytest.approx([4.98, 3.22, 3.51], abs=0.005)
    assert row("commonest-repeated") == pytest.approx([8.61, 10.09, 21.78], abs=0.005)
    assert row("neighbour-vote") == pytest.approx([15.26, 4.24, 3.99], abs=0.05)
    assert row("best-of-500") == pytest.approx([23.73, 7.47, 5.78], abs=0.5)
    assert row("bigram", "perplexity") == pytest.approx([21.7, 21.8, 8.2], abs=0.1)


def test_descript(real_data):
    bleu = {
        name: floor["scores"].get("greedy_bleu")
        for name, floor in floors_report(data_prep.load("descript"))["floors"].items()
    }
    assert [bleu["commonest"], bleu["copy"]] == pytest.approx([0.71, 3.26], abs=0.005)
    assert [bleu["neighbour-vote"], bleu["neighbour-consensus"]] == pytest.approx([5.71, 6.56], abs=0.28)


@pytest.mark.parametrize(("name", "events", "each"), [("descript", 180, 2.53), ("wikihow", 347, 2.69)])
def test_events_with_several_references(real_data, name, events, each):
    items = make_tasks(data_prep.load(name), "test")[-1].items
    assert (len(items), round(sum(len(item.distinct_references) for item in items) / events, 2)) == (events, each)
