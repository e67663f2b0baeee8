"""Token ids, stored flat, and cut into padded batches of rows of similar length."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from cwvae_tf.text.vocabulary import PAD, Vocabulary
from data_prep import Record

Batch = dict[str, np.ndarray]  # "event", "target" and perhaps "context": int32 ids, (rows, tokens).
Widths = dict[str, int]  # Those of a batch's columns
FEW_BATCHES = 200  # With fewer in an epoch, a second shape takes longer to compile than its padding saves.


class Ragged:
    """Many id sequences in one array: four bytes a token, where lists of Python numbers would take ten times that."""

    def __init__(self, sequences: Iterable[Sequence[int]]) -> None:
        ids, lengths = array("i"), array("i")
        for sequence in sequences:
            ids.extend(sequence)
            lengths.append(len(sequence))
        self.ids, self.lengths = np.asarray(ids, "int32"), np.asarray(lengths)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def padded(self, rows: np.ndarray, width: int) -> np.ndarray:
        """These sequences as a matrix, (rows, width)."""
        positions = np.arange(width)
        ids = self.ids.take(self.starts[rows, None] + positions, mode="clip")
        return np.where(positions < self.lengths[rows, None], ids, PAD).astype("int32")


def round_width(width: int) -> int:
    """The next of 8, 12, 16, 24, 32, 48, ...: few enough widths to compile each."""
    power = 2 ** math.ceil(math.log2(max(width, 8)))
    return power * 3 // 4 if 8 < width <= power * 3 // 4 else power


def first_fit(widths: Widths, shapes: Sequence[Widths]) -> Widths:
    """The first of `shapes` that is as wide in every column. If none is, `widths` itself."""
    return next((shape for shape in shapes if all(shape[name] >= widths[name] for name in widths)), widths)


class Pairs:
    """Records as ids. With `fixed_shapes`, batches are padded further, to one of a few shapes."""

    def __init__(
        self, records: Sequence[Record], vocabulary: Vocabulary, context: bool = False, fixed_shapes: bool = False
    ) -> None:
        self.records, self.vocabulary, self.fixed_shapes = records, vocabulary, fixed_shapes
        self.shapes: list[Widths] = []  # A batch takes the first of these that it fits.
        self.columns = {
            "event": Ragged(vocabulary.encode_event(record, context) for record in records),
            "target": Ragged(vocabulary.encode_target(record.target) for record in records),
        }
        if context and not vocabulary.is_open:
            self.columns["context"] = Ragged(vocabulary.encode_input(record.context) for record in records)

    def __len__(self) -> int:
        return len(self.columns["event"].lengths)

    def widths(self, rows: np.ndarray) -> Widths:
        """How many tokens each column of a batch of these rows is padded to."""
        widths = {name: int(column.lengths[rows].max()) for name, column in self.columns.items()}
        if self.fixed_shapes:
            shared = round_width(max(widths["event"], widths["target"]))
            widths = {"event": shared, "target": shared, "context": round_width(max(4 * shared, *widths.values()))}
        return first_fit({name: widths[name] for name in self.columns}, self.shapes)

    def batch(self, rows: np.ndarray) -> Batch:
        """These rows as padded ids: event (B, X), target (B, Y), and perhaps context (B, T)."""
        widths = self.widths(rows)
        return {name: column.padded(rows, widths[name]) for name, column in self.columns.items()}

    def keep_to_few_shapes(self, batches: Sequence[np.ndarray]) -> None:
        """From now on, pad to three shapes at most: those that waste least on an epoch of batches like these."""
        self.shapes = []
        found = list(map(self.widths, batches))
        widest = {name: max(widths[name] for widths in found) for name in self.columns}
        distinct = sorted({tuple(widths.items()): widths for widths in found}.values(), key=lambda w: sum(w.values()))
        more = min(len(distinct), 2) if len(batches) >= FEW_BATCHES else 0
        choices = ([*narrower, widest] for narrower in combinations(distinct, more))
        self.shapes = min(choices, key=lambda shapes: sum(sum(first_fit(w, shapes).values()) for w in found))

    def by_length(self, rows: np.ndarray, batch_size: int) -> list[np.ndarray]:
        """Cut `rows` into batches that need little padding, by the longer of each event and target.

        Sorting by the target alone would save more, but it hurts: a batch of only one-word targets pulls the
        whole model towards ending early, and the next batch pulls it back.
        """
        size = np.add if self.vocabulary.is_open else np.maximum  # A language model reads one after the other.
        longer = size(self.columns["event"].lengths[rows], self.columns["target"].lengths[rows])
        return np.split(rows[np.argsort(longer, kind="stable")], range(batch_size, len(rows), batch_size))

    def in_order(self, batch_size: int) -> Iterator[Batch]:
        """Every pair once, shortest first."""
        return map(self.batch, self.by_length(np.arange(len(self)), batch_size))

    def shuffled(self, batch_size: int, pool: int, seed: Sequence[int]) -> list[np.ndarray]:
        """The rows of each batch of one epoch. Lengths are matched only within pools of `pool` batches."""
        random = np.random.default_rng(seed)
        pools = np.split(random.permutation(len(self)), range(pool * batch_size, len(self), pool * batch_size))
        batches = [batch for rows in pools for batch in self.by_length(rows, batch_size)]
        return [batches[index] for index in random.permutation(len(batches))]
