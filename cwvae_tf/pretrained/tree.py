"""Many pairs read as one tree of tokens, so that a prompt is read once for all its targets, and nothing is padded."""

from collections.abc import Sequence

import numpy as np
from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.pretrained.commonsense import Commonsense
from cwvae_tf.text import PAD, START, Vocabulary
from data_prep import Record


def as_tree(records: Sequence[Record], vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """Each different beginning of a pair is one of N nodes. A node sees itself and the nodes on its way to the root.

    `asked` (1, M) names the nodes that a target's token follows. For each pair, `places` (B, Y) points into it.
    """
    nodes: dict[tuple[int, ...], int] = {}
    asked: dict[int, int] = {}
    wanted = [vocabulary.encode_target(record.target) for record in records]
    places, targets = np.full((2, len(records), max(map(len, wanted))), PAD)
    for row, (record, target) in enumerate(zip(records, wanted, strict=True)):
        text = (*vocabulary.encode_event(record, with_story=True), START, *target[:-1])
        path = [nodes.setdefault(text[: end + 1], len(nodes)) for end in range(len(text))]
        places[row, : len(target)] = [asked.setdefault(node, len(asked)) for node in path[-len(target) :]]
        targets[row, : len(target)] = target
    may_see = np.eye(len(nodes), dtype=int)
    for text, node in nodes.items():
        may_see[node] |= may_see[nodes.get(text[:-1], node)]
    tree = {"ids": [[text[-1] for text in nodes]], "may_see": may_see, "asked": [list(asked)]}
    return {name: np.array(part, "int32") for name, part in (tree | {"places": places, "targets": targets}).items()}


def tree_log_probs(model: Commonsense, tree: dict[str, Tensor]) -> Tensor:
    """log p(target | prompt) for each pair of a tree, (B,)."""
    may_see, decoder = tree["may_see"][None], model.decoder
    positions = ops.sum(may_see, axis=2) - 1
    states, _ = decoder.read(model.embed(tree["ids"]), positions, may_see > 0, decoder.empty_cache(1))
    logits = model.predictor(ops.take(states[0], tree["asked"][0], axis=0), embedding=model.embedding)
    found = ops.take(ops.log_softmax(logits), tree["places"] * logits.shape[1] + tree["targets"])
    return ops.sum(ops.where(ops.not_equal(tree["targets"], PAD), found, 0.0), axis=1)
