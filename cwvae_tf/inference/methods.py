"""The decoding methods by name, run over many events in batches. Each gives every event's outputs, best first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cwvae_tf.config.registry import DECODING_REGISTRY, register_decoding
from cwvae_tf.config.request import Request
from cwvae_tf.inference.beam import beam_search
from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.inference.hypotheses import Hypotheses, Ids, Output, take
from cwvae_tf.inference.sampling import greedy, sample
from cwvae_tf.layers import Encoded
from cwvae_tf.scoring.consensus import rank_by_consensus, rank_by_samples
from cwvae_tf.text import PAD, Pairs

CONSENSUS_SAMPLES, RERANKED_BEAM = 50, 200


@dataclass
class Events:
    """A batch of encoded events. Each has its own random generator, so its outputs do not depend on the others."""

    model: CompiledModel
    encoded: dict[str, Encoded]
    randoms: list[np.random.Generator]

    def hypotheses(self, each: int, draw_latents: bool) -> Hypotheses:
        """`each` empty hypotheses for each event in turn. Latents are drawn from the prior, or set to its mean."""
        shape = (each, *self.model.noise_shape(self.model.max_words + 1))
        noise = np.concatenate([random.standard_normal(shape, "float32") for random in self.randoms]) * draw_latents
        rows = np.repeat(np.arange(len(self.randoms)), each)
        condition, state = self.model.start(take(self.encoded, rows), noise)
        return Hypotheses(self.model.step, condition, state, self.model.max_words)

    def samples(self, each: int, temperature: float) -> list[list[Output]]:
        """`each` outputs for each event, with both the latents and the words drawn."""
        hypotheses = self.hypotheses(each, draw_latents=True)
        uniform = np.concatenate([random.random((each, self.model.max_words + 1)) for random in self.randoms])
        return in_groups(sample(hypotheses, uniform, temperature), each)


def in_groups(outputs: list[Output], size: int) -> list[list[Output]]:
    """A list for each event, from `size` outputs for each in turn."""
    return [outputs[start : start + size] for start in range(0, len(outputs), size)]


def by_frequency(outputs: list[Output]) -> list[Output]:
    """The commonest first, with their repeats. Of two that are as common, the likelier."""
    counts = Counter(output.ids for output in outputs)
    return sorted(outputs, key=lambda output: (-counts[output.ids], -output.log_prob))


def rows_per_event(request: Request) -> int:
    """How many hypotheses a method keeps for one event, which sets how many events fit in a batch."""
    rows = {"greedy": 1, "consensus": max(CONSENSUS_SAMPLES, 5 * request.n), "rerank": max(RERANKED_BEAM, request.n)}
    return rows.get(str(request.decoding), request.n)


@register_decoding("greedy")
def by_greedy(events: Events, request: Request) -> list[list[Output]]:
    """The likeliest word at each step."""
    return in_groups(greedy(events.hypotheses(1, draw_latents=False)), 1)


@register_decoding("beam")
def by_beam(events: Events, request: Request) -> list[list[Output]]:
    """The likeliest outputs that a beam of ten or more finds."""
    return beam_search(events.hypotheses(1, draw_latents=False), max(request.n, 10))


@register_decoding("latent")
def by_latent(events: Events, request: Request) -> list[list[Output]]:
    """Greedy decoding from each of n draws of the latents."""
    return list(map(by_frequency, in_groups(greedy(events.hypotheses(request.n, draw_latents=True)), request.n)))


@register_decoding("sample")
def by_sampling(events: Events, request: Request) -> list[list[Output]]:
    """Both the latents and the words are drawn."""
    return list(map(by_frequency, events.samples(rows_per_event(request), request.sampling_temperature)))


@register_decoding("consensus")
def by_consensus(events: Events, request: Request) -> Iterator[list[Output]]:
    """The samples that are most like the other samples."""
    for samples in by_sampling(events, request):
        by_ids = {output.ids: output for output in samples}
        yield [by_ids[ids] for ids in rank_by_consensus([output.ids for output in samples], request.bleu_order)]


@register_decoding("rerank")
def by_reranking(events: Events, request: Request) -> Iterator[list[Output]]:
    """A wide beam proposes, so every candidate is a likely one. Samples judge."""
    beams = beam_search(events.hypotheses(1, draw_latents=False), rows_per_event(request))
    for beam, drawn in zip(beams, events.samples(CONSENSUS_SAMPLES, request.sampling_temperature), strict=True):
        by_ids, samples = {output.ids: output for output in beam}, [output.ids for output in drawn]
        yield [by_ids[ids] for ids in rank_by_samples(list(by_ids), samples, request.bleu_order, request.references)]


def decode_batch(events: Events, request: Request) -> list[list[Ids]]:
    """Up to n outputs for each event, by the method that the request names or holds."""
    method = request.decoding if callable(request.decoding) else DECODING_REGISTRY[request.decoding]
    return [[output.ids for output in outputs[: request.n]] for outputs in method(events, request)]


def decode(model: CompiledModel, events: Pairs, request: Request) -> Iterator[tuple[int, list[Ids]]]:
    """Each event's position in `events` and its outputs, best first. The targets of `events` are never read."""
    size = max(1, 2 * model.batch_size // rows_per_event(request))
    for rows in events.by_length(np.arange(len(events)), size):
        batch = {name: ids for name, ids in events.batch(rows).items() if name != "target"}
        randoms = [np.random.default_rng([request.seed, *ids[ids != PAD]]) for ids in batch["event"]]
        yield from zip(rows, decode_batch(Events(model, model.encode(batch), randoms), request), strict=True)
