"""Words and their ids."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cwvae_tf.text.tokens import MAX_EVENT_TOKENS, tokenize
from data_prep import Record

# The tokeniser splits "<end>" in three, so no text can spell a special token.
SPECIAL_TOKENS = ("<pad>", "<unk>", "<start>", "<end>")
PAD, UNKNOWN, START, END = range(4)


def relation_token(relation: str) -> str:
    return f"<rel:{relation}>"


class Vocabulary:
    """The first `output_size` words can be written. The rest were seen only in inputs, and the softmax skips them."""

    def __init__(self, words: Sequence[str], output_size: int) -> None:
        self.words, self.output_size = list(words), output_size
        self.ids = {word: index for index, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode_input(self, text: str, relation: str = "") -> list[int]:
        """An event or a context. A model of several relations is told which one by a first token."""
        marker = [self.ids[relation_token(relation)]] if relation_token(relation) in self.ids else []
        return [*marker, *(self.ids.get(word, UNKNOWN) for word in tokenize(text)[:MAX_EVENT_TOKENS]), END]

    def encode_target(self, text: str) -> list[int]:
        ids = (self.ids.get(word, UNKNOWN) for word in tokenize(text))
        return [*(index if index < self.output_size else UNKNOWN for index in ids), END]

    def decode(self, ids: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.words[index] for index in ids if index not in (PAD, END))


def build_vocabulary(
    records: Sequence[Record], size: int, min_count: int = 1, inherited: Iterable[str] = ()
) -> Vocabulary:
    """The `size` commonest training words. `inherited` words, from a pretrained run, stay readable as inputs."""
    in_targets = Counter(word for record in records for word in tokenize(record.target))
    in_inputs = Counter(word for record in records for word in tokenize(f"{record.context} {record.event}"))
    counts = in_targets + in_inputs
    kept = sorted((word for word in counts if counts[word] >= min_count), key=lambda w: (-counts[w], w))[:size]
    outputs = [*SPECIAL_TOKENS, *(word for word in kept if in_targets[word] >= min_count)]
    relations = sorted({record.relation for record in records})
    markers = [relation_token(relation) for relation in relations if len(relations) > 1]
    inherited = (word for word in inherited if tokenize(word) == (word,))
    return Vocabulary(list(dict.fromkeys([*outputs, *markers, *kept, *inherited])), len(outputs))
