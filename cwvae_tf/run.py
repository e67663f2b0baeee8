"""A trained run: generate from it, ask how likely a target is, and score it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cwvae_tf import backend
from cwvae_tf.compiled import CompiledModel
from cwvae_tf.decoding.methods import decode
from cwvae_tf.decoding.request import Request
from cwvae_tf.folder import MODEL, Description, RunFolder
from cwvae_tf.likelihood import IMPORTANCE_SAMPLES, importance_estimate, log_weights
from cwvae_tf.models import build_model
from cwvae_tf.models.base import EventModel
from cwvae_tf.queries import checked_query, corpus_for, remarks
from cwvae_tf.scoring.items import Outputs
from cwvae_tf.scoring.protocols import bleu_order, protocol_of, references_at_once
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.tokens import detokenize, tokenize
from cwvae_tf.text.vocabulary import UNKNOWN, Vocabulary
from data_prep import InputError, Record
from data_prep.errors import notify


class Run:
    def __init__(self, folder: RunFolder, description: Description, vocabulary: Vocabulary, model: EventModel) -> None:
        self.folder, self.description, self.vocabulary, self.model = folder, description, vocabulary, model
        self.config, self.compiled = description.config, CompiledModel(model)
        self.relations: list[str] = description.data["relations"]

    @classmethod
    def load(cls, folder: RunFolder) -> "Run":
        """The model is built from run.json and only numbers are read into it, so a run folder cannot run code."""
        description, vocabulary = folder.description(), folder.vocabulary()
        model = build_model(description.config, description.shape)
        with folder.reading(MODEL):
            model.load_weights(folder.path / MODEL)
        return cls(folder, description, vocabulary, model)

    def request(self, decoding: str | None, n: int, seed: int = 0, temperature: float | None = None) -> Request:
        protocol = protocol_of(self.config.data, self.relations)
        metric = bleu_order(protocol), references_at_once(protocol)
        request = Request(decoding or self.config.decoding, n, seed, temperature, *metric)
        if request.decoding == "latent" and not self.model.latent_names:
            raise InputError(f"{self.config.model} has no latent to draw. Use sample for varied outputs.")
        return request

    def pairs(self, records: Sequence[Record], context: bool) -> Pairs:
        return Pairs(records, self.vocabulary, context, backend.FIXED_SHAPES)

    def write(self, queries: Sequence[Record], request: Request) -> Outputs:
        """Outputs as tokens for many events at once. Their targets are not read."""
        outputs: Outputs = [[] for _ in queries]
        for has_context in {bool(query.context) for query in queries}:
            places = [place for place, query in enumerate(queries) if bool(query.context) == has_context]
            events = self.pairs([queries[place]._replace(target="") for place in places], has_context)
            for row, found in decode(self.compiled, events, request):
                outputs[places[row]] = [self.vocabulary.decode(ids) for ids in found]
        return outputs

    def query(self, event: str, relation: str | None, context: str) -> Record:
        query = checked_query(self.description, event, relation, context)
        for remark in remarks(self.vocabulary, query):
            notify(remark)
        return query

    def generate(
        self,
        event: str,
        n: int = 10,
        *,
        relation: str | None = None,
        decoding: str | None = None,
        context: str = "",
        temperature: float | None = None,
        seed: int = 0,
    ) -> list[str]:
        """Up to `n` outputs for an event, best first."""
        [outputs] = self.write([self.query(event, relation, context)], self.request(decoding, n, seed, temperature))
        return [detokenize(output) for output in outputs]

    def log_likelihood(
        self,
        event: str,
        target: str,
        *,
        relation: str | None = None,
        context: str = "",
        samples: int = IMPORTANCE_SAMPLES,
        seed: int = 0,
    ) -> float:
        """log p(target | event) in nats, end marker included. With latents, an importance-sampled estimate."""
        if samples < 1:
            raise InputError(f"samples must be 1 or more, not {samples}.")
        record = self.query(event, relation, context)._replace(target=target)
        ids = self.vocabulary.encode_target(target)
        if unknown := [word for word, index in zip(tokenize(target), ids, strict=False) if index == UNKNOWN]:
            notify(f"Scored as the unknown word, which stands for all rare words together: {', '.join(unknown)}")
        weights = log_weights(self.compiled, self.pairs([record], bool(record.context)), samples, seed)
        return float(importance_estimate(weights)[0])

    def evaluate(
        self,
        split: str = "test",
        *,
        decoding: str | None = None,
        relation: str | None = None,
        data: str | Path | None = None,
        context: bool = False,
        limit: int = 0,
    ) -> dict[str, Any]:
        """The report that `python -m cwvae_tf.evaluate --json` prints."""
        from cwvae_tf.evaluation import evaluate

        return evaluate(self, corpus_for(self.description, data, relation), split, decoding, context, limit)
