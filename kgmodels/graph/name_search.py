"""Finding names in any letter case, quickly among millions.

All names are folded into one string, a line each, so that a search is `str.find` at the speed
of memory, and the index costs little more than the names themselves.
"""

import difflib
import unicodedata
from collections.abc import Iterator
from itertools import islice

import numpy as np

CANDIDATES = 200
"""The most hits of one pattern that are ranked, which bounds the work for a common text."""

LONGEST_COMPARED = 200


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\n", " ")


class NameSearch:
    def __init__(self, ids: list[str], labels: list[str]) -> None:
        own_id = np.flatnonzero([id_ != label for id_, label in zip(ids, labels, strict=True)])
        self._names = labels + [ids[i] for i in own_id.tolist()]
        self._owners = np.concatenate([np.arange(len(labels)), own_id])
        folded = list(map(fold, self._names))
        self._text = "\n" + "\n".join(folded) + "\n"
        lengths = np.fromiter(map(len, folded), np.int64, len(folded))
        self._ends = np.cumsum(lengths + 1)
        hashes = np.fromiter(map(hash, folded), np.int64, len(folded))
        self._by_hash = np.argsort(hashes)
        self._hashes = hashes[self._by_hash]

    def equal(self, name: str) -> list[int]:
        """Whose id or label this is, in any letter case."""
        key = fold(name.strip())
        first, last = (self._hashes.searchsorted(hash(key), side) for side in ("left", "right"))
        lines = [line for line in self._by_hash[first:last] if fold(self._names[line]) == key]
        return sorted({int(self._owners[line]) for line in lines})

    def containing(self, text: str, limit: int) -> list[int]:
        key = fold(text.strip())
        found = dict.fromkeys(self.equal(text))
        for pattern in (f"\n{key}", f" {key}", key):
            if len(found) >= limit:
                break
            lines = islice(self._lines_with(pattern), max(CANDIDATES, 2 * limit))
            shortest_first = sorted(lines, key=lambda line: len(self._names[line]))
            found.update(dict.fromkeys(self._owners[shortest_first].tolist()))
        return list(found)[:limit]

    def near(self, name: str, limit: int) -> list[str]:
        """Names that a slip of the keyboard could have turned into this one."""
        key = fold(name.strip())[:LONGEST_COMPARED]
        half, third = len(key) // 2, max(len(key) // 3, 1)
        # One slip leaves the start or the end intact. Short pieces catch more slips but match
        # more names, so the long pieces get their own share of the candidates.
        pieces = [key, f"\n{key[:-2]}", f"{key[2:]}\n", f"\n{key[:half]}", f"{key[half:]}\n"]
        pieces += [f"\n{key[:third]}", f"{key[-third:]}\n"]
        candidates = {
            fold(self._names[line])[:LONGEST_COMPARED]: self._names[line]
            for piece in dict.fromkeys(pieces)
            for line in islice(self._lines_with(piece), CANDIDATES)
        }
        close = difflib.get_close_matches(key, candidates, limit)
        longer = sorted((name for name in candidates if key and key in name), key=len)
        return [candidates[name] for name in dict.fromkeys(close + longer)][:limit]

    def _lines_with(self, pattern: str) -> Iterator[int]:
        start = 0
        while (hit := self._text.find(pattern, start)) >= 0:
            line = int(self._ends.searchsorted(hit, "right"))
            if line == len(self._names):
                return
            yield line
            start = int(self._ends[line])
