"""False triples for valid and test. They are never trained on, and add no name to the graph."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph import splitting
from kgmodels.graph.graph import HELD_OUT, ROLES, SPLITS, Graph, Split, Triples
from kgmodels.graph.keys import Keys, TripleKeys, among
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.wording import count, quote


def with_negatives(graph: Graph, false: Mapping[Split, pl.DataFrame], seed: int) -> Graph:
    """`false` has named triples by split. Train's are shared between the drawn splits."""
    if not any(map(len, false.values())):
        return graph
    notes = list(graph.notes)
    coder = TripleKeys(len(graph.entities), len(graph.relations))
    keys = _false_keys(graph, false, coder, notes)
    # As with facts, a triple stands in one split only: test before valid.
    twice = among(keys["valid"], keys["test"])
    keys["valid"] = keys["valid"][~twice]
    _note(notes, int(twice.sum()), "of valid that test also holds")
    unplaced = np.setdiff1d(keys["train"], np.concatenate([keys["valid"], keys["test"]]))
    dealt = _deal(graph, coder.triples(unplaced), seed, notes)

    placed = {}
    for split in HELD_OUT:
        placed[split] = coder.triples(np.union1d(keys[split], coder.of(dealt[split])))
        if not len(graph.triples(split)):
            _note(notes, len(placed[split]), f"of {split}, which has no true ones")
            placed[split] = placed[split][:0]
    valid, test = placed.values()
    if len(test) and len(graph.valid) and not len(valid):
        notes.append(
            "Valid has no false triples, so thresholds for true or false are chosen against "
            "corrupted copies of its true ones."
        )
    return replace(graph, valid_negatives=valid, test_negatives=test, notes=tuple(notes))


def refuse_unrelated(graph: Graph, file: Facts) -> None:
    numbered = _numbered(graph, file.triples)
    if (numbered.min(axis=1) < 0).all():
        raise GraphError(
            f"Every triple in {file.name} names an entity or relation that the graph lacks, such "
            f"as {_first_unknown(file.triples, numbered)}. Check that the files spell names alike."
        )


def _false_keys(
    graph: Graph, false: Mapping[Split, pl.DataFrame], coder: TripleKeys, notes: list[str]
) -> dict[Split, Keys]:
    """Those that a model can score, and that no split holds as a fact."""
    facts = coder.distinct(graph.facts)
    keys: dict[Split, Keys] = dict.fromkeys(SPLITS, np.zeros(0, np.int64))
    for split, named in false.items():
        where = f"of {split} " * (split != "train")
        numbered = _numbered(graph, named)
        known = numbered.min(axis=1, initial=0) >= 0
        if unknown := int((~known).sum()):
            example = _first_unknown(named, numbered)
            _note(notes, unknown, f"{where}with a name that no fact has, such as {example}")
        distinct = coder.distinct(numbered[known])
        _note(notes, int(known.sum()) - len(distinct), f"{where}as duplicates")
        is_fact = among(distinct, facts)
        for head, relation, tail in coder.triples(distinct[is_fact][:1]):
            ids = graph.entities.ids
            example = quote(f"{ids[head]} {graph.relations.ids[relation]} {ids[tail]}")
            _note(
                notes, int(is_fact.sum()), f"{where}that the graph has as true, such as {example}"
            )
        keys[split] = distinct[~is_fact]
    return keys


def _deal(graph: Graph, triples: Triples, seed: int, notes: list[str]) -> dict[Split, Triples]:
    """Each relation's triples go to the drawn splits in proportion to those splits' sizes."""
    valid, test = (len(graph.triples(split)) * (split in graph.drawn) for split in HELD_OUT)
    if not valid + test:
        _note(notes, len(triples), "among the training triples, since no split was drawn")
        return dict.fromkeys(HELD_OUT, triples[:0])
    asked = splitting.eligible(triples, graph.relations.positions(graph.held_out).tolist())
    _note(notes, int((~asked).sum()), "of relations that are not held out")
    random = np.random.default_rng(seed)
    triples = random.permutation(triples[asked])
    triples = triples[np.argsort(triples[:, 1], kind="stable")]
    steps = np.arange(len(triples)) * valid + random.integers(valid + test)
    to_valid = steps % (valid + test) < valid
    if len(triples):
        notes.append(
            f"Of {count(len(triples), 'false triple')}, {to_valid.sum():,} went to valid and "
            f"{(~to_valid).sum():,} to test."
        )
    return {"valid": triples[to_valid], "test": triples[~to_valid]}


def _numbered(graph: Graph, named: pl.DataFrame) -> Triples:
    """With -1 for a name that the graph lacks."""
    columns = zip((graph.entities, graph.relations, graph.entities), ROLES, strict=True)
    return np.stack([names.positions(named[role].to_list()) for names, role in columns], 1)


def _first_unknown(named: pl.DataFrame, numbered: Triples) -> str:
    row, column = np.argwhere(numbered < 0)[0].tolist()
    return quote(named[ROLES[column]][row])


def _note(notes: list[str], left_out: int, which: str) -> None:
    if left_out:
        notes.append(f"Left out {count(left_out, 'false triple')} {which}.")
