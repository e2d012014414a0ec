"""RDF's literals: a resource's label and description, and its attributes."""

from collections import Counter

import polars as pl

from kgmodels.graph.reading.facts import ATTRIBUTE, LAST_PART, MOST_ATTRIBUTES, TEXTS
from kgmodels.graph.reading.owl import RDFS
from kgmodels.graph.wording import count, some

LITERALS = dict.fromkeys(("id", "predicate", "language", "text"), pl.String)
SKOS = "http://www.w3.org/2004/02/skos/core#"
TEXT_PREDICATES = {
    "label": [f"{RDFS}label", f"{SKOS}prefLabel"],
    "description": [
        "http://purl.obolibrary.org/obo/IAO_0000115",  # The definition, in biomedical ontologies.
        f"{SKOS}definition",
        f"{RDFS}comment",
    ],
}


def described(name: str, literals: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A row for each resource. Of several languages: the untagged, else English, else any."""
    language, predicate = pl.col("language"), pl.col("predicate")
    rest = (
        literals.with_columns(pl.col("text").str.replace_all("\0", "").str.strip_chars())
        .filter(pl.col("text") != "")
        .sort(language != "", ~language.str.contains("^en(-|$)"), "language", "text")
    )
    stated = len(rest)
    rest = rest.filter(language == language.first().over("id", "predicate"))
    if translations := stated - len(rest):
        notes.append(f"{name}: did not use {count(translations, 'literal')} in other languages.")

    texts = rest.select(pl.col("id").unique())
    for kind, predicates in TEXT_PREDICATES.items():
        turn = predicate.replace_strict(predicates, range(len(predicates)), default=None)
        best = rest.filter(predicate.is_in(predicates)).sort(turn, maintain_order=True)
        best = best.unique("id", keep="first")
        texts = texts.join(best.select("id", pl.col("text").alias(kind)), on="id", how="left")
        rest = rest.join(best, on=["id", "predicate"], how="anti", maintain_order="left")

    by_use = rest["predicate"].value_counts().sort("count", "predicate", descending=[True, False])
    predicates = by_use["predicate"].to_list()
    if rare := predicates[MOST_ATTRIBUTES:]:
        notes.append(f"{name}: did not use the literals of the rarest predicates, {some(rare)}.")
    values = rest.group_by("predicate", "id").agg(pl.col("text").unique(maintain_order=True))
    for iri, attribute in _short_names(predicates[:MOST_ATTRIBUTES]).items():
        joined = pl.col("text").list.join("|").alias(ATTRIBUTE + attribute)
        texts = texts.join(values.filter(predicate == iri).select("id", joined), "id", "left")
    return pl.concat([pl.DataFrame(schema=TEXTS), texts], how="diagonal")


def _short_names(iris: list[str]) -> dict[str, str]:
    """Each one's last part, unless another has the same."""
    parts = pl.Series(iris, dtype=pl.String).str.extract(LAST_PART).to_list()
    uses = Counter(parts)
    return {iri: p if p and uses[p] == 1 else iri for iri, p in zip(iris, parts, strict=True)}
