"""Finding runs by parts of words, without reading every run.

Models, recipes and devices have a handful of distinct values, so words are matched against those
and the runs come from an index. Only the runs that have notes, tags or aliases are read.
"""

from collections.abc import Sequence

from sqlalchemy import CompoundSelect, func, intersect, select, union_all
from sqlalchemy.orm import InstrumentedAttribute, Session

from kgmodels_store.datasets.datasets import as_id
from kgmodels_store.tables import Alias, Run, Tag
from kgmodels_store.tables.runs import HAS_NOTES


def mentioning(session: Session, dataset_id: int, words: Sequence[str]) -> CompoundSelect[int]:
    """The ids of runs that have all the words. Some may belong to other datasets."""
    columns = (Run.model, Run.recipe, Run.device_name)
    values = {column: _distinct(session, column, dataset_id) for column in columns}
    aliased = select(Alias.run_id).where(Alias.is_current)

    def with_word(word: str) -> CompoundSelect[int]:
        parts = [
            select(Tag.run_id).where(Tag.name.icontains(word, autoescape=True)),
            aliased.where(Alias.name.icontains(word, autoescape=True)),
            select(Run.id).where(HAS_NOTES, Run.notes.icontains(word, autoescape=True)),
            select(Run.id).where(Run.id == (as_id(word) or 0)),
        ]
        for column, known in values.items():
            # The model shown as R-GCN is stored as rgcn.
            wanted = (word.replace("-", "") or word) if column is Run.model else word
            if found := [value for value in known if wanted.lower() in value.lower()]:
                parts.append(select(Run.id).where(Run.dataset_id == dataset_id, column.in_(found)))
        return union_all(*parts)

    return intersect(*(with_word(word).subquery().select() for word in words))


def _distinct(
    session: Session, column: InstrumentedAttribute[str | None], dataset_id: int
) -> list[str]:
    """Hops along the index from one value to the next, where DISTINCT would read all of it."""
    least = select(func.min(column).label("value")).where(Run.dataset_id == dataset_id)
    hops = least.cte(recursive=True)
    following = least.where(column > hops.c.value).correlate(hops).scalar_subquery()
    hops = hops.union_all(select(following).where(hops.c.value.is_not(None)))
    return list(filter(None, session.scalars(select(hops.c.value))))
