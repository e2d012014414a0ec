"""Finding names in any letter case and with or without accents, quickly among millions.

All names are folded into one string, a line each, so that a search is `str.find` at the speed
of memory, and the index costs little more than the names themselves.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import numpy as np

CANDIDATES = 200
"""The most hits of one pattern that are ranked, which bounds the work for a common text."""

LONGEST_COMPARED = 200

# Only the marks that Latin, Greek and Cyrillic use: those of other scripts are vowels.
_ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode gives these no base letter.
_SPELLINGS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
_SPELLED = re.compile(f"[{''.join(_SPELLINGS)}]")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\n", " ")


def unaccented(text: str) -> str:
    """Folded further, for searching. Names that differ only by accents are still two names."""
    folded = fold(text)
    if folded.isascii():
        return folded
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", folded))
    return _SPELLED.sub(lambda letter: _SPELLINGS[letter[0]], bare)


class NameSearch:
    def __init__(self, ids: list[str], labels: list[str]) -> None:
        own_id = np.flatnonzero([id_ != label for id_, label in zip(ids, labels, strict=True)])
        self._names = labels + [ids[i] for i in own_id.tolist()]
        self._owners = np.concatenate([np.arange(len(labels)), own_id])
        folded = list(map(unaccented, self._names))
        self._text = "\n" + "\n".join(folded) + "\n"
        lengths = np.fromiter(map(len, folded), np.int64, len(folded))
        self._ends = np.cumsum(lengths + 1)
        hashes = np.fromiter(map(hash, folded), np.int64, len(folded))
        self._by_hash = np.argsort(hashes)
        self._hashes = hashes[self._by_hash]

    def extended(self, ids: list[str], first: int) -> "NameSearch":
        """With these ids as well, at the positions from `first` on. Only they are folded."""
        joined = NameSearch(ids, ids)
        places = self._hashes.searchsorted(joined._hashes)
        joined._hashes = np.insert(self._hashes, places, joined._hashes)
        joined._by_hash = np.insert(self._by_hash, places, joined._by_hash + len(self._names))
        joined._owners = np.concatenate([self._owners, joined._owners + first])
        joined._ends = np.concatenate([self._ends, joined._ends + len(self._text) - 1])
        joined._names, joined._text = self._names + ids, self._text + joined._text[1:]
        return joined

    def equal(self, name: str) -> list[int]:
        """Whose id or label this is, in any letter case."""
        key = fold(name.strip())
        lines = [line for line in self._lines_like(name) if fold(self._names[line]) == key]
        return sorted({int(self._owners[line]) for line in lines})

    def containing(self, text: str, limit: int) -> list[int]:
        key = unaccented(text.strip())
        found = dict.fromkeys([*self.equal(text), *self._owners[self._lines_like(text)].tolist()])
        for pattern in (f"\n{key}", f" {key}", key):
            if len(found) >= limit:
                break
            lines = islice(self._lines_with(pattern), max(CANDIDATES, 2 * limit))
            shortest_first = sorted(lines, key=lambda line: len(self._names[line]))
            found.update(dict.fromkeys(self._owners[shortest_first].tolist()))
        return list(found)[:limit]

    def near(self, name: str, limit: int) -> list[str]:
        """Names that a slip of the keyboard could have turned into this one."""
        key = unaccented(name.strip())[:LONGEST_COMPARED]
        half, third = len(key) // 2, max(len(key) // 3, 1)
        # One slip leaves the start or the end intact. Short pieces catch more slips but match
        # more names, so the long pieces get their own share of the candidates.
        pieces = [key, f"\n{key[:-2]}", f"{key[2:]}\n", f"\n{key[:half]}", f"{key[half:]}\n"]
        pieces += [f"\n{key[:third]}", f"{key[-third:]}\n"]
        candidates = {
            unaccented(self._names[line])[:LONGEST_COMPARED]: self._names[line]
            for piece in dict.fromkeys(pieces)
            for line in islice(self._lines_with(piece), CANDIDATES)
        }
        close = difflib.get_close_matches(key, candidates, limit)
        longer = sorted((name for name in candidates if key and key in name), key=len)
        return [candidates[name] for name in dict.fromkeys(close + longer)][:limit]

    def _lines_like(self, name: str) -> list[int]:
        """The lines that hold this whole name, whatever its accents."""
        key = hash(unaccented(name.strip()))
        first, last = (self._hashes.searchsorted(key, side) for side in ("left", "right"))
        return sorted(self._by_hash[first:last].tolist())

    def _lines_with(self, pattern: str) -> Iterator[int]:
        start = 0
        while (hit := self._text.find(pattern, start)) >= 0:
            line = int(self._ends.searchsorted(hit, "right"))
            if line == len(self._names):
                return
            yield line
            start = int(self._ends[line])
