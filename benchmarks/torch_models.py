"""`cvae+att+rec` and `cwvae` in plain eager PyTorch: the rival that training speed is measured against.

Stock recurrent layers on packed sequences, a Python loop for attention decoders, and the stock cross-entropy.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from cwvae_tf.config import Config
from cwvae_tf.config.shapes import DataShape
from cwvae_tf.text.vocabulary import PAD, START, UNKNOWN


class Encoded(NamedTuple):
    states: Tensor
    mask: Tensor
    summary: Tensor


def encode(rnn: nn.RNNBase, vectors: Tensor, ids: Tensor) -> Encoded:
    mask = ids != PAD
    states, last = rnn(pack_padded_sequence(vectors, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False))
    hidden = last[0] if isinstance(last, tuple) else last
    states = pad_packed_sequence(states, batch_first=True, total_length=ids.shape[1])[0]
    return Encoded(states, mask, torch.cat([hidden[-2], hidden[-1]], -1))


def shifted(ids: Tensor) -> Tensor:
    return functional.pad(ids[:, :-1], (1, 0), value=START)


def summed_nll(logits: Tensor, ids: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1), ids.flatten(), ignore_index=PAD, reduction="sum")


class Decoder(nn.Module):
    """An LSTM or GRU cell with additive attention."""

    def __init__(self, cell: type[nn.LSTMCell] | type[nn.GRUCell], inputs: int, source: int, size: int) -> None:
        super().__init__()
        self.cell, self.bridge = cell(inputs + source, size), nn.Linear(source, size)
        self.query, self.keys = nn.Linear(size, size, bias=False), nn.Linear(source, size)
        self.v = nn.Linear(size, 1, bias=False)

    def attend(self, hidden: Tensor, keys: Tensor, source: Encoded) -> Tensor:
        scores = self.v(torch.tanh(keys + self.query(hidden)[:, None]))[..., 0]
        weights = scores.masked_fill(~source.mask, -torch.inf).softmax(-1)
        return torch.bmm(weights[:, None], source.states)[:, 0]

    def step(self, word: Tensor, hidden: Tensor, memory: Tensor, keys: Tensor, source: Encoded) -> tuple[Tensor, ...]:
        context = self.attend(hidden, keys, source)
        if isinstance(self.cell, nn.LSTMCell):
            return *self.cell(torch.cat([word, context], -1), (hidden, memory)), context
        return self.cell(torch.cat([word, context], -1), hidden), memory, context

    def forward(self, inputs: Tensor, source: Encoded) -> tuple[Tensor, Tensor]:
        keys, hidden = self.keys(source.states), torch.tanh(self.bridge(source.summary))
        memory, hiddens, contexts = torch.zeros_like(hidden), [], []
        for word in inputs.unbind(1):
            hidden, memory, context = self.step(word, hidden, memory, keys, source)
            hiddens.append(hidden)
            contexts.append(context)
        return torch.stack(hiddens, 1), torch.stack(contexts, 1)


def with_latent(words: Tensor, z: Tensor) -> Tensor:
    return torch.cat([words, z[:, None].expand(-1, words.shape[1], -1)], -1)


class CVAE(nn.Module):
    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__()
        word, size, latent = config.embedding_size, config.hidden_size, config.latent_size
        self.config, self.embedding = config, nn.Embedding(shape.input_words, word)
        self.encoder = nn.LSTM(word, size, 2, batch_first=True, dropout=config.encoder_dropout, bidirectional=True)
        self.posterior, self.prior = nn.Linear(4 * size, 2 * latent), nn.Linear(2 * size, 2 * latent)
        self.decoder = Decoder(nn.LSTMCell, word + latent, 2 * size, size)
        self.reconstructor = Decoder(nn.LSTMCell, word, size, size)
        self.predictor, self.event_predictor = nn.Linear(size, shape.output_words), nn.Linear(size, shape.input_words)

    def forward(self, event: Tensor, target: Tensor) -> Tensor:
        x, y = (encode(self.encoder, self.embedding(ids), ids) for ids in (event, target))
        heads = self.posterior(torch.cat([y.summary, x.summary], -1)), self.prior(x.summary)
        q, p = (Normal(mean, torch.exp(spread / 2), False) for mean, spread in (head.chunk(2, -1) for head in heads))
        previous = shifted(target)
        hide = (torch.rand_like(previous, dtype=torch.float) < self.config.word_dropout) & (previous > START)
        states, _ = self.decoder(with_latent(self.embedding(previous.masked_fill(hide, UNKNOWN)), q.rsample()), x)
        last = states[torch.arange(len(states)), y.mask.sum(1) - 1]
        again, _ = self.reconstructor(self.embedding(shifted(event)), Encoded(states, y.mask, last))
        reconstruction = self.config.reconstruction_weight * summed_nll(self.event_predictor(again), event)
        return (summed_nll(self.predictor(states), target) + kl_divergence(q, p).sum() + reconstruction) / len(event)


class Inferer(nn.Module):
    def __init__(self, a: int, b: int, size: int, latent: int) -> None:
        super().__init__()
        self.project_a, self.project_b = nn.Linear(a, size, bias=False), nn.Linear(b, size, bias=False)
        self.mix, self.head = nn.Linear(a + b, size), nn.Linear(size, 2 * latent)

    def forward(self, a: Encoded, b: Encoded) -> Normal:
        scores, pooled = self.project_a(a.states) @ self.project_b(b.states).mT, []
        for weights, readers, read in ((scores.mT, b, a), (scores, a, b)):
            contexts = weights.masked_fill(~read.mask[:, None], -torch.inf).softmax(-1) @ read.states
            pooled.append((contexts * readers.mask[..., None]).sum(1) / readers.mask.sum(1, keepdim=True))
        mean, spread = self.head(torch.tanh(self.mix(torch.cat(pooled, -1)))).chunk(2, -1)
        return Normal(mean, functional.softplus(spread) + 1e-4, validate_args=False)


def as_sequence(vector: Tensor) -> Encoded:
    return Encoded(vector[:, None], torch.ones_like(vector[:, :1], dtype=torch.bool), vector)


class CWVAE(nn.Module):
    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__()
        word, size, latent = config.embedding_size, config.hidden_size, config.latent_size
        self.embedding, self.dropout = nn.Embedding(shape.input_words, word), nn.Dropout(config.dropout)
        self.encoder = nn.GRU(word, size, batch_first=True, bidirectional=True)
        self.aware_posterior, self.aware_prior, self.z_posterior, self.z_prior = (
            Inferer(first, 2 * size, config.inferer_size, latent) for first in (2 * size, 2 * size, latent, latent)
        )
        self.decoder = Decoder(nn.GRUCell, word + 2 * latent, 2 * size, size)
        self.readout, self.predictor = nn.Linear(word + 3 * size, word), nn.Linear(word, shape.output_words)

    def logits(self, word: Tensor, hidden: Tensor, context: Tensor) -> Tensor:
        return self.predictor(self.dropout(torch.tanh(self.readout(torch.cat([word, hidden, context], -1)))))

    def forward(self, event: Tensor, target: Tensor) -> Tensor:
        x, y = (encode(self.encoder, self.dropout(self.embedding(ids)), ids) for ids in (event, target))
        q_aware = self.aware_posterior(y, x)
        aware = q_aware.rsample()
        q_z, p_z = self.z_posterior(as_sequence(aware), x), self.z_prior(as_sequence(aware), x)
        kl = kl_divergence(q_aware, self.aware_prior(x, x)).sum() + kl_divergence(q_z, p_z).sum()
        words = self.dropout(self.embedding(shifted(target)))
        hiddens, contexts = self.decoder(with_latent(words, torch.cat([aware, q_z.rsample()], -1)), x)
        return (summed_nll(self.logits(words, hiddens, contexts), target) + kl) / len(event)
