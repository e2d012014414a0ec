"""An OWL ontology as a graph: what it says of named things, without OWL's own bookkeeping.

In RDF, each axiom's note and each restriction is a knot of blank nodes, which outnumber the terms
and are nothing that anyone wants predicted.
"""

import polars as pl

from kgmodels.graph.rdf_types import RDF, RDF_TYPE
from kgmodels.graph.wording import count

OWL = "http://www.w3.org/2002/07/owl#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
HEAD, RELATION, TAIL = pl.col("head"), pl.col("relation"), pl.col("tail")


def simplified(
    name: str, statements: pl.DataFrame, notes: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The triples, and the annotations whose value is a resource. Other RDF stays as it is."""

    def heads(*conditions: pl.Expr) -> pl.Series:
        return statements.filter(*conditions)["head"].implode()

    def declared(kind: str) -> pl.Series:
        return heads(RELATION.eq(RDF_TYPE), TAIL.eq(OWL + kind))

    if not len(declared("Ontology")[0]):
        return statements, statements.clear()
    is_declaration = RELATION.eq(RDF_TYPE) & TAIL.str.starts_with(OWL)
    knots = heads(HEAD.str.starts_with("_:"), is_declaration | RELATION.eq(f"{RDF}first"))
    annotating = declared("AnnotationProperty")
    is_about_owl = HEAD.is_in(declared("Ontology")) | HEAD.is_in(annotating) | is_declaration
    named = statements.filter(~(is_about_owl | HEAD.is_in(knots) | TAIL.is_in(knots)))
    restrictions = _restrictions(statements)
    triples = pl.concat([named.filter(~RELATION.is_in(annotating)), restrictions]).sort("line")
    if triples.is_empty():
        return statements, statements.clear()
    notes.append(
        f"{name} is an OWL ontology: {count(len(statements) - len(named), 'statement')} of its "
        "header, declarations, notes on axioms and class expressions did not become edges."
    )
    if len(restrictions):
        notes.append(
            f"{name}: read {count(len(restrictions), 'restriction')}, as in "
            "'A is a subclass of part_of some B', as the triple 'A part_of B'."
        )
    return triples, named.filter(RELATION.is_in(annotating))


def _restrictions(statements: pl.DataFrame) -> pl.DataFrame:
    def pairs(column: str, *predicates: str) -> pl.DataFrame:
        chosen = statements.filter(RELATION.is_in(predicates), ~TAIL.str.starts_with("_:"))
        return chosen.select(HEAD.alias("node"), TAIL.alias(column))

    subclasses = statements.filter(RELATION.eq(f"{RDFS}subClassOf"), ~HEAD.str.starts_with("_:"))
    return (
        subclasses.select("line", "head", node=TAIL)
        .join(pairs("relation", f"{OWL}onProperty").unique("node", keep="first"), on="node")
        .join(pairs("tail", f"{OWL}someValuesFrom", f"{OWL}hasValue"), on="node")
        .drop("node")
    )
