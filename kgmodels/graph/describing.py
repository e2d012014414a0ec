"""Vocabularies from ids and from all that the files say of them: text, types and attributes."""

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading import values
from kgmodels.graph.reading.checks import loosely
from kgmodels.graph.reading.facts import ATTRIBUTE, LAST_PART, MOST_ATTRIBUTES, TEXTS, normalized
from kgmodels.graph.reading.sources import Reading
from kgmodels.graph.vocabulary import Attribute, Vocabulary
from kgmodels.graph.wording import count, quote, some

CODE = r"^[+-]?0\d|^\+\d+$|^\d{16,}$"
"""Digits that would not come back the same from a number: postcodes, telephones, long ids."""


def vocabularies(
    entities: pl.Series,
    relations: pl.Series,
    reading: Reading,
    notes: list[str],
    earlier: tuple[Vocabulary, Vocabulary] | None = None,
) -> tuple[Vocabulary, Vocabulary]:
    """Each value is the `entities` file's, else the triple files', else an earlier version's."""
    files = [facts for _, facts in reading.files]
    entity_texts = [texts for _, texts in reading.texts] + [facts.texts for facts in files]
    relation_texts = [facts.relation_texts for facts in files]
    _refuse_unrelated(reading.texts, entities)
    # RDF also describes its predicates and its axioms, which nobody expects among the entities.
    listed = [(facts.name, facts.texts) for facts in files if not facts.iris]
    for name, texts in reading.texts + listed:
        notes += _unmatched(texts["id"], entities, name)
    if earlier:
        entity_texts.append(_texts_of(earlier[0]))
        relation_texts.append(_texts_of(earlier[1]))
    iris = any(facts.iris for facts in files)
    if not iris:
        notes += _look_alikes(entities, "entity") + _look_alikes(relations, "relation")
    described = _vocabulary(entities, entity_texts, iris, notes)
    return (
        _with_types_spelled_alike(described, earlier[0] if earlier else None, notes),
        _vocabulary(relations, relation_texts, iris, notes),
    )


def _with_types_spelled_alike(
    names: Vocabulary, earlier: Vocabulary | None, notes: list[str]
) -> Vocabulary:
    """Types that differ only as by accident are one: as spelled earlier, or else most often."""
    if not any(names.types):
        return names
    types, usual = names.type_index, dict[str, str]()
    met = [*(earlier.type_index.counts if earlier else ()), *types.counts]
    pairs = zip(met, loosely(pl.Series(met)), strict=True)
    spelling = {name: usual.setdefault(key, name) for name, key in pairs}
    others = [name for name in types.counts if spelling[name] != name]
    if not others:
        return names
    notes.append(
        f"Respelled {count(len(others), 'type')} that differed from another only in letter case, "
        f"letter width or a final period, such as {quote(others[0])}."
    )
    respelled = {own: tuple(dict.fromkeys(spelling[n] for n in own)) for own in types.combinations}
    return names.with_types([respelled[own] for own in names.types])


def _vocabulary(
    ids: pl.Series, texts: list[pl.DataFrame], iris: bool, notes: list[str]
) -> Vocabulary:
    if not iris and not any(map(len, texts)):
        return Vocabulary(ids.to_list())
    merged = pl.concat(texts, how="diagonal")
    if not merged["id"].is_unique().all():
        merged = merged.group_by("id").agg(pl.all().drop_nulls().first())
    table = ids.to_frame().join(merged, on="id", how="left", maintain_order="left")
    if iris:
        table = table.with_columns(pl.col("label").fill_null(pl.col("id").str.extract(LAST_PART)))
    text = table.select(pl.col("id", "label", "description").fill_null(""))
    names, labels, descriptions = (column.to_list() for column in text)
    types = [found or () for found in table["types"].to_list()] if table["types"].count() else None
    filled = [column for column in table.drop(TEXTS.names()) if column.count()]
    by_use = [column.name for column in sorted(filled, key=lambda column: -column.count())]
    if rare := [name.removeprefix(ATTRIBUTE) for name in by_use[MOST_ATTRIBUTES:]]:
        notes.append(f"Kept {MOST_ATTRIBUTES} attributes, and left out {some(rare)}.")
    attributes = {
        column.name.removeprefix(ATTRIBUTE): _attribute(column)
        for column in filled
        if column.name in by_use[:MOST_ATTRIBUTES]
    }
    return Vocabulary(names, labels, descriptions, types, attributes)


def _attribute(texts: pl.Series) -> list[Attribute]:
    """Numbers if every value is one."""
    given = values.present(texts)
    numbers = values.numbers(given)
    are_numbers = 0 < numbers.count() == given.count() and not given.str.contains(CODE).any()
    return (numbers if are_numbers else normalized(texts)).to_list()


def attribute_column(name: str, values: list[Attribute]) -> pl.Series:
    """With whole numbers as such, so that a year is written without `.0`."""
    is_text = any(isinstance(value, str) for value in values)
    column = pl.Series(name, values, pl.String if is_text else pl.Float64, strict=False)
    is_whole = not is_text and ((column % 1 == 0) & (column.abs() < 1e15)).all()
    return column.cast(pl.Int64) if is_whole else column


def _texts_of(names: Vocabulary) -> pl.DataFrame:
    columns = names.ids, names.labels, names.descriptions, [list(t) or None for t in names.types]
    attributes = (attribute_column(ATTRIBUTE + n, found) for n, found in names.attributes.items())
    return pl.DataFrame(dict(zip(TEXTS, columns, strict=True)), TEXTS).with_columns(
        pl.col("description").replace("", None), *(found.cast(pl.String) for found in attributes)
    )


def _refuse_unrelated(tables: list[tuple[str, pl.DataFrame]], entities: pl.Series) -> None:
    listed = [(name, texts["id"]) for name, texts in tables if len(texts)]
    if listed and not any(ids.is_in(entities.implode()).any() for _, ids in listed):
        name, ids = listed[0]
        raise GraphError(
            f"No id in {name} stands in a triple: it has ids such as {quote(ids[0])}, and the "
            f"triples have {quote(entities[0])}. Its columns are id, label and description."
        )


def _unmatched(listed: pl.Series, entities: pl.Series, name: str) -> list[str]:
    unused = listed.filter(~listed.is_in(entities.implode())) if len(listed) else listed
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
