"""Lesson 12: Your own data. Fill these in, then run `pytest exercises/12_your_own_data`."""


def split_by_source(sources: list[str], share: float) -> list[int]:
    """The indices, in rising order, of the rows to hold out. `sources` says where each row came from.

    Take whole sources, in alphabetical order, until at least `share` of the rows are held out. (7 minutes)
    """
    raise NotImplementedError


def unknown_share(train: list[str], dev: list[str], min_count: int) -> float:
    """The share of dev's words, repeats counted, that train has fewer than `min_count` times.

    Both are lists of texts in lower case. Split a text at spaces. (5 minutes)
    """
    raise NotImplementedError
