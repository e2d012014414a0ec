"""The ways to name runs, datasets and entities, and how a name enters an address."""

from collections.abc import Iterable
from typing import Literal
from urllib.parse import quote

from kgmodels.errors import KgmodelsError
from kgmodels_client.records import Dataset, Discovery, Run, Sweep

RunRef = Run | int | str
"""A run, its id, or an alias."""
DatasetRef = Dataset | int | str
"""A dataset, its id, `name@version`, or a name for its newest version."""
SweepRef = Sweep | int
DiscoveryRef = Discovery | int
Names = str | Iterable[str]
"""One name or several."""
Candidates = Literal["all", "seen"] | Iterable[str]
"""Every entity, those that train has in that role, or the ones named."""


def several(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def listed(candidates: Candidates) -> str | list[str]:
    return candidates if isinstance(candidates, str) else several(candidates)


def key(reference: object) -> int | str | None:
    """A record's id. Anything else names itself."""
    found = getattr(reference, "id", reference)
    return found if found is None or isinstance(found, int) else str(found)


def address(template: str, *references: object) -> str:
    names = [str(key(reference)) for reference in references]
    for name in names:
        # Even when escaped, these would lead to another route.
        if "/" in name or not name.strip("."):
            raise KgmodelsError(f"Nothing is called {name!r}: a name is not blank, and has no /.")
    return template.format(*(quote(name, safe="@", errors="replace") for name in names))
