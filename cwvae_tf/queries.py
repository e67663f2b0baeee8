"""What a user asks a run about, events or a corpus, checked against the run before its model loads."""

from collections.abc import Iterator
from pathlib import Path

import data_prep
from cwvae_tf.folder import Description
from cwvae_tf.text.tokens import MAX_EVENT_TOKENS, tokenize
from cwvae_tf.text.vocabulary import Vocabulary
from data_prep import Corpus, InputError, Record
from data_prep.errors import choose
from data_prep.files import SourceFile
from data_prep.own import read_table
from data_prep.tables import MAX_LINE_CHARACTERS, read_lines, text_cell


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
    relations = description.data["relations"]
    if relation and not relations:
        raise InputError("This run was trained without relations. Leave the relation out.")
    if not relation and len(relations) > 1:
        raise InputError(f"This run knows several relations. Choose one: {', '.join(relations)}.")
    return choose("relation", relation, relations) if relation else "".join(relations)


def require_context(description: Description) -> None:
    if description.shape.context == "none":
        raise InputError("This run cannot read a context. That takes a cwvae trained or pretrained on stories.")


def checked_query(description: Description, event: str, relation: str | None, context: str = "") -> Record:
    if not isinstance(event, str):
        raise InputError(f"An event is one text, not a {type(event).__name__}.")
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
        tokens, name = tokenize(text), f"the {part} {text if len(text) <= 60 else text[:57] + '...'!r}"
        if len(tokens) > MAX_EVENT_TOKENS:
            yield f"Note: {name} was cut from {len(tokens):,} words to its first {MAX_EVENT_TOKENS}."
        unknown = [word[:30] for word in dict.fromkeys(tokens[:MAX_EVENT_TOKENS]) if word not in vocabulary.ids]
        if tokens and not any(word in vocabulary.ids for word in tokens):
            yield f"Note: every word of {name} is unknown to this model, so the outputs cannot depend on it."
        elif unknown:
            yield f"Note: unknown words in {name}: {', '.join(unknown[:10])}{', ...' * (len(unknown) > 10)}"


def corpus_for(description: Description, data: str | Path | None, relation: str | None) -> Corpus:
    """The run's own data unless other data is named. Either way, the run must know its relations."""
    corpus = data_prep.load(data or description.config.data, relation or description.config.relation)
    for name in corpus.relations or [""]:
        if checked_relation(description, name) != name:
            raise InputError(
                f"{corpus.name} must spell its relations as the run does: {description.data['relations']}."
            )
    return corpus
