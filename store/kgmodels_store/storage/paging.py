from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

T = TypeVar("T")


@dataclass(frozen=True)
class Window:
    limit: int
    offset: int = 0

    def of(self, items: Sequence[T]) -> list[T]:
        return list(items[self.offset : self.offset + self.limit])


def page(session: Session, query: Select[T], window: Window) -> tuple[Sequence[T], int]:
    """The rows of `query` inside `window`, and how many there are in all."""
    total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
    return session.scalars(query.limit(window.limit).offset(window.offset)).all(), total or 0
