"""Which columns hold the head, the relation and the tail."""

import csv
import re
from collections.abc import Mapping, Sequence

from kgmodels.errors import GraphError
from kgmodels.graph.graph import ROLES
from kgmodels.graph.wording import some

Columns = str | Sequence[str | int] | Mapping[str, str | int]
"""The head, relation and tail columns, by name or by position from 1; or a file's order, as in
`head,tail,relation`. With two, they are the head and the tail of an edge list."""

ENDS = [("head", "tail"), ("subject", "object"), ("source", "target"), ("from", "to")]
ENDS += [("src", "dst"), ("start", "end"), ("source", "destination"), ("subj", "obj")]
# These are also what people call the entities of a first small graph.
AMBIGUOUS_ENDS = [("h", "t"), ("s", "o"), ("node1", "node2"), ("entity1", "entity2")]
RELATION_WORDS = [
    {"relation", "predicate", "relationship", "rel", "pred", "metaedge", "r", "p"},
    {"relationtype", "relationshiptype", "reltype", "edgetype", "edgelabel", "property"},
    {"type", "label", "interaction", "edge"},
]
SUFFIXES = ("", "id", "nodeid", "entity", "node", "uri", "iri", "name", "label")
END_NAMES = {head + suffix for head, _ in ENDS + AMBIGUOUS_ENDS for suffix in SUFFIXES}
NEO4J_ID = re.compile(r'(?i)\s*"?\w*:(?P<role>(?:START_|END_)?ID)(?:\((?P<space>[^()]+)\))?"?\s*')
OWN_COLUMNS = [
    (r"(?i)\w*:START_ID(\(.*)?", r"\w*:TYPE", r"(?i)\w*:END_ID(\(.*)?"),
    ("~from", "~label", "~to"),
    ("~start_node_id", "~relationship_type", "~end_node_id"),
    ("_start", "_type", "_end"),
]
"""How Neo4j's import, Gremlin, Bloom and APOC mark an edge's own columns among its properties."""
TYPE_SUFFIX = re.compile(
    r"(?i):(u?int|long|float|double|bool(ean)?|byte|short|char|string|point|duration|"
    r"(local)?(date)?time|date)([\[({].*)?$"
)
DETAIL_WORDS = {
    "weight": {"weight", "score", "confidence", "probability", "prob", "strength"},
    "date": {"date", "time", "timestamp", "datetime", "year", "since", "when", "created"},
}
RECORD_WORDS = {"id", "name", "firstname", "lastname", "fullname", "surname", "username", "email"}
RECORD_WORDS |= {"phone", "address", "age", "date", "price", "amount", "quantity", "description"}
NEVER_RELATIONS = {"", "id", "index", "weight", "value", "count", "score", "timestamp", "date"}
NEVER_RELATIONS |= {"timeset", "interval"}


def plain(name: str) -> str:
    """A header as it is compared: `~From`, `:START_ID` and `Head ` lose their dress."""
    if neo4j := NEO4J_ID.fullmatch(name):
        name = neo4j["role"]
    return re.sub(r"[\W_]+", "", name.casefold())


def untyped(name: str) -> str:
    """A header without the type that Neo4j and Gremlin put after it, as in `born:int`."""
    return TYPE_SUFFIX.sub("", name) or name


def detail_in(name: str) -> str | None:
    """`weight` or `date`, for a header such as `combined_score` or `startDate`."""
    words = re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", untyped(name)).lower())
    if words == ["value"]:  # D3's word.
        return "weight"
    return next((kind for kind, usual in DETAIL_WORDS.items() if usual.intersection(words)), None)


def is_own_id(name: str) -> bool:
    return name in ("~id", "_id") or bool(NEO4J_ID.fullmatch(name) and plain(name) == "id")


def own_positions(header: list[str]) -> list[int] | None:
    """The head, any relation and the tail, if a graph database has marked them."""
    for patterns in OWN_COLUMNS:
        heads, relations, tails = (
            [at for at, name in enumerate(header) if re.fullmatch(pattern, name)]
            for pattern in patterns
        )
        if heads and tails:
            others = _first_found(list(map(plain, header)), RELATION_WORDS)
            return [heads[0], *(relations or others)[:1], tails[0]]
    return None


def id_prefix(name: str) -> str:
    """Neo4j's `:START_ID(Actor)` has ids of its own, which `Actor:` keeps apart from others."""
    neo4j = NEO4J_ID.fullmatch(name)
    return f"{neo4j['space']}:" if neo4j and neo4j["space"] else ""


def parse_columns(columns: Columns | None) -> list[str] | None:
    if isinstance(columns, Mapping):
        if not {"head", "tail"} <= set(columns) <= set(ROLES):
            raise GraphError("`columns` takes the keys head, relation and tail.")
        columns = [columns[role] for role in ROLES if role in columns]
    elif isinstance(columns, str):
        columns = next(csv.reader([" ".join(columns.splitlines())[:10_000]], skipinitialspace=True))
    if not columns:
        return None
    names = [str(column).strip() for column in columns]
    if len(names) not in (2, 3) or len(set(names)) < len(names) or not all(names):
        raise GraphError(
            f"`columns` is {some(names)}, but must give three different columns for the head, "
            "the relation and the tail, or two for an edge list."
        )
    return names


def stated_positions(columns: list[str]) -> list[int] | None:
    """What `columns` means where it names no header: an order of roles, or positions."""
    words = [column.casefold() for column in columns]
    if {"head", "tail"} <= set(words) <= set(ROLES):
        return [words.index(role) for role in ROLES if role in words]
    if all(re.fullmatch(r"[1-9][0-9]{0,3}", word) for word in words):
        return [int(word) - 1 for word in words]
    return None


def named_positions(row: list[str], columns: list[str]) -> list[int] | None:
    """Where a row holds all of the names in `columns`."""
    for simplify in (str.strip, plain):
        cells, wanted = list(map(simplify, row)), list(map(simplify, columns))
        if all(name and cells.count(name) == 1 for name in wanted):
            return [cells.index(name) for name in wanted]
    return None


def is_usual_header(row: list[str], others: Sequence[list[str]] = ()) -> bool:
    """`others` are the rows around it: a header's words do not recur below it as a fact's do."""
    cells = list(map(plain, row))
    if END_NAMES.isdisjoint(cells):
        return False
    ends = _ends(cells, ENDS)
    relations = _first_found(cells, RELATION_WORDS)
    if ends and (relations or sum(map(bool, cells)) == 2):
        return True
    if not (ends or (relations and _ends(cells, AMBIGUOUS_ENDS))):
        return False
    words = set(row) - {""}
    return not any(words & set(other) for other in others if other != row)


def has_header_words(row: list[str]) -> bool:
    """Whether most of a row's cells are words that headers use."""
    words = [{word for pair in ENDS for word in pair}, *RELATION_WORDS[:2]]
    words = [{word for word in group if len(word) > 3} for group in words]
    return 2 * sum(bool(_first_found([plain(text)], words)) for text in row) > len(row)


def usual_positions(header: list[str]) -> list[int] | None:
    """Head, relation and tail in a usual header, or None where it leaves a choice."""
    if own := own_positions(header):
        return own
    cells = list(map(plain, header))
    ends = end_positions(header)
    relations = _first_found(cells, RELATION_WORDS)
    if {"subject", "predicate"} <= set(cells):  # KGX also has a `relation`, its source's word.
        relations = [cells.index("predicate")]
    if len(ends) != 2 or len(relations) > 1:
        return None
    others = {word for position, word in enumerate(cells) if position not in ends}
    others -= {plain(name) for name in header if detail_in(name)}
    if not relations and others - NEVER_RELATIONS:
        return None
    return [ends[0], *relations, ends[1]]


def end_positions(header: list[str]) -> list[int]:
    return _ends(list(map(plain, header)), ENDS + AMBIGUOUS_ENDS)


def _ends(cells: list[str], pairs: list[tuple[str, str]]) -> list[int]:
    for head, tail in pairs:
        heads, tails = _first_found(cells, [{head}]), _first_found(cells, [{tail}])
        if heads and tails:
            return heads + tails
    return []


def _first_found(cells: list[str], choices: list[set[str]]) -> list[int]:
    for words in choices:
        for suffix in SUFFIXES:
            names = {word + suffix for word in words if len(word) > 1 or not suffix}
            if found := [position for position, word in enumerate(cells) if word in names]:
                return found
    return []
