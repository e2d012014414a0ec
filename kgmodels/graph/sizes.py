"""How many triples a drawn valid or test split should have."""

from collections.abc import Mapping, Sequence

from kgmodels.errors import GraphError
from kgmodels.graph.graph import HELD_OUT, Split
from kgmodels.graph.wording import count

SHARE = 0.1
MOST_HELD_OUT = 20_000
"""Per split, by default. More would slow every validation, and hardly sharpen its figure."""

Sizes = Mapping[Split, float]
"""For each split whose size was chosen: a share below 1, or a count."""


def chosen_sizes(valid_size: float | None, test_size: float | None) -> Sizes:
    sizes = {}
    for split, size in zip(HELD_OUT, (valid_size, test_size), strict=True):
        if size is None:
            continue
        if not (0 <= size < 1 or (size >= 1 and size % 1 == 0)):
            raise GraphError(
                f"`{split}_size` is {size:g}, but must be a share below 1 such as 0.05, a whole "
                "number of triples, or 0 for none."
            )
        sizes[split] = float(size)
    return sizes


def size_among(triples: int, size: float | None) -> int:
    """A split's size as a count, where it is drawn from so many triples."""
    if size is None:
        return min(size_among(triples, SHARE), MOST_HELD_OUT)
    return max(round(triples * size), 1) if 0 < size < 1 else int(size)


def wanted_counts(triples: int, sizes: Sizes, drawn: Sequence[Split]) -> tuple[int, int]:
    """The counts for a new graph's valid and test."""
    for split in sizes:
        if split not in drawn:
            raise GraphError(
                f"`{split}_size` is for a split that kgmodels draws, but {split} was given. "
                "Leave one of them out."
            )
    valid, test = (size_among(triples, sizes.get(split)) * (split in drawn) for split in HELD_OUT)
    if sizes and valid + test >= triples:
        raise GraphError(
            f"Holding out {valid:,} for valid and {test:,} for test would leave none of the "
            f"{count(triples, 'triple')} to train on. Lower `valid_size` or `test_size`."
        )
    return valid, test
