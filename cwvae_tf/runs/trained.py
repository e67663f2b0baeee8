"""A trained model with its vocabulary: text in, and text or log-probabilities out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from cwvae_tf import backend
from cwvae_tf.config.request import Decoding, Request
from cwvae_tf.config.settings import require_latent
from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.inference.diverse import none_probabilities
from cwvae_tf.inference.likelihood import IMPORTANCE_SAMPLES, importance_estimate, log_weights
from cwvae_tf.inference.methods import best_outputs, in_batches
from cwvae_tf.models import EventModel
from cwvae_tf.reports.progress import if_stopped
from cwvae_tf.runs.folder import Description
from cwvae_tf.runs.queries import checked_query, is_list, side_by_side
from cwvae_tf.runs.remarks import as_read, give_remarks
from cwvae_tf.scoring.items import Outputs
from cwvae_tf.scoring.protocols import bleu_order, protocol_of, references_at_once
from cwvae_tf.text import UNKNOWN, Pairs, Tokenizer, Vocabulary
from data_prep import InputError, Record
from data_prep.errors import notify

Texts = str | Iterable[str]  # One text for all events, or one for each.
NARROWEST_ON_DEVICE = {"event": 16, "target": 16, "context": 64}  # A narrower batch would not repay its compiling.


class Answers(NamedTuple):
    """An event's outputs, best first."""

    outputs: list[str]
    log_probs: list[float]  # In nats, at temperature 1. With a latent, given the z that wrote the output.
    none: float | None = None  # With diverse decoding: the probability that the question does not apply.


class TrainedModel:
    """All of a `Run` but its folder and its scores. `model` is the Keras model."""

    def __init__(self, description: Description, vocabulary: Vocabulary, model: EventModel) -> None:
        self.description, self.vocabulary, self.model = description, vocabulary, model
        self.config, self.compiled = description.config, CompiledModel(model)
        self.relations: list[str] = description.data["relations"]

    def request(
        self, decoding: Decoding | None, n: int, seed: int = 0, temperature: float | None = None, **options: Any
    ) -> Request:
        """A checked request for this model. Without `decoding`, its own. `options` are `top_p` and `people`."""
        protocol = protocol_of(self.config.data, self.relations)
        metric = bleu_order(protocol), references_at_once(protocol)
        request = Request(decoding or self.config.decoding, n, seed, temperature, *metric, **options)
        require_latent(self.config.model, request.decoding, bool(self.model.latent_names))
        return request

    def pairs(self, records: Sequence[Record], context: bool) -> Pairs:
        """Records as this model's ids."""
        pairs = Pairs(records, self.vocabulary, context, backend.FIXED_SHAPES)
        pairs.shapes = [NARROWEST_ON_DEVICE] if self.compiled.on_device else []
        return pairs

    def text(self, ids: Iterable[int]) -> str:
        """An output's ids as text."""
        return self.vocabulary.text(ids)

    @if_stopped("No outputs were kept, and the run is unchanged. Ask again, perhaps for fewer events or outputs.")
    def answer_all(self, queries: Sequence[Record], request: Request, with_none: bool = True) -> list[Answers]:
        """The outputs for many events at once. Their targets are not read."""
        read = [as_read(self.vocabulary, query._replace(target=""), request.people) for query in queries]
        answers, with_none = {}, with_none and request.decoding == "diverse"
        for has_context in {bool(query.context) for query in queries}:
            places = [place for place, query in enumerate(queries) if bool(query.context) == has_context]
            pairs = self.pairs([read[place].query for place in places], has_context)
            for rows, events in in_batches(self.compiled, pairs, request):
                nones = none_probabilities(events) if with_none else [None] * len(rows)
                for row, outputs, none in zip(rows, best_outputs(events, request), nones, strict=True):
                    texts = [read[places[row]].write_back(self.text(output.ids)) for output in outputs]
                    answers[places[row]] = Answers(texts, [output.log_prob for output in outputs], none)
        return [answers[place] for place in range(len(queries))]

    def texts(self, queries: Sequence[Record], request: Request) -> list[list[str]]:
        """The same outputs, without their probabilities."""
        return [answers.outputs for answers in self.answer_all(queries, request, with_none=False)]

    def write(self, queries: Sequence[Record], request: Request, tokenizer: type[Tokenizer] = Tokenizer) -> Outputs:
        """The same outputs in the tokens that scoring uses, whatever this model's tokeniser."""
        return [list(map(tokenizer.split, texts)) for texts in self.texts(queries, request)]

    def query(self, event: str, relation: str | None, context: str | None) -> Record:
        """One checked event. What the model cannot see of it is noted on standard error."""
        query = checked_query(self.description, event, relation, context)
        give_remarks(self.vocabulary, [query])
        return query

    @overload
    def generate(self, event: str, n: int = 10, **options: Any) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def generate(self, event: Iterable[str], n: int = 10, **options: Any) -> list[list[str]]: ...
    def generate(  # type: ignore[misc]
        self,
        event: Texts,
        n: int = 10,
        *,
        relation: Texts | None = None,
        decoding: Decoding | None = None,
        context: Texts | None = "",
        temperature: float | None = None,
        seed: int = 0,
        top_p: float | None = None,
        people: bool | None = None,
        probabilities: bool = False,
    ) -> Any:
        """Up to `n` outputs for an event, best first. If any argument is a list, a list of those, made in batches.

        With `probabilities`, each list of outputs comes in an `Answers`.
        """
        rows = side_by_side(event=event, relation=relation, context=context)
        queries = [checked_query(self.description, *row) for row in rows]
        request = self.request(decoding, n, seed, temperature, top_p=top_p, people=people)
        give_remarks(self.vocabulary, queries, request.people)
        outputs = self.answer_all(queries, request) if probabilities else self.texts(queries, request)
        return outputs if any(map(is_list, (event, relation, context))) else outputs[0]

    @if_stopped("No likelihoods were kept, and the run is unchanged. Ask again, perhaps with fewer samples.")
    def log_likelihood(
        self,
        event: Texts,
        target: Texts,
        *,
        relation: Texts | None = None,
        context: Texts | None = "",
        samples: int = IMPORTANCE_SAMPLES,
        seed: int = 0,
    ) -> Any:
        """log p(target | event) in nats, end marker included. With latents, an importance-sampled estimate.

        If any argument is a list, so is the result: the same numbers as one at a time, but computed in batches.
        """
        if samples < 1:
            raise InputError(f"samples must be 1 or more, not {samples}.")
        rows = side_by_side(event=event, relation=relation, context=context, target=target)
        if odd := [row[-1] for row in rows if not isinstance(row[-1], str)]:
            raise InputError(f"A target is one text, not a {type(odd[0]).__name__}.")
        records = [checked_query(self.description, *row[:-1])._replace(target=row[-1]) for row in rows]
        give_remarks(self.vocabulary, records)
        self.note_unknown_targets(records)

        groups, found = defaultdict(list), np.empty(len(records))
        for place, record in enumerate(records):  # Pairs that would each draw noise of one shape can share it.
            width = self.pairs([record], False).batch(np.array([0]))["target"].shape[1]
            groups[bool(record.context), self.model.noise_shape(width)].append(place)
        for (has_context, _), places in groups.items():
            pairs = self.pairs([records[place] for place in places], has_context)
            found[places] = importance_estimate(log_weights(self.compiled, pairs, samples, seed, same_noise=True))
        return found.tolist() if any(map(is_list, (event, target, relation, context))) else float(found[0])

    def note_unknown_targets(self, records: Sequence[Record]) -> None:
        """Say on standard error which words of the targets this model cannot write."""
        split, encode = self.vocabulary.tokenizer.split, self.vocabulary.encode_target
        words = (pair for r in records for pair in zip(split(r.target), encode(r.target), strict=False))
        if unknown := list(dict.fromkeys(word for word, index in words if index == UNKNOWN)):
            shown = ", ".join(unknown[:20]) + ", ..." * (len(unknown) > 20)
            notify(f"Scored as the unknown word, which stands for all rare words together: {shown}")
