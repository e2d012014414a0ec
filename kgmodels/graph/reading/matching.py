"""Finding the entities and relations that an update names in the graph that it updates."""

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph import formulas
from kgmodels.graph.graph import Graph
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.vocabulary import Vocabulary
from kgmodels.graph.wording import count, quote, some


def match_triples(facts: Facts, graph: Graph) -> None:
    for roles, vocabulary in ((["head", "tail"], graph.entities), (["relation"], graph.relations)):
        facts.triples = with_ids(facts.triples, roles, vocabulary, facts.name, facts.notes)
    if len(facts.texts):
        facts.texts = with_ids(facts.texts, ["id"], graph.entities, facts.name, [])


def with_ids(
    table: pl.DataFrame, columns: list[str], vocabulary: Vocabulary, file: str, notes: list[str]
) -> pl.DataFrame:
    """An id stays. Else a label stands for its id, then a label in any letter case.

    Ids in another letter case do not match, since many graphs have ids that differ only so.
    """
    id_, label, name = pl.col("id"), pl.col("label"), pl.col("name")
    known = pl.DataFrame({"id": vocabulary.ids, "label": vocabulary.labels})
    names = pl.concat(table[column] for column in columns).unique().to_frame("name")
    names = names.join(known, left_on="name", right_on="id", how="anti")
    # Where ids are numbers, a new number is a new id, even if something has it for a label.
    labelled = known.filter(label != id_, ~(label + id_).str.contains(r"^\d+$"))
    matches: dict[str, str] = {}
    for candidates, theirs, ours in (
        (known, formulas.unescape(id_), formulas.unescape(name)),
        (labelled, label, formulas.unescape(name)),
        (labelled, label.str.to_lowercase(), name.str.to_lowercase()),
    ):
        found = names.with_columns(key=ours).join(candidates.with_columns(key=theirs), on="key")
        for (text,), rows in found.filter(name.is_duplicated()).sort("id").group_by("name"):
            raise GraphError(
                f"{file}: {quote(text)} is ambiguous. Use one of the ids {some(list(rows['id']))}, "
                "or a new id for something new."
            )
        matches |= dict(found.select("name", "id").iter_rows())
        names = names.join(found, on="name", how="anti")
    if matches:
        text, match = min(matches.items())
        notes.append(
            f"{file}: matched {count(len(matches), 'name')} to ids that the graph has, such as "
            f"{quote(text)} to {quote(match)}."
        )
    return table.with_columns(pl.col(columns).replace(matches)) if matches else table
