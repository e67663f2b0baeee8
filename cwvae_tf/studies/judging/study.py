"""A study's folder: `sheet.csv` and `instructions.txt` go to the raters, and `key.json` stays with you."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cwvae_tf.reports.spreadsheet import write_sheet
from data_prep.errors import InputError, blame
from data_prep.own import read_table
from data_prep.tables import Row, text_cell

FORMAT_VERSION = 1
SHEET, INSTRUCTIONS, KEY = "sheet.csv", "instructions.txt", "key.json"

Entry = dict[str, Any]  # One row of a sheet, with what the raters must not see.


def refuse_to_overwrite(folder: Path) -> None:
    """Raise an `InputError` if the folder has any of a study's files: filled sheets are useless without their key."""
    if taken := [name for name in (KEY, SHEET, INSTRUCTIONS) if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists, and filled sheets may depend on it. Give another --out.")


def write_study(
    folder: Path, about: dict[str, Any], entries: Sequence[Entry], columns: Sequence[str], how: str
) -> None:
    """Row ids carry a hash of the study, so a sheet of another study is never scored against this key."""
    refuse_to_overwrite(folder)
    mark = hashlib.sha256(json.dumps([about, entries]).encode()).hexdigest()[:4]
    by_id = {f"s{mark}-{number}": entry for number, entry in enumerate(entries, 1)}
    folder.mkdir(parents=True, exist_ok=True)
    key = {"format_version": FORMAT_VERSION, **about, "entries": by_id}
    (folder / KEY).write_text(json.dumps(key, indent=1, ensure_ascii=False), encoding="utf-8")
    (folder / INSTRUCTIONS).write_text(how, encoding="utf-8")
    rows = ([name, *(entry.get(column, "") for column in columns)] for name, entry in by_id.items())
    write_sheet(folder / SHEET, ["id", *columns], rows)


def read_key(folder: Path) -> dict[str, Any]:
    """The contents of key.json: what the study is of, and under `entries` each row by its id."""
    advice = "Give the folder that `outputs` or `pairs` wrote."
    with blame(folder / KEY, OSError, ValueError, KeyError, TypeError, advice=advice):
        key = json.loads((folder / KEY).read_text(encoding="utf-8"))
        if key["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder / KEY} was written by a newer cwvae_tf. Upgrade the package.")
        return key


def filled_rows(path: Path, entries: Mapping[str, Entry], columns: Sequence[str]) -> Iterator[tuple[Entry, Row]]:
    """One rater's rows, in any order. Each row of the study must be there once."""
    seen = set()
    for row in read_table(path, ["id", *columns]):
        name = text_cell(row, "id").lower()
        if name not in entries:
            raise InputError(f"{row[0]}: this study has no row with the id {name!r}. Is the sheet from another one?")
        if name in seen:
            raise InputError(f"{row[0]}: the id {name} comes twice. Give each rater's sheet as a file of its own.")
        seen.add(name)
        yield entries[name], row
    if missing := [name for name in entries if name not in seen]:
        raise InputError(f"{path} lacks {len(missing):,} of the study's rows, such as {missing[0]}.")


def answer(row: Row, column: str, meanings: Mapping[str, int], expected: str) -> int:
    """A rater's answer as a number. A spreadsheet may have turned 4 into 4.0, or 4,0."""
    text = text_cell(row, column)
    spelling = text.lower().replace(",", ".").removesuffix(".00").removesuffix(".0")
    if spelling not in meanings:
        raise InputError(f"{row[0]}: {column} must be {expected}, but it is {repr(text) if text else 'empty'}.")
    return meanings[spelling]


def one_to_five(row: Row, column: str) -> int:
    """A rating or a label from 1 to 5. Anything else is an `InputError` that names the row."""
    return answer(row, column, {str(number): number for number in range(1, 6)}, "a whole number from 1 to 5")


def vote(row: Row, column: str) -> int:
    """1 for yes and 0 for no, which may also be written y and n, 1 and 0, or true and false."""
    meanings = dict.fromkeys(["yes", "y", "1", "true"], 1) | dict.fromkeys(["no", "n", "0", "false"], 0)
    return answer(row, column, meanings, "yes or no")
