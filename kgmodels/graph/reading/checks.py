"""Refusing a file whose contents contradict the way it was read."""

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.graph import ROLES, Graph
from kgmodels.graph.reading import headers
from kgmodels.graph.reading.facts import ASSERTING, Facts, named_triples, normalized
from kgmodels.graph.wording import quote, some

SAMPLE = 5_000
MOST_TYPOS = 3
EMAIL = r"^[^@\s]+@[^@\s]+\.\w+$"
ENOUGH_ROWS = 8
"""In fewer rows than this, a fact whose names stand nowhere else is no surprise."""


def check_layout(by_role: list[tuple[str, Facts]], earlier: Graph | None) -> None:
    """Each table is judged beside the other files, and the `earlier` graph that they update."""
    tables = [(role, facts) for role, facts in by_role if facts.columns]
    if not tables:
        return
    known = named_triples(earlier) if earlier else None
    files, before = [facts for _, facts in by_role], [] if known is None else [known]
    whole = [facts.triples.select(ROLES) for facts in files] + before
    certain = [facts.triples.select(ROLES).slice(facts.first_row_assumed) for facts in files]
    spellings = [facts.coded["relation"].names for facts in files]
    spellings += [pl.Series(earlier.relations.ids)] if earlier else []
    has_variants = loosely(pl.concat(spellings).unique()).is_duplicated().any()
    for role, facts in tables:
        others = [f.triples.select(ROLES) for f in files if f is not facts] + before
        elsewhere = pl.concat([whole[0].clear(), *others])
        unexplained = facts.order_assumed and role in ASSERTING
        if unexplained:
            refuse_records(facts, elsewhere, by_header=True)
        if facts.first_row_assumed:
            refuse_unknown_header(facts, pl.concat(certain + before))
            refuse_buried_header(facts)
        if facts.order_assumed and len(facts.columns) == 3:
            refuse_wrong_order(facts, known)
        if unexplained:
            refuse_records(facts, elsewhere, by_header=False)
        if has_variants and role != "remove":
            refuse_misspelt_relation(facts, pl.concat(whole).group_by("relation").len("count"))


def refuse_unknown_header(facts: Facts, others: pl.DataFrame) -> None:
    """A header shows itself by names that no other row has, where rows usually share them.

    `others` holds every other triple of the graph.
    """
    first = facts.triples.row(0, named=True)
    roles = ROLES if len(facts.columns) == 3 else ("head", "tail")
    ends = [first["head"], first["tail"]]
    if "relation" in roles and (others["relation"] == first["relation"]).any():
        return
    if others["head"].is_in(ends).any() or others["tail"].is_in(ends).any():
        return
    names = [first[role] for role in roles]
    if headers.has_header_words(names) or _stands_out(names, others):
        raise GraphError(
            f"{facts.where(first['line'])}: {some(names)} looks like a header with names that "
            "kgmodels does not know. Set `columns` to the names of the head, relation and tail "
            f"columns, in that order. If it is a fact, put the header {','.join(roles)} above it."
        )


def refuse_records(facts: Facts, others: pl.DataFrame, *, by_header: bool) -> None:
    """In a table of records, such as `name,email,phone`, the rows do not connect.

    That shows in the header's words, or in a middle column that hardly repeats. `others` holds the
    graph's triples from elsewhere.
    """
    rows = facts.triples.select(ROLES).head(SAMPLE)
    edge_list = len(facts.columns) == 2
    first = rows.select(ROLES[::2] if edge_list else ROLES).row(0)
    if by_header:
        names = first if facts.first_row_assumed else facts.columns
        words = sum(headers.plain(name) in headers.RECORD_WORDS for name in names)
        is_records = words >= 2 and not rows[1:]["relation"].is_in(names).any()
    else:
        is_records = _hardly_repeats(rows, edge_list)
    if not is_records:
        return
    own, known = facts.triples, pl.concat([others["head"], others["tail"]])
    links = own["head"].is_in(own["tail"].implode()) | own["tail"].is_in(known.implode())
    connected = links.sum() > len(own) / 20
    shared = "head" if edge_list else "relation"
    if not connected and not others[shared].is_in(rows[shared].implode()).any():
        raise GraphError(
            f"{facts.name} looks like a table of records, not a graph: it begins with "
            f"{some(first)}, and its rows do not connect. Give one fact to a row, such as "
            "Ada,works_at,Acme. If these are facts, set `columns` to the names or positions of "
            "the head, the relation and the tail."
        )


def _hardly_repeats(rows: pl.DataFrame, edge_list: bool) -> bool:
    def distinct(role: str) -> float:
        return rows[role].n_unique() / len(rows)

    if edge_list:
        return len(rows) >= ENOUGH_ROWS and distinct("head") == distinct("tail") == 1
    if distinct("relation") <= 0.5:
        return False
    is_many = len(rows) >= ENOUGH_ROWS * (1 if distinct("head") == 1 else 3)
    return is_many or 2 * rows["relation"].str.contains(EMAIL).sum() > len(rows)


def refuse_buried_header(facts: Facts) -> None:
    """Sorting or shuffling a file moves its header down among the facts."""
    words = [spell(head) for head, _ in headers.ENDS for spell in (str.lower, str.title, str.upper)]
    suspects = facts.triples.filter(pl.col("head").is_in(words)).select("line", *ROLES).head(1000)
    for line, *names in suspects.iter_rows():
        if len(facts.columns) == 3 and headers.usual_positions(names) == [0, 1, 2]:
            raise GraphError(
                f"{facts.where(line)}: {some(names)} looks like a header among the facts. Move it "
                "to the top. If it is a fact, put the header head,relation,tail at the top."
            )


def refuse_misspelt_relation(facts: Facts, relations: pl.DataFrame) -> None:
    """`Treats` once among many `treats` is a typo, unless the graph is full of such variants.

    `relations` counts the whole graph's triples by relation.
    """
    names = relations.with_columns(key=loosely(relations["relation"]))
    names = names.filter(pl.col("key").is_duplicated())
    if not 0 < names["key"].n_unique() <= MOST_TYPOS:
        return
    times = pl.col("count")
    names = names.sort("count", "relation").with_columns(
        usual=pl.col("relation").last().over("key"), most=times.max().over("key")
    )
    typos = names.filter(times <= MOST_TYPOS, 3 * times <= pl.col("most"))
    found = facts.triples.join(typos, on="relation").sort("line")
    for line, name, usual in found.select("line", "relation", "usual").head(1).iter_rows():
        raise GraphError(
            f"{facts.where(line)}: the relation {quote(name)} is nearly always spelt "
            f"{quote(usual)}. Spell it the same, or give it a clearly different name."
        )


def loosely(names: pl.Series) -> pl.Series:
    """Names without the differences that people make by accident."""
    return normalized(names, "NFKC").str.to_lowercase().str.strip_chars_end(".")


def _stands_out(names: list[str], others: pl.DataFrame) -> bool:
    """Whether rows that share no name with any other are rare, or these are words among numbers."""
    if len(others) < ENOUGH_ROWS or all(name.isdigit() for name in names):
        return False
    nodes = pl.concat([others["head"], others["tail"]])
    if len(names) == 2 and nodes.str.contains(r"^\d").all():
        return not names[0][0].isdigit()
    once = nodes.is_unique()
    alone = once[: len(others)] & once[len(others) :]
    if len(names) == 2:
        return not alone.any()
    return (alone & others["relation"].is_unique()).sum() <= len(others) / 20


def refuse_wrong_order(facts: Facts, known: pl.DataFrame | None) -> None:
    """Heads and tails share names, and relations are few: the middle column should show both."""
    rows = facts.triples.gather_every(len(facts.triples) // SAMPLE + 1)
    names = [rows[role].unique() for role in ROLES]

    def shared(left: int, right: int) -> int:
        return int(names[left].is_in(names[right].implode()).sum())

    def has_known_relation(column: int) -> bool:
        return known is not None and known["relation"].is_in(names[column].implode()).any()

    if has_known_relation(1):
        return
    as_read = shared(0, 2)
    for relation, end, order in ((2, 0, "head,tail,relation"), (0, 2, "relation,head,tail")):
        fewer = len(names[relation]) < len(names[1])
        far_fewer = len(names[1]) >= max(4 * len(names[relation]), 12)
        mixed = fewer and shared(1, end) > as_read
        if mixed or (far_fewer and not as_read) or has_known_relation(relation):
            raise GraphError(
                f"{facts.name} has no header that kgmodels knows, and its columns look like "
                f"{order.replace(',', ', ')}. If so, set `columns` to {order}. If the relation is "
                "in the middle after all, set `columns` to head,relation,tail."
            )
