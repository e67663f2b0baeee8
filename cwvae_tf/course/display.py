"""What a lesson shows besides pictures: the library's source, tables, notices and the verdicts on exercises."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
from IPython.display import HTML, Markdown, display

from cwvae_tf.course.exercises import PASSED, find_exercise

AS_TEXT = 'class="tex2jax_ignore mathjax_ignore"'  # Else two dollar signs would make a formula of what is between.
LEFT = 'style="text-align: left"'


def source_of(thing: Any) -> str:
    return textwrap.dedent(inspect.getsource(thing)).rstrip()


def show_source(*things: Any) -> None:
    """Display functions, methods or classes as they are in the installed library."""
    blocks = (f"`{thing.__module__}.{thing.__qualname__}`\n\n```python\n{source_of(thing)}\n```" for thing in things)
    display(Markdown("\n\n".join(blocks)))


def cell_html(value: Any, digits: int) -> str:
    if isinstance(value, float | np.floating):
        return f"<td>{value:z,.{digits}f}</td>"
    if isinstance(value, int | np.integer):
        return f"<td>{value:,}</td>"
    lines = value if isinstance(value, list) else [value]
    return f"<td {LEFT}>{'<br>'.join(escape(str(line)) for line in lines)}</td>"


def table_html(rows: Iterable[Mapping[str, Any]], digits: int = 2) -> str:
    rows = list(rows)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    is_number = {name for row in rows for name, value in row.items() if isinstance(value, int | float | np.number)}
    header = "".join(f"<th{f' {LEFT}' * (name not in is_number)}>{escape(name)}</th>" for name in columns)
    body = ("".join(cell_html(row.get(name, ""), digits) for name in columns) for row in rows)
    return f"<table {AS_TEXT}><tr>{header}</tr>{''.join(f'<tr>{row}</tr>' for row in body)}</table>"


def table(rows: Iterable[Mapping[str, Any]], digits: int = 2) -> None:
    """Display a row for each dictionary. A list in a cell gets a line for each entry."""
    rows = list(rows)
    lines = [" | ".join(f"{name}: {plain(value, digits)}" for name, value in row.items()) for row in rows]
    display({"text/html": table_html(rows, digits), "text/plain": "\n".join(lines)}, raw=True)


def plain(value: Any, digits: int) -> str:
    return f"{value:z.{digits}f}" if isinstance(value, float | np.floating) else str(value)


def warn(message: str) -> None:
    style = "background: #fff3cd; color: #222; border-left: 4px solid #d55e00; padding: 0.6em"
    display(HTML(f'<div {AS_TEXT} style="{style}"><b>Note.</b> {escape(message)}</div>'))


def folded(title: str, html: str) -> str:
    return f"<details><summary>{title}</summary>{html}</details>"


def with_code(text: str) -> str:
    """HTML of a text in which code stands between backticks."""
    parts = escape(text).split("`")
    return "".join(f"<code>{part}</code>" if number % 2 else part for number, part in enumerate(parts))


def check(answer: Callable[..., Any]) -> None:
    """Judge the answer to an exercise in one line, with hints, an example and the solution folded beneath."""
    exercise = find_exercise(answer.__name__)
    line = f"{exercise.name}: {(verdict := exercise.verdict(answer))}"
    hints = [] if verdict == PASSED else exercise.hints
    parts = [f"<p><b>{with_code(line)}</b></p>"]
    parts += [folded(f"Hint {number}", f"<p>{with_code(hint)}</p>") for number, hint in enumerate(hints, 1)]
    for title, code in (("Example", exercise.example), ("Solution", source_of(exercise.solution))):
        parts.append(folded(title, f"<pre><code>{escape(code)}</code></pre>"))
    display({"text/html": f"<div {AS_TEXT}>{''.join(parts)}</div>", "text/plain": line}, raw=True)
