"""A batched PyTorch beam search for the CWVAE, given the very weights of a Keras run so that both do the same work."""

import numpy as np
import torch
from torch import Tensor

from benchmarks.torch_models import CWVAE, Encoded, as_sequence, encode
from cwvae_tf.text.vocabulary import END, PAD, START, UNKNOWN


def load_weights(model: CWVAE, weights: dict[str, np.ndarray]) -> None:
    """`weights` are named as `keras_side.named_weights` names them."""

    def gates(*names: str) -> np.ndarray:  # Keras orders a GRU's gates keep, reset, new. PyTorch has reset first.
        keep, reset, new = np.split(np.concatenate([weights[name] for name in names]), 3, axis=-1)
        return np.concatenate([reset, keep, new], axis=-1).T

    state = {name: np.zeros(value.shape, "float32") for name, value in model.state_dict().items()}
    state |= {
        name: value.T if name != "embedding.weight" else value for name, value in weights.items() if name in state
    }
    for ours, suffix in (("forward", "l0"), ("backward", "l0_reverse")):
        for part, name in (("weight_ih", "to_gates.weight"), ("bias_ih", "to_gates.bias"), ("weight_hh", "cell")):
            state[f"encoder.{part}_{suffix}"] = gates(f"{ours}.{name}")
    state["decoder.cell.weight_ih"] = gates("from_word.weight", "from_latent.weight", "from_context.weight")
    state["decoder.cell.bias_ih"], state["decoder.cell.weight_hh"] = gates("from_word.bias"), gates("cell")
    model.load_state_dict({name: torch.tensor(value) for name, value in state.items()})


@torch.inference_mode()
def beam_search(model: CWVAE, event: Tensor, width: int, max_words: int) -> list[list[list[int]]]:
    """The library's rule: every hypothesis offers itself as finished, and search ends when none can still win."""
    x = encode(model.encoder, model.embedding(event), event)
    aware = model.aware_prior(x, x).mean
    z = torch.cat([aware, model.z_prior(as_sequence(aware), x).mean], -1)
    count, events = len(event), torch.arange(len(event))[:, None]
    hidden, keys = torch.tanh(model.decoder.bridge(x.summary)), model.decoder.keys(x.states)
    scores, words = torch.zeros(count, 1), torch.full((count, 1, max_words + 1), PAD)
    best_scores, best_words = torch.full((count, width), -torch.inf), words.expand(-1, width, -1)
    previous = torch.full((count,), START)
    for step in range(max_words + 1):
        if step == 1:  # From one hypothesis for each event to a full beam.
            keys, z, *parts = (tensor.repeat_interleave(width, 0) for tensor in (keys, z, *x))
            x = Encoded(*parts)
        word, context = model.embedding(previous), model.decoder.attend(hidden, keys, x)
        hidden = model.decoder.cell(torch.cat([word, z, context], -1), hidden)
        totals = (
            model.logits(word, hidden, context).log_softmax(-1).view(count, scores.shape[1], -1) + scores[..., None]
        )
        if step:
            best_scores, kept = torch.cat([best_scores, totals[..., END]], 1).topk(width)
            best_words = torch.cat([best_words, words], 1)[events, kept]
        totals[..., [PAD, UNKNOWN, START, END]] = -torch.inf
        scores, places = totals.flatten(1).topk(width)
        if (scores[:, 0] <= best_scores[:, -1]).all():
            break
        parents, previous = places // totals.shape[-1], places % totals.shape[-1]
        words, hidden = words[events, parents], hidden.view(count, totals.shape[1], -1)[events, parents].flatten(0, 1)
        words[..., step], previous = previous, previous.flatten()
    return [[[word for word in output if word != PAD] for output in beam] for beam in best_words.tolist()]
