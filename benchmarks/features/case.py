"""One graph with its files, models and questions, which every interface is timed on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import polars as pl

from benchmarks.common import find_graph, timed
from benchmarks.stocking import distinct_queries, kept_model
from kgmodels.catalogue import catalogue
from kgmodels.graph import SPLITS, Graph

BATCH = 1000
SINGLE_QUERIES = 30
SMALL_DIM = 128
BRIEF_RUN = {"dim": SMALL_DIM, "epochs": 1}
COMPARED = ("complex", "distmult")
BUILT_ON = {"evidence": ["complex"], "ensemble": COMPARED}


@dataclass
class Case:
    name: str
    data: Path | None
    kept: Path
    scratch: Path

    @cached_property
    def graph(self) -> Graph:
        return find_graph(self.name, self.data)

    @cached_property
    def files(self) -> Path:
        """A folder of TSV files, as a user would have the graph."""
        folder, names = self.scratch / "files", self.graph.entities
        folder.mkdir()
        for split in SPLITS:
            triples = pl.DataFrame(self.graph.named(split), orient="row")
            triples.write_csv(folder / f"{split}.tsv", separator="\t", include_header=False)
        if self.graph.stats.described:
            texts = {"id": names.ids, "label": names.labels, "description": names.descriptions}
            pl.DataFrame(texts).write_csv(folder / "entities.csv")
        return folder

    @cached_property
    def models(self) -> dict[str, Path]:
        """By name, the folder of a model at its default size, or a small one for `large`."""
        folders = {}
        for name in sorted(catalogue(), key=lambda name: name in BUILT_ON):
            parts = [folders[part] for part in BUILT_ON.get(name, ())]
            size = (
                {"dim": SMALL_DIM} if self.name == "large" and not parts and name != "rules" else {}
            )
            folders[name] = kept_model(self.kept / name, self.graph, name, *parts, **size)
        return folders

    @cached_property
    def queries(self) -> list[dict[str, str]]:
        return distinct_queries(self.graph, BATCH)

    @cached_property
    def triples(self) -> list[tuple[str, str, str]]:
        return self.graph.named("train")[:BATCH]

    @cached_property
    def commonest_relation(self) -> str:
        return self.graph.relations.ids[np.bincount(self.graph.train[:, 1]).argmax()]


@dataclass
class Watch:
    """One interface's seconds, by feature."""

    seconds: dict[str, float] = field(default_factory=dict)

    def once(self, feature: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        result, self.seconds[feature] = timed(work, *arguments, **options)
        return result

    def warm(self, feature: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        """The median of three after a first go, unless that one takes over half a second."""
        self.once(feature, work, *arguments, **options)
        if self.seconds[feature] < 0.5:
            self.seconds[feature] = median(timed(work, *arguments, **options)[1] for _ in range(3))
