"""From named triples to numbers. Names are numbered in sorted order, so row order is forgotten."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgmodels.errors import GraphError
from kgmodels.graph.graph import Triples
from kgmodels.graph.reading.checks import loosely
from kgmodels.graph.reading.facts import Coded, code
from kgmodels.graph.reading.sources import Reading
from kgmodels.graph.vocabulary import Vocabulary
from kgmodels.graph.wording import count, quote, some


def number(files: Sequence[dict[str, Coded]]) -> tuple[pl.Series, pl.Series, list[Triples]]:
    """The entities' ids, the relations' ids, and each file's triples as positions in them."""
    entities, ends = _merged([file[role] for file in files for role in ("head", "tail")])
    relations, middles = _merged([file["relation"] for file in files])
    columns = zip(ends[::2], middles, ends[1::2], strict=True)
    return entities, relations, [np.stack(three, 1, dtype=np.int64) for three in columns]


def _merged(columns: list[Coded]) -> tuple[pl.Series, list[NDArray[np.uint32]]]:
    """The columns' distinct names in order, and each column as positions among them."""
    names = pl.concat([column.names for column in columns])
    distinct, codes = code(names)
    order = distinct.arg_sort()
    positions = order.arg_sort().to_numpy().take(codes)
    ends = np.cumsum([len(column.names) for column in columns])
    parts = zip(np.split(positions, ends[:-1]), columns, strict=True)
    return distinct.gather(order).rename("id"), [part.take(column.codes) for part, column in parts]


def vocabularies(
    entities: pl.Series,
    relations: pl.Series,
    reading: Reading,
    notes: list[str],
    earlier: tuple[Vocabulary, Vocabulary] | None = None,
) -> tuple[Vocabulary, Vocabulary]:
    """Attach text: the `entities` file's, else the triple files', else an earlier version's."""
    carried = [facts.texts for facts in reading.facts.values()]
    entity_texts, relation_texts = list(carried), list(carried)
    if reading.texts is not None:
        entity_texts.insert(0, reading.texts)
        notes += _unmatched(reading.texts["id"], entities, reading.texts_name)
    if earlier:
        entity_texts.append(_texts_of(earlier[0]))
        relation_texts.append(_texts_of(earlier[1]))
    iris = any(facts.iris for facts in reading.facts.values())
    if not iris:
        notes += _look_alikes(entities, "entity") + _look_alikes(relations, "relation")
    return _vocabulary(entities, entity_texts, iris), _vocabulary(relations, relation_texts, iris)


def _vocabulary(ids: pl.Series, texts: list[pl.DataFrame], iris: bool) -> Vocabulary:
    if not iris and not any(map(len, texts)):
        return Vocabulary(ids.to_list())
    merged = pl.concat(texts).group_by("id").agg(pl.all().drop_nulls().first())
    table = ids.to_frame().join(merged, on="id", how="left", maintain_order="left")
    if iris:
        last_part = pl.col("id").str.extract(r"([^/#]+)/?$")
        table = table.with_columns(pl.col("label").fill_null(last_part))
    names, labels, descriptions = (column.to_list() for column in table.fill_null(""))
    return Vocabulary(names, labels, descriptions)


def _texts_of(vocabulary: Vocabulary) -> pl.DataFrame:
    columns = {
        "id": vocabulary.ids,
        "label": vocabulary.labels,
        "description": vocabulary.descriptions,
    }
    return pl.DataFrame(columns).with_columns(pl.col("description").replace("", None))


def _unmatched(listed: pl.Series, entities: pl.Series, name: str) -> list[str]:
    unused = listed.filter(~listed.is_in(entities.implode()))
    if len(unused) == len(listed):
        raise GraphError(
            f"No id in {name} stands in a triple: it has ids such as {quote(listed[0])}, and the "
            f"triples have {quote(entities[0])}. Its columns are id, label and description."
        )
    if unused.is_empty():
        return []
    return [
        f"{name}: left out {count(len(unused), 'entity', 'entities')} that no triple names, "
        f"such as {quote(unused.sort()[0])}."
    ]


def _look_alikes(ids: pl.Series, kind: str) -> list[str]:
    """Ids are exact, but people who typed a file may have meant these as one."""
    keys = loosely(ids)
    if keys.n_unique() == len(keys):
        return []
    alike = keys.is_duplicated()
    example = ids.filter(keys == keys.filter(alike)[0]).to_list()
    return [
        f"{alike.sum():,} {kind} names differ only in letter case, letter width or a final "
        f"period, such as {some(example)}. They were kept apart: respell any that mean the same."
    ]
