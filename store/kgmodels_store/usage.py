"""What takes the space in the database."""

from collections import Counter, defaultdict

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kgmodels_store.tables import Artifact, Dataset, Run

KINDS = {"graph": "graphs", "model": "models", "state": "states"}


def by_dataset(session: Session) -> dict[str, Counter[str]]:
    """For each name, the bytes of its `graphs`, `models`, `states` and `other` files."""
    query = (
        select(Dataset.name, Artifact.name, func.sum(Artifact.size))
        .select_from(Artifact)
        .outerjoin(Run, Run.id == Artifact.run_id)
        .join(Dataset, Dataset.id == func.coalesce(Artifact.dataset_id, Run.dataset_id))
        .where(Artifact.state == "complete")
        .group_by(Dataset.name, Artifact.name)
    )
    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for dataset, artifact, size in session.execute(query):
        sizes[dataset][KINDS.get(artifact, "other")] += int(size or 0)
    return sizes
