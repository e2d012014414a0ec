"""The triples of one role: its files together, above the threshold, and in both directions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.graph import Graph
from kgmodels.graph.reading.facts import ASSERTING, Facts, code_columns
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.wording import count


def merged(
    role: str, files: list[Facts], options: EdgeOptions, earlier: Graph | None, notes: list[str]
) -> Facts:
    name = " and ".join(facts.name for facts in files) if len(files) < 3 else role
    triples = files[0].triples
    if len(files) > 1:
        triples = pl.concat([facts.triples for facts in files], how="diagonal_relaxed")
    if role in ASSERTING and options.min_weight is not None and "weight" in triples.columns:
        triples = _heavy(name, triples, options.min_weight, notes)
    relations = earlier.undirected if earlier else ()
    if options.undirected or relations or "undirected" in triples.columns:
        marked = (
            triples["undirected"].fill_null(False) if "undirected" in triples.columns else False
        )
        undirected = pl.col("relation").is_in(relations) | marked | options.undirected
        triples = _both_ways(name, triples.with_columns(undirected=undirected), notes)
    if triples is files[0].triples:
        return files[0]
    return replace(files[0], name=name, triples=triples, coded=code_columns(triples))


def undirected_relations(
    files: Mapping[str, Facts], edges: Literal["some", "all"]
) -> tuple[str, ...]:
    """Those of which some edges, or all, are undirected."""
    tables = [facts.triples for role, facts in files.items() if role in ASSERTING]
    if not any("undirected" in table.columns for table in tables):
        return ()
    rows = pl.concat(tables, how="diagonal_relaxed").select(
        "relation", pl.col("undirected").fill_null(False)
    )
    mark = pl.col("undirected")
    found = rows.group_by("relation").agg(mark.all() if edges == "all" else mark.any())
    return tuple(found.filter(mark)["relation"].sort())


def _heavy(name: str, triples: pl.DataFrame, least: float, notes: list[str]) -> pl.DataFrame:
    """A row without a weight stays."""
    kept = triples.filter(pl.col("weight").fill_null(least) >= least)
    if kept.is_empty():
        raise GraphError(
            f"No weight in {name} reaches `min_weight`, which is {least:g}. "
            f"The highest is {triples['weight'].to_numpy().max():g}."
        )
    light = count(len(triples) - len(kept), "row")
    notes.append(f"{name}: left out {light} with a weight below {least:g}.")
    return kept


def _both_ways(name: str, triples: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The mirrors have no `line`, which tells them from the file's own rows."""
    undirected = triples.filter("undirected")
    if len(undirected):
        notes.append(
            f"{name}: {count(len(undirected), 'undirected edge')}, each known in both directions."
        )
    mirrors = undirected.with_columns(head="tail", tail="head").drop("line")
    return pl.concat([triples, mirrors], how="diagonal")
