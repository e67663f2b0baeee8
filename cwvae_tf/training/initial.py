"""Better starting weights than random ones: word vectors, word frequencies, or a pretrained run."""

import numpy as np

from cwvae_tf.layers.words import WordPredictor
from cwvae_tf.models.base import EventModel
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.vocabulary import Vocabulary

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


def start_from_frequencies(model: EventModel, pairs: Pairs) -> None:
    """Start each softmax as a unigram model. Otherwise the first steps spend the hidden layers on learning that."""
    for column, predictor in predictors(model).items():
        counts = 1.0 + np.bincount(pairs.columns[column].ids, minlength=predictor.words)
        predictor.bias.assign(np.log(counts / counts.sum()))


def start_from_run(model: EventModel, vocabulary: Vocabulary, parent: EventModel, parent_words: Vocabulary) -> None:
    """Copy every weight but the step count. The vocabularies differ, so rows that stand for words move by word."""
    by_word = {id(model.embedding.table)}
    by_word |= {id(weight) for layer in predictors(model).values() for weight in (layer.kernel, layer.bias)}
    old_row = np.array([parent_words.ids.get(word, len(parent_words)) for word in vocabulary.words])
    for name, layer in vars(model).items():
        if name.startswith("_") or not hasattr(layer, "weights") or not hasattr(parent, name):
            continue
        for weight, old in zip(layer.weights, getattr(parent, name).weights, strict=True):
            value = np.array(old)
            if id(weight) in by_word:
                rows = old_row[: weight.shape[0]]
                shared = rows < len(value)
                value, carried = np.array(weight), value[rows[shared]]
                value[shared] = carried
            weight.assign(value)
