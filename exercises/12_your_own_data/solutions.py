"""Lesson 12: the solutions. stubs.py says what each function is for."""

from collections import Counter


def split_by_source(sources: list[str], share: float) -> list[int]:
    held: list[int] = []
    for name in sorted(set(sources)):
        if len(held) < share * len(sources):
            held += [row for row, source in enumerate(sources) if source == name]
    return sorted(held)


def unknown_share(train: list[str], dev: list[str], min_count: int) -> float:
    counts, words = Counter(" ".join(train).split()), " ".join(dev).split()
    return sum(counts[word] < min_count for word in words) / len(words)
