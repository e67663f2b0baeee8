"""Results: one small JSON file for each finished run. Tables, verdicts and the manual's figures are made from them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cwvae_tf.studies.design import Job, Row, Section
from data_prep.errors import InputError, blame

FORMAT_VERSION = 1
MAX_SEEDS = 100
PACKAGE = Path(__file__).parents[1]
# An installed package carries the repository's results/ inside it.
OURS = PACKAGE / "results" if (PACKAGE / "results").is_dir() else PACKAGE.parent / "results"

Result = dict[str, Any]


def rounded(content: Any) -> Any:
    """Six significant digits are more than any score here deserves."""
    return json.loads(json.dumps(content), parse_float=lambda text: float(f"{float(text):.6g}"))


def compact(content: Any, indent: str = "") -> str:
    """JSON with a line for each innermost group: short, and still readable in a diff."""
    if not isinstance(content, dict) or not any(isinstance(value, dict) for value in content.values()):
        return json.dumps(content)
    lines = (f"{indent} {json.dumps(key)}: {compact(value, indent + ' ')}" for key, value in content.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


@dataclass(frozen=True)
class Store:
    """A folder of results, with a file for each finished job. Without `path`, the project's own."""

    path: Path = OURS

    def file(self, job: Job) -> Path:
        """Where the job's result is kept, whether or not it is there yet."""
        return self.path / f"{job.name}.json"

    def has(self, job: Job) -> bool:
        """Whether the job has a result, and so need not be run."""
        return self.file(job).is_file()

    def read(self, job: Job) -> Result:
        """A finished job's result. A file that is damaged, or in a newer format, is an `InputError`."""
        file = self.file(job)
        with blame(file, ValueError, KeyError, TypeError, advice="Delete it, and `reproduce` makes it again."):
            result = json.loads(file.read_text(encoding="utf-8"))
            if result["format_version"] > FORMAT_VERSION:
                raise InputError(f"{file} was written by a newer cwvae_tf. Upgrade the package.")
            return result

    def write(self, job: Job, result: Result) -> None:
        """Save a result, rounded. It appears under its name only when it is whole."""
        self.file(job).parent.mkdir(parents=True, exist_ok=True)
        scratch = self.file(job).with_suffix(".new")
        scratch.write_text(compact({"format_version": FORMAT_VERSION} | rounded(result)) + "\n", encoding="utf-8")
        scratch.replace(self.file(job))

    def seeds(self, section: Section, row: Row, relation: str, at_most: int | None = None) -> list[Result]:
        """The results of one cell, by seed."""
        jobs = (section.job(row, relation, seed) for seed in range(at_most or MAX_SEEDS))
        return [self.read(job) for job in jobs if self.has(job)]


def published(data: str) -> dict[str, Any]:
    """The papers' own figures for a corpus, or nothing for one that they do not use."""
    return json.loads((OURS / "published.json").read_text(encoding="utf-8")).get(data, {})
