"""Run every check on a model, and report each failure with its cause."""

import os
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from cwvae_tf.config.plugins import place_of
from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.testing import trained, untrained
from cwvae_tf.testing.subject import Failure, Subject, subject_config
from data_prep import InputError
from data_prep.errors import notify


class ModelCheckError(AssertionError):
    """`failures` has the cause of each failed check, by the property that it checks."""

    def __init__(self, model: str, failures: dict[str, str]) -> None:
        self.failures = failures
        lines = (
            f"- {name}\n{textwrap.fill(cause, 110, initial_indent='  ', subsequent_indent='  ')}"
            for name, cause in failures.items()
        )
        super().__init__("\n".join([f"{model} fails {len(failures)} of its checks:", *lines]))


def cause_of(error: Exception) -> str:
    """A check's own words, or else the error and the line of the user's code that led to it."""
    if isinstance(error, Failure):
        return str(error)
    text = re.sub(r"\x1b\[\d+m", "", str(error)).partition("Arguments received by")[0]  # Keras adds both.
    is_unencoded = isinstance(error, KeyError) and text in ("'target'", "'context'")
    advice = f". To read the {text[1:-1]}, list it in `encodes`. `start` never has the target." * is_unencoded
    return f"It raised {type(error).__name__}{place_of(error)}: {' '.join(text.split())[:500]}{advice}"


def name_of(model: str | type) -> str:
    """A registered model's name, from that name or from its class."""
    if isinstance(model, str):
        return MODEL_REGISTRY.choose(model)
    if names := [name for name, entry in MODEL_REGISTRY.items() if entry and entry.model_class is model]:
        return min(names, key=len)
    raise InputError(
        f'{getattr(model, "__name__", model)} is not registered. Put @cwvae_tf.register_model("NAME") on it.'
    )


def check_model(model: str | type, *, train: bool = True, **settings: Any) -> None:
    """Check a registered model at a tiny size, in about a minute. `ModelCheckError` names every failure.

    `settings` replace the tiny ones, for a model that needs other sizes. Without `train`, it takes a few seconds
    and leaves out the checks that need a training run. Each property is listed on standard error as it is checked.
    """
    if os.environ.get(trained.IS_CHILD):  # The new process of one of the checks is importing the user's file.
        return
    name, failures = name_of(model), {}
    config = subject_config(name, settings)

    def run(checks: Iterator[tuple[str, Callable[[], str | None]]]) -> None:
        for wanted, check in checks:
            try:
                remark = check()
                notify(f"ok    {wanted}" + (f" ({remark})" if remark else ""))
            except Exception as error:
                failures[wanted] = cause_of(error)
                notify(f"FAIL  {wanted}")

    subject = Subject(config)
    run(iter([("It builds, and its loss terms have the right names and shapes", subject.build)]))
    if not failures:  # Every other check would fail in the same way.
        run(untrained.checks(subject))
        run(trained.checks(name, settings) if train else iter(()))
    if failures:
        raise ModelCheckError(name, failures)
