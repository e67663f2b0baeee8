import pytest

from cwvae_tf import make_config


@pytest.mark.parametrize(
    ("data", "preset", "pairs"), [("stories", "paper", 192_316), ("stories", "lesson", 0), ("atomic", "paper", 0)]
)
def test_only_the_paper_s_pretraining_is_capped_at_du_s_count(data, preset, pairs):
    assert make_config({"data": data, "preset": preset}).max_pairs == pairs


@pytest.mark.parametrize(("model", "expected"), [("rnn-seq2seq", True), ("cwvae", True), ("cvae+att+rec", False)])
def test_at_the_paper_preset_only_du_s_models_start_from_word_frequencies(model, expected):
    assert make_config({"model": model, "preset": "paper"}).frequency_bias is expected
