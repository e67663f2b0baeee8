"""What a user asks a run about, events or a corpus, checked against the run before its model loads."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import data_prep
from cwvae_tf.runs.folder import Description
from cwvae_tf.text.tokens import MAX_EVENT_TOKENS
from cwvae_tf.text.vocabulary import Vocabulary
from data_prep import Corpus, InputError, Record
from data_prep.errors import choose, notify
from data_prep.files import SourceFile
from data_prep.own import read_table
from data_prep.tables import MAX_LINE_CHARACTERS, read_lines, text_cell

MAX_REMARKS = 20


def is_list(value: Any) -> bool:
    """Whether an argument holds a value for each event, as a list, an array or a table's column does."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def side_by_side(**arguments: Any) -> list[tuple]:
    """A row of the arguments for each event. One that is no list is repeated."""
    lists = {name: list(value) for name, value in arguments.items() if is_list(value)}
    if len({len(values) for values in lists.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(values)}" for name, values in lists.items())
        raise InputError(f"Lists must be of one length, but {lengths}.")
    count = max(map(len, lists.values()), default=1)
    return list(zip(*(lists.get(name, [value] * count) for name, value in arguments.items()), strict=True))


def read_queries(path: Path) -> Iterator[tuple[str, Record]]:
    """Each event and where it stands. A `.txt` file has one a line; any other is a table with an `event` column."""
    if path.suffix.lower() in ("", ".txt", ".source"):
        for number, line in enumerate(read_lines(SourceFile(path)), 1):
            if line.strip():
                yield f"{path}, line {number}", Record(line.strip(), "")
    else:
        for row in read_table(path, ["event"]):
            yield row[0], Record(text_cell(row, "event"), "", text_cell(row, "relation"), text_cell(row, "context"))


def checked_relation(description: Description, relation: str | None) -> str:
    """The relation as the run spells it. A run that knows only one needs none named."""
    relations = description.data["relations"]
    if relation and not relations:
        raise InputError("This run was trained without relations. Leave the relation out.")
    if not relation and len(relations) > 1:
        raise InputError(f"This run knows several relations. Choose one: {', '.join(relations)}.")
    return choose("relation", relation, relations) if relation else "".join(relations)


def require_context(description: Description) -> None:
    """Refuse a run that has not learned to read a story."""
    if description.shape.context == "none":
        raise InputError("This run cannot read a context. That takes a cwvae trained or pretrained on stories.")


def checked_query(description: Description, event: str, relation: str | None, context: str | None = "") -> Record:
    """One event as a record without a target, if the run can answer it."""
    context = "" if context is None else context
    for what, text in (("An event", event), ("A context", context)):
        if not isinstance(text, str):
            raise InputError(f"{what} is one text, not a {type(text).__name__}.")
    if not event.strip():
        raise InputError("The event is empty.")
    if max(len(event), len(context)) > MAX_LINE_CHARACTERS:
        raise InputError(f"The event or its context is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    if context.strip():
        require_context(description)
    return Record(event, "", checked_relation(description, relation), context.strip())


def remarks(vocabulary: Vocabulary, query: Record) -> Iterator[str]:
    """What the model cannot see of a query."""
    for part, text in (("event", query.event), ("context", query.context)):
        tokens, name = (
            vocabulary.tokenizer.split(text),
            f"the {part} {text if len(text) <= 60 else text[:57] + '...'!r}",
        )
        if len(tokens) > MAX_EVENT_TOKENS:
            yield f"Note: {name} was cut from {len(tokens):,} words to its first {MAX_EVENT_TOKENS}."
        unknown = [word[:30] for word in dict.fromkeys(tokens[:MAX_EVENT_TOKENS]) if word not in vocabulary.ids]
        if tokens and not any(word in vocabulary.ids for word in tokens):
            yield f"Note: every word of {name} is unknown to this model, so the outputs cannot depend on it."
        elif unknown:
            yield f"Note: unknown words in {name}: {', '.join(unknown[:10])}{', ...' * (len(unknown) > 10)}"


def give_remarks(vocabulary: Vocabulary, queries: Collection[Record]) -> None:
    """Print the `remarks` on standard error: each once, and only the first few."""
    notes = list(dict.fromkeys(remark for query in queries for remark in remarks(vocabulary, query)))
    for note in notes[:MAX_REMARKS] + [f"And {len(notes) - MAX_REMARKS:,} more notes."] * (len(notes) > MAX_REMARKS):
        notify(note)


def corpus_for(description: Description, data: str | Path | None, relation: str | None) -> Corpus:
    """The run's own data unless other data is named. Either way, the run must know its relations."""
    if not (data or description.config.data):
        raise InputError("This run was saved without the name of its data. Name the data to score it on with --data.")
    corpus = data_prep.load(data or description.config.data, relation or description.config.relation)
    require_relations(description, corpus)
    return corpus


def require_relations(description: Description, corpus: Corpus) -> None:
    """Refuse a corpus that has a relation which the run does not know."""
    for name in corpus.relations or [""]:
        if checked_relation(description, name) != name:
            spellings = description.data["relations"]
            raise InputError(f"{corpus.name} must spell its relations as the run does: {spellings}.")
