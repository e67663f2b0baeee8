"""The share of good outputs on 30 everyday sentences, from the stored labels: `python -m benchmarks.everyday`.

The sentences were written before any model had answered them, and nothing is tuned on them. The outputs are those of
`generate NAME --input sentences.txt -n 5 --decoding D`. They are model-labelled: a language model saw each question
with all the systems' outputs pooled and shuffled. An output is good if it is a sensible, likely, whole answer about the
right person, and neither vague nor the event over again. A need must come before the event, and an effect or a wish
after it. A wrong pronoun or an absent person is not good, nor is what is only possible. Each is judged alone, and once.
The shares move with the wording of these rules, so label a new system in one pool with the others.
"""

import csv
import re
from pathlib import Path
from statistics import fmean

LITTER = re.compile(r"\bnone\b|\bperson ?[xy]\b|\b(to|a|the|be|of|and)$")


def main() -> None:
    with Path(__file__).with_name("labels.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    print("| System | Outputs | Good | Of the subject | Of others | `none`, fragments, placeholders |")
    print("|---|---:|---:|---:|---:|---:|")
    for system in dict.fromkeys(row["system"] for row in rows):
        own = [row for row in rows if row["system"] == system]
        shares = (fmean(int(r["good"]) for r in own if r["relation"].startswith(start)) for start in ("", "x", "o"))
        litter = sum(bool(LITTER.search(row["output"])) for row in own)
        print(f"| {system} | {len(own):,} | {' | '.join(f'{share:.0%}' for share in shares)} | {litter} |")


if __name__ == "__main__":
    main()
