"""The share of good outputs on 30 everyday sentences, from the stored labels: `python -m benchmarks.everyday`.

The sentences were written before any model had answered them, and nothing is tuned on them. The outputs are those of
`generate NAME --input sentences.txt -n 5 --decoding D`. They are model-labelled: a language model saw each question
with all the systems' outputs pooled and shuffled. An output is good if it is a sensible, likely, whole answer about the
right person, and neither vague nor the event over again. A need must come before the event, and an effect or a wish
after it. A wrong pronoun or an absent person is not good, nor is what is only possible. Each is judged alone, and once.
Good outputs that are one idea in other words share a number, so that a list of rewordings has few ideas.
`commonsense-unranked` is `commonsense` before it learned from judged outputs. Settings are chosen on dev.txt.
The shares move with the wording of these rules, so label a new system in one pool with the others.
"""

import csv
import gzip
import re
from pathlib import Path
from statistics import fmean

import numpy as np

from cwvae_tf.scoring.bootstrap import Blocks, Difference, block_draws, resampled, summary

Label = dict[str, str]
LITTER = re.compile(r"\bnone\b|\bperson ?[xy]\b|\b(to|a|the|be|of|and)$")


def lead(first: list[Label], second: list[Label]) -> Difference:
    """One system's share of good outputs minus another's, in points. Both meet the same resamples of the sentences."""
    events = list(dict.fromkeys(row["event"] for row in first))

    def by_sentence(rows: list[Label]) -> Blocks:
        places, points = [events.index(row["event"]) for row in rows], [100 * int(row["good"]) for row in rows]
        return {"totals": np.bincount(places, points).tolist(), "counts": np.bincount(places).tolist()}

    random = np.random.default_rng(0)
    times_drawn = block_draws(random, len(events))
    own, other = (resampled([[by_sentence(rows)]], times_drawn, random) for rows in (first, second))
    return summary(own - other)


def ideas_in_a_list(rows: list[Label]) -> float:
    """How many different good ideas one system has for a question, on average."""
    ideas = {(row["event"], row["relation"], row["idea"]) for row in rows if row["idea"]}
    return len(ideas) / len({(row["event"], row["relation"]) for row in rows})


def main() -> None:
    with gzip.open(Path(__file__).with_name("labels.csv.gz"), "rt", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    columns = ["System", "Outputs", "Good", "Of the subject", "Of others", "Good ideas in a list"]
    print("|", " | ".join([*columns, "`none`, fragments, placeholders"]), "|")
    print("|---|---:|---:|---:|---:|---:|---:|")
    systems = {
        name: [row for row in rows if row["system"] == name] for name in dict.fromkeys(r["system"] for r in rows)
    }
    for system, own in systems.items():
        shares = (fmean(int(r["good"]) for r in own if r["relation"].startswith(start)) for start in ("", "x", "o"))
        litter = sum(bool(LITTER.search(row["output"])) for row in own)
        cells = [f"{len(own):,}", *(f"{share:.0%}" for share in shares), f"{ideas_in_a_list(own):.2f}", str(litter)]
        print(f"| {system} | {' | '.join(cells)} |")
    best = max(systems, key=lambda name: fmean(int(row["good"]) for row in systems[name]))
    print(f"\nThe lead of {best} in points, with a 95% interval over sentences:")
    for other in (name for name in systems if name != best):
        print("- over {}: {:+.0f} ({:+.0f} to {:+.0f})".format(other, *lead(systems[best], systems[other])))


if __name__ == "__main__":
    main()
