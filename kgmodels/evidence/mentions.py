"""Which entities' labels occur in which others' labels and descriptions."""

from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from kgmodels.evidence.adjacency import Floats
from kgmodels.graph import Vocabulary
from kgmodels.queries import Ids
from kgmodels.sentences import readable_labels, words

KINDS = 5
"""The other's label in this one's label, and in its description; the same the other way round; and
being the same entity. A mention counts 1 at the start of a text, and less further in."""

_MOST_WORDS, _LONGEST_LABEL = 64, 6
_ENDINGS = "ations", "ation", "ness", "ment", "ing", "ion", "ity", "ies", "ers", "ed", "er", "ly"

Phrase = tuple[str, ...]


@lru_cache(2**16)
def stem(word: str) -> str:
    """Crude, and for English. Elsewhere it does little harm, as both sides are cut alike."""
    for ending in (*_ENDINGS, "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


def _phrase(text: str) -> Phrase:
    return tuple(map(stem, words(text[: 16 * _MOST_WORDS])[:_MOST_WORDS]))


def _worth(position: int) -> float:
    return 1 / (1 + position / 8)


class Mentions:
    """Many entities may share a label, so texts are matched with each distinct one."""

    def __init__(self, labels: Sequence[str], descriptions: Sequence[str]) -> None:
        fields = [list(map(_phrase, texts)) for texts in (labels, descriptions)]
        self._numbers = {label: number for number, label in enumerate(dict.fromkeys(fields[0]))}
        self._starts = {label[:n] for label in self._numbers for n in range(1, _LONGEST_LABEL + 1)}
        self._label_of = np.array([self._numbers[label] for label in fields[0]])
        cells = np.ones(len(labels), np.float32), (self._label_of, np.arange(len(labels)))
        self._bearers = sparse.csr_array(cells)
        self._contained = list(map(self._labels_in, fields))
        self._containing = [matrix.T.tocsr() for matrix in self._contained]
        self._same = sparse.eye_array(len(labels), dtype=np.float32, format="csr")
        self._spaced = [[f" {' '.join(text)} " for text in texts] for texts in fields]

    def of(self, anchors: Ids) -> list[sparse.csr_array]:
        """For each of the kinds, [anchors, entities]."""
        named = [matrix[anchors] @ self._bearers for matrix in self._contained]
        naming = [matrix[self._label_of[anchors]] for matrix in self._containing]
        return [*named, *naming, self._same[anchors]]

    def of_new(self, label: str, description: str) -> Floats:
        """[kinds, entities], for an entity that the graph lacks."""
        found, own = np.zeros((KINDS, len(self._label_of)), np.float32), _phrase(label)
        found[:2] = (self._labels_in([own, _phrase(description)]) @ self._bearers).toarray()
        wanted = f" {' '.join(own)} "
        for kind, texts in enumerate(self._spaced if 0 < len(own) <= _LONGEST_LABEL else (), 2):
            for entity, text in enumerate(texts):
                if (place := text.find(wanted)) >= 0:
                    found[kind, entity] = _worth(text.count(" ", 0, place))
        return found

    def _labels_in(self, texts: Sequence[Phrase]) -> sparse.csr_array:
        """[texts, labels], by each label's first occurrence."""
        columns, values, ends = list[int](), list[float](), [0]
        for text in texts:
            found: dict[int, float] = {}
            for start in range(len(text)):
                for end in range(start + 1, len(text) + 1):
                    if (phrase := text[start:end]) not in self._starts:
                        break
                    if phrase in self._numbers:
                        found.setdefault(self._numbers[phrase], _worth(start))
            columns += found
            values += found.values()
            ends.append(len(columns))
        arrays = np.array(values, np.float32), np.array(columns, np.int64), np.array(ends)
        return sparse.csr_array(arrays, (len(texts), len(self._numbers)))


_built: WeakKeyDictionary[Vocabulary, Mentions] = WeakKeyDictionary()


def mentions_of(entities: Vocabulary) -> Mentions:
    if entities not in _built:
        _built[entities] = Mentions(readable_labels(entities), entities.descriptions)
    return _built[entities]
