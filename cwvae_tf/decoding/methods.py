"""The decoding methods by name, run over many events in batches."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cwvae_tf.compiled import CompiledModel, take_encoded
from cwvae_tf.decoding.beam import beam_search
from cwvae_tf.decoding.drafts import Drafts, Output
from cwvae_tf.decoding.request import Request
from cwvae_tf.decoding.sampling import greedy, sample
from cwvae_tf.layers.basics import Encoded
from cwvae_tf.scoring.consensus import rank_by_consensus, rank_by_samples
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.vocabulary import PAD

Ids = tuple[int, ...]
CONSENSUS_SAMPLES, RERANKED_BEAM = 50, 200


@dataclass
class Events:
    """A batch of encoded events. Each has its own random generator, so its outputs do not depend on the others."""

    model: CompiledModel
    encoded: dict[str, Encoded]
    randoms: list[np.random.Generator]

    def drafts(self, each: int, draw_latents: bool) -> Drafts:
        """`each` empty drafts for each event. Latents are drawn from the prior, or set to its mean."""
        shape = (each, *self.model.noise_shape(self.model.max_words + 1))
        noise = np.concatenate([random.standard_normal(shape, "float32") for random in self.randoms]) * draw_latents
        rows = np.repeat(np.arange(len(self.randoms)), each)
        condition, state = self.model.start(take_encoded(self.encoded, rows), noise)
        return Drafts(self.model.step, condition, state, self.model.max_words)

    def samples(self, each: int, temperature: float) -> list[list[Output]]:
        drafts = self.drafts(each, draw_latents=True)
        uniform = np.concatenate([random.random((each, self.model.max_words + 1)) for random in self.randoms])
        return in_groups(sample(drafts, uniform, temperature), each)


def in_groups(outputs: list[Output], size: int) -> list[list[Output]]:
    return [outputs[start : start + size] for start in range(0, len(outputs), size)]


def commonest_first(outputs: list[Output]) -> list[Ids]:
    counts = Counter(output.ids for output in outputs)
    return [output.ids for output in sorted(outputs, key=lambda output: (-counts[output.ids], -output.log_prob))]


def rows_per_event(request: Request) -> int:
    rows = {"greedy": 1, "consensus": max(CONSENSUS_SAMPLES, 5 * request.n), "rerank": max(RERANKED_BEAM, request.n)}
    return rows.get(request.decoding, request.n)


def rerank(events: Events, request: Request) -> list[list[Ids]]:
    """A wide beam proposes, so every candidate is a likely one. Samples judge."""
    beams = beam_search(events.drafts(1, draw_latents=False), rows_per_event(request))
    ranked = []
    for beam, drawn in zip(beams, events.samples(CONSENSUS_SAMPLES, request.heat), strict=True):
        candidates, samples = [output.ids for output in beam], [output.ids for output in drawn]
        ranked.append(rank_by_samples(candidates, samples, request.bleu_order, request.references)[: request.n])
    return ranked


def decode_batch(events: Events, request: Request) -> list[list[Ids]]:
    n = request.n
    if request.decoding == "greedy":
        return [[output.ids] for output in greedy(events.drafts(1, draw_latents=False))]
    if request.decoding == "beam":
        beams = beam_search(events.drafts(1, draw_latents=False), max(n, 10))
        return [[output.ids for output in beam[:n]] for beam in beams]
    if request.decoding == "rerank":
        return rerank(events, request)
    if request.decoding == "latent":
        return [commonest_first(group) for group in in_groups(greedy(events.drafts(n, draw_latents=True)), n)]
    samples = [commonest_first(group) for group in events.samples(rows_per_event(request), request.heat)]
    if request.decoding == "sample":
        return samples
    return [rank_by_consensus(group, request.bleu_order)[:n] for group in samples]


def decode(model: CompiledModel, events: Pairs, request: Request) -> Iterator[tuple[int, list[Ids]]]:
    """Each event's position in `events` and its outputs, best first. The targets of `events` are never read."""
    size = max(1, 2 * model.batch_size // rows_per_event(request))
    for rows in events.by_length(np.arange(len(events)), size):
        batch = {name: ids for name, ids in events.batch(rows).items() if name != "target"}
        randoms = [np.random.default_rng([request.seed, *ids[ids != PAD]]) for ids in batch["event"]]
        yield from zip(rows, decode_batch(Events(model, model.encode(batch), randoms), request), strict=True)
