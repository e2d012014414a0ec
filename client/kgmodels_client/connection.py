"""The service's answers as records, and its lists across their pages."""

import uuid
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from kgmodels.errors import KgmodelsError
from kgmodels_client.base_record import Record
from kgmodels_client.errors import ServiceError
from kgmodels_client.transport import Transport

R = TypeVar("R", bound=Record)

PAGE_SIZE = 1000


class Page(Record):
    items: list[dict[str, Any]]
    total: int


class Connection(Transport):
    def get(self, kind: type[R], path: str, /, **query: object) -> R:
        return self.send(kind, "GET", path, params=query)

    def send(self, kind: type[R], method: str, path: str, **options: Any) -> R:
        return self.parse(kind, self.json(method, path, **options))

    def submit(self, kind: type[R], path: str, body: Mapping[str, object]) -> R:
        """Create something once, however often the request must be sent."""
        key = {"Idempotency-Key": str(uuid.uuid4())}
        return self.send(kind, "POST", path, body=body, headers=key, repeatable=True)

    def parse(self, kind: type[R], answer: object) -> R:
        try:
            return kind.model_validate(answer)
        except ValidationError as error:
            raise KgmodelsError(
                f"{self.url} did not answer with a {kind.__name__} as this client knows it. Check "
                "the address, and that both ends have the same version of kgmodels."
            ) from error

    def items(self, kind: type[R], path: str, most: int | None = None, **query: object) -> list[R]:
        return [self.parse(kind, item) for item in self.pages(path, most, **query)["items"]]

    def pages(self, path: str, most: int | None, **query: object) -> dict[str, Any]:
        """A list's last page, holding the first `most` items of all pages."""
        # By id, since an item that is added meanwhile pushes another onto the next page as well.
        found: dict[object, Any] = {}
        offset = 0
        while True:
            page = self.page(path, most and most - len(found), offset=offset, **query)
            for item in page.items:
                found.setdefault(item.get("id", object()), item)
            offset += len(page.items)
            enough = most is not None and len(found) >= most
            if enough or not page.items or offset >= page.total:
                return dict(page) | {"items": list(found.values())[:most]}

    def page(self, path: str, wanted: int | None = None, **query: object) -> Page:
        try:
            return self.get(Page, path, limit=min(wanted or PAGE_SIZE, PAGE_SIZE), **query)
        except ServiceError as error:
            if "KGMODELS_MAX_PAGE_SIZE" not in str(error):
                raise
            # This service allows only smaller pages, and its default size is within that.
            return self.get(Page, path, **query)


class Resource:
    """A group of the client's methods."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
