"""Better starting weights than random ones: word vectors, word frequencies, or a pretrained run."""

from collections.abc import Iterable
from typing import Any

import keras
import numpy as np

from cwvae_tf.backend.layer import sublayers
from cwvae_tf.layers.words import WordPredictor
from cwvae_tf.models.base import EventModel
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.vocabulary import Vocabulary
from data_prep.errors import InputError, notify
from data_prep.records import as_records

TIED_VECTOR_SCALE = 0.2


def start_from_vectors(model: EventModel, vocabulary: Vocabulary, vectors: dict[str, np.ndarray]) -> None:
    """Words that the file lacks keep their random start, brought to the same scale."""
    table, known = np.array(model.embedding.table), np.stack(list(vectors.values()))
    if model.config.tie_embeddings:  # At their own scale, the vectors would make the first logits far too sharp.
        known = known * TIED_VECTOR_SCALE / known.std()
    table *= known.std() / table.std()
    table[[vocabulary.ids[word] for word in vectors]] = known
    model.embedding.table.assign(table)


def predictors(model: EventModel) -> dict[str, WordPredictor]:
    """The softmax layers of a model, by the part of a batch that each predicts."""
    return {"target": model.predictor} | ({"event": model.event_predictor} if hasattr(model, "event_predictor") else {})


def start_from_frequencies(
    model: EventModel, pairs: Pairs | Iterable[Any], vocabulary: Vocabulary | None = None
) -> None:
    """Start each softmax as a unigram model. Otherwise the first steps spend the hidden layers on learning that.

    `pairs` are the training pairs: as ids, or as texts together with their `vocabulary`.
    """
    if not isinstance(pairs, Pairs):
        if vocabulary is None:
            raise InputError("Pairs of texts need their vocabulary, as the third argument.")
        pairs = Pairs(as_records(pairs), vocabulary)
    for column, predictor in predictors(model).items():
        counts = 1.0 + np.bincount(pairs.columns[column].ids, minlength=predictor.words)
        predictor.bias.assign(np.log(counts / counts.sum()))


def parts_of(model: EventModel) -> dict[str, list[keras.Variable]]:
    """The weights of each of a model's layers, and each weight of its own but the step count, by attribute."""
    own = {
        name: [value] for name, value in vars(model).items() if isinstance(value, keras.Variable) and name != "steps"
    }
    return own | {name: layer.weights for name, layer in sublayers(model) if "." not in name and layer.weights}


def start_from_run(model: EventModel, vocabulary: Vocabulary, parent: EventModel, parent_words: Vocabulary) -> None:
    """Copy the weights of each layer that both models have, and name the layers that start afresh.

    The vocabularies differ, so rows that stand for words move by word.
    """
    softmaxes = [layer for _, layer in sublayers(model) if isinstance(layer, WordPredictor)]
    by_word = {id(model.embedding.table)} | {id(w) for layer in softmaxes for w in (layer.kernel, layer.bias)}
    old_row = np.array([parent_words.ids.get(word, len(parent_words)) for word in vocabulary.words])
    theirs = parts_of(parent)
    for name, weights in parts_of(model).items():
        olds = theirs.get(name, [])
        free = [id(weight) in by_word for weight in weights]  # 1 where the first axis may differ
        shapes = ([tuple(w.shape[n:]) for w, n in zip(each, free, strict=False)] for each in (weights, olds))
        if len(olds) != len(free) or next(shapes) != next(shapes):
            notify(f"The run that this one starts from has no {name} of the same shape, so that starts afresh.")
            continue
        for weight, old in zip(weights, olds, strict=True):
            value = np.array(old)
            if id(weight) in by_word:
                rows = old_row[: weight.shape[0]]
                shared = rows < len(value)
                value, carried = np.array(weight), value[rows[shared]]
                value[shared] = carried
            weight.assign(value)
