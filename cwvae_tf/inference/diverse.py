"""A list for a person to read: likely answers that suit this event more than any event, and differ in meaning.

A wide beam proposes. Fragments are dropped. The rest are scored by log p(y | x) - lambda * log p(y), which is maximum
mutual information (Li et al. 2016), and picked one by one with a penalty for likeness to those already picked, which
is maximal marginal relevance (Carbonell and Goldstein 1998). Likeness comes from the model's own word vectors.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cwvae_tf import backend
from cwvae_tf.config.request import Request
from cwvae_tf.inference.events import Events
from cwvae_tf.inference.hypotheses import Ids, Output
from cwvae_tf.text import UNKNOWN, Pairs
from cwvae_tf.text.english import DANGLING, FUNCTION_WORDS, content_of, stem, words_of
from cwvae_tf.text.people import mentioned
from data_prep import Record

SPECIFICITY = 0.4  # lambda, unless the model has a setting `specificity`
STORY_WEIGHT = 0.5  # Of log p(y | story, x) - log p(y | x), where a story is given (Shi et al. 2024).
LIKENESS_PENALTY = 2.0  # Nats, at a cosine of 1
BEAM, SUBWORD_BEAM = 100, 20  # A pretrained model's steps cost a hundred times as much, and its beam has less waste.
NONE = ("none", "none.")


def beam_width(request: Request, is_pretrained: bool) -> int:
    """The same for up to ten outputs, so that a shorter list is the start of a longer one."""
    return max(SUBWORD_BEAM, 2 * request.n) if is_pretrained else max(BEAM, 3 * request.n)


def is_fragment(text: str) -> bool:
    """Whether an output says nothing, breaks off, or stutters as "to win win" does."""
    words, content = words_of(text), content_of(text)
    has_stray_mark = re.search(r"^\W+\s|[,;:'-]$|[.!?] [.!?]$", text)
    stutters = " " in text and any(first == second for first, second in pairwise(content))
    return bool(not content or words[-1] in DANGLING or has_stray_mark or stutters)


def is_about_a_stranger(text: str, query: Record) -> bool:
    """Whether an output names someone who is not in the event, or has broken off half way through "person y"."""
    is_half_named = re.search(r"^(?:to )?\w+(?: to| with)? person$", text) and query.relation != "xAttr"
    return bool(is_half_named or mentioned(text) - mentioned(f"{query.context} {query.event}"))


def repeats_event(text: str, query: Record) -> bool:
    """Whether an output is the event over again, or just its verb. So is an intent that starts with that verb."""
    content, whole = content_of(text), content_of(query.event)
    predicate = content_of(query.event.partition(" ")[2])  # Without the subject, if there is one
    verb = [stem(word) for word in words_of(query.event)[1:2]]
    return content in (whole, predicate) or (query.relation == "xIntent" and content[:1] == verb) or content == verb


def is_answer(text: str, query: Record, has_people: bool = True) -> bool:
    """Not `none`, a fragment or the event over again. For a model of the if-then corpora, about no stranger."""
    is_none = words_of(text)[:1] in (["none"], ["nan"]) or words_of(text) == ["nothing"]
    if is_none or is_fragment(text) or repeats_event(text, query):
        return False
    return not (has_people and is_about_a_stranger(text, query))


def log_probs_after(
    events: Events, others: Sequence[Sequence[Record]], wanted: Sequence[Sequence[Ids]]
) -> list[np.ndarray]:
    """For each event, the log of its outputs' mean probability after its `others`. One that recurs is read once."""
    asked: dict[Record, set[Ids]] = {}
    for records, outputs in zip(others, wanted, strict=True):
        for record in records:
            asked.setdefault(record, set()).update(outputs)
    pairs = Pairs(list(asked), events.vocabulary, fixed_shapes=backend.FIXED_SHAPES)
    found = dict(
        zip(asked, Events.of(events.model, pairs, np.arange(len(asked))).log_probs(list(asked.values())), strict=True)
    )
    return [
        np.logaddexp.reduce([[found[record][ids] for ids in outputs] for record in records]) - np.log(len(records))
        for records, outputs in zip(others, wanted, strict=True)
    ]


def meanings(events: Events, outputs: Sequence[Output]) -> np.ndarray:
    """A unit vector for each output, (outputs, E): the mean of its content words' vectors, less that of them all."""
    vocabulary, ids = events.vocabulary, sorted({index for output in outputs for index in output.ids})
    vectors = dict(zip(ids, np.array(events.model.model.embedding(np.array(ids, "int32"))), strict=True))
    weight = {i: 0.1 if FUNCTION_WORDS.issuperset(words_of(vocabulary.text([i]))) else 1.0 for i in ids}
    means = np.array([np.average([vectors[i] for i in each], 0, [weight[i] for i in each]) for each, _ in outputs])
    means -= np.mean(list(vectors.values()), axis=0)
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-9)


def pick(scores: np.ndarray, vectors: np.ndarray, contents: Sequence[set[str]], n: int) -> list[int]:
    """Up to n positions. An output whose content words are among a picked one's, or include them, is a rewording."""
    picked: list[int] = []
    likeness, scores = np.zeros(len(scores)), scores.copy()
    while len(picked) < n and np.isfinite(scores).any():
        picked.append(best := int(np.argmax(scores - LIKENESS_PENALTY * likeness)))
        likeness = np.maximum(likeness, vectors @ vectors[best])
        scores[[each <= contents[best] or each >= contents[best] for each in contents]] = -np.inf
    return picked


def diverse(events: Events, request: Request) -> list[list[Output]]:
    """Each event's list. It is short, or even empty, where the beam holds too few answers that differ."""
    vocabulary, queries, candidates = events.vocabulary, events.records, []
    beams = events.beams(beam_width(request, vocabulary.is_open))
    for query, beam in zip(queries, beams, strict=True):
        texts: dict[tuple[str, ...], Output] = {}
        for output in beam:  # Of "happy" and "happy.", the likelier.
            if is_answer(text := vocabulary.text(output.ids), query, vocabulary.has_people):
                texts.setdefault(tuple(words_of(text)), output)
        candidates.append(list(texts.values()))

    wanted, anything = [[output.ids for output in outputs] for outputs in candidates], vocabulary.any_events()
    usual = log_probs_after(events, [[Record(event, "", q.relation) for event in anything] for q in queries], wanted)
    scores = [np.array([output.log_prob for output in outputs]) for outputs in candidates]
    if any(query.context for query in queries):
        plain = log_probs_after(events, [[query._replace(context="")] for query in queries], wanted)
        scores = [score + STORY_WEIGHT * (score - without) for score, without in zip(scores, plain, strict=True)]

    lists, specificity = [], getattr(events.model.model.config, "specificity", SPECIFICITY)
    for outputs, score, anywhere in zip(candidates, scores, usual, strict=True):
        contents = [set(content_of(vocabulary.text(output.ids))) for output in outputs]
        places = pick(score - specificity * anywhere, meanings(events, outputs), contents, request.n) if outputs else []
        lists.append([outputs[place] for place in places])
    return lists


def none_probabilities(events: Events) -> list[float | None]:
    """For each event, the probability that the question does not apply, with latents at their prior mean.

    None if the model cannot write `none`.
    """
    spellings = [tuple(events.vocabulary.encode_target(text)[:-1]) for text in NONE]
    spellings = [ids for ids in spellings if UNKNOWN not in ids and len(ids) <= events.model.max_words]
    if not spellings:
        return [None] * len(events.records)
    return [float(np.exp(list(found.values())).sum()) for found in events.log_probs([spellings] * len(events.records))]
