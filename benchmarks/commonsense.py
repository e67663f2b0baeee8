"""How long five outputs for each of nine relations take: `python -m benchmarks.commonsense [RUN]`."""

import argparse
import time
from statistics import median

import cwvae_tf

EVENTS = [
    "Tom misses the bus",
    "I plant a tree",
    "She sells her old car",
    "Omar reads a book to his son",
    "We move house",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commonsense", description=__doc__)
    parser.add_argument("run", metavar="RUN", nargs="?", default="commonsense", help="default: commonsense")
    name = parser.parse_args().run
    cwvae_tf.keep_freed_memory()
    started, seconds = time.perf_counter(), []
    run = cwvae_tf.load(name)
    print(f"Loading: {time.perf_counter() - started:.0f} s")
    for event in ["Maria quits her job", *EVENTS]:
        started = time.perf_counter()
        run.generate(event, 5, relation=run.relations, probabilities=True)
        seconds.append(time.perf_counter() - started)
    first, *later = seconds
    print(f"The first event, with compiling: {first:.0f} s")
    print(f"Each later one: {median(later):.1f} s ({min(later):.1f} to {max(later):.1f})")


if __name__ == "__main__":
    main()
