"""Which of the files in a folder or an archive, or the sheets in a workbook, has which role."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from kgmodels.errors import GraphError
from kgmodels.graph.reading import headers
from kgmodels.graph.wording import some

Roles = dict[str, list[str]]
FirstRows = Callable[[str], list[list[str]]]

SPLIT_NAME = r"(?:.*[-_. ])?(?:{})(?:[-_ ](?:triples|edges|set|data))?"
NEGATIVES_NAME = SPLIT_NAME.format("(?:{0})[-_. ]negatives?|negatives?[-_. ](?:{0})")
NEGATIVES_NAME += r"(?=$|\.(?:txt|tsv|csv|parquet|nt|ttl)$)"  # Not the arrays that some ship.
FILE_NAMES = {
    # These come first, since `negative_test` would also pass for a test split.
    "valid_negatives": NEGATIVES_NAME.format("valid|validation|val|dev"),
    "test_negatives": NEGATIVES_NAME.format("test|testing"),
    "train": SPLIT_NAME.format("train|training"),
    "valid": SPLIT_NAME.format("valid|validation|val|dev"),
    "test": SPLIT_NAME.format("test|testing"),
    "inference": r"inference(?:[-_ ]graph)?(?=$|\.(?:txt|tsv|csv|parquet|nt|ttl)$)",
    # Benchmarks often ship an `entities.dict` or `entities.txt` that only numbers the ids.
    "entities": r"entities(?=$|\.(?:tsv|csv|parquet|xlsx))",
    **{f"{name}2id": f"{name}2id" for name in ("train", "valid", "test", "entity", "relation")},
}
IGNORED = re.compile(
    r"(^|/)(\.[^/]|__MACOSX/|__init__\.py$|(readme|licen[cs]e)[^/]*$)", re.IGNORECASE
)
EDGES_NAME = re.compile(r"(?<![a-z])(edges?|edgelist|relationships?|rels|links|triples)(?![a-z])")
NODES_NAME = re.compile(r"(?<![a-z])(nodes?|nodelist|vertices|vertex)(?![a-z])")
HEADER_NAME = re.compile(r"[-_. ]headers?(?![a-z])|(?<![a-z])headers?[-_. ]")
DELIMITED = {"", ".csv", ".tsv", ".txt", ".tab", ".sif"}
TABLES = DELIMITED | {".parquet", ".json", ".jsonl", ".xlsx", ".xls", ".ods"}
DOCUMENTS = {".graphml", ".gexf", ".obo", ".owl", ".rdf", ".jsonld", ".ttl", ".nt", ".nq", ".trig"}
UNSEEN = "_ind"
"""GraIL has the graph to train on in a folder NAME, and the unseen one in NAME_ind."""
MOST_INSPECTED = 1000


def path_of(name: str) -> PurePosixPath:
    return PurePosixPath(name.lower().removesuffix(".gz"))


def roles_of(container: str, names: list[str], first_rows: FirstRows) -> Roles:
    """By their names, or else by their headers. Without `train`, no file seems to hold triples."""
    if grail := _grail(container, names):
        return grail
    roles = _by_name(container, names)
    if len(names) == 1 and "train2id" not in roles:
        return {"train": names}
    rest = [name for name in names if [name] not in roles.values()]
    if "train" in roles or "train2id" in roles:
        named = [name for name in rest if NODES_NAME.search(path_of(name).stem)]
        nodes = [name for name in named if _by_header(name, first_rows) == "nodes"]
        return {"entities": nodes} | roles if nodes else roles

    kinds = {name: _kind(name, first_rows) for name in rest[:MOST_INSPECTED]}
    nodes = roles.get("entities", []) + [name for name, kind in kinds.items() if kind == "nodes"]
    edges = [name for name, kind in kinds.items() if kind == "edges"]
    documents = [name for name in rest if path_of(name).suffix in DOCUMENTS]
    others = [name for name in rest if name not in nodes]
    tables = [name for name in others if path_of(name).suffix in TABLES]
    # Several tables of edges are one graph in a database's export, but elsewhere may be splits.
    is_export = nodes or all(any(map(headers.own_positions, first_rows(e))) for e in edges)
    if edges and is_export:
        roles["train"] = edges
    elif only := next(
        (found for found in (edges, documents, tables, others) if len(found) == 1), None
    ):
        roles["train"] = only
    return roles | {"entities": nodes} if nodes else roles


def header_files(names: list[str]) -> dict[str, str]:
    """Neo4j's import may have `movies_header.csv` apart from `movies.csv` or `movies_part1.csv`."""
    stems = {name: str(path_of(name).with_suffix("")) for name in names if path_of(name).name}
    bases = {n: HEADER_NAME.sub("", stem) for n, stem in stems.items() if HEADER_NAME.search(stem)}
    return {
        name: header
        for header, base in sorted(bases.items(), key=lambda item: len(item[1]))[:MOST_INSPECTED]
        for name, stem in stems.items()
        if name not in bases and re.fullmatch(re.escape(base) + r"[-_. ]?(part)?[-_]?\d*", stem)
    }


def _by_name(container: str, names: list[str]) -> Roles:
    roles: Roles = {}
    stems = {name: path_of(name).name for name in names}
    for role, pattern in FILE_NAMES.items():
        free = [name for name in names if [name] not in roles.values()]
        found = [name for name in free if re.fullmatch(pattern + r"(\.\w+)?", stems[name])]
        found = [name for name in found if stems[name].split(".")[0] == role] or found
        if len(found) > 1:
            raise GraphError(f"{container} holds several {role} files: {some(found)}. Keep one.")
        if found:
            roles[role] = found
    return roles


def _grail(container: str, names: list[str]) -> Roles | None:
    folders: dict[str, list[str]] = {}
    for name in names:
        folders.setdefault(str(PurePosixPath(name).parent), []).append(name)
    pairs = [folder for folder in folders if folder + UNSEEN in folders]
    if len(pairs) > 1:
        raise GraphError(f"{container} holds several inductive datasets: {some(pairs)}. Give one.")
    for folder in pairs:
        seen, unseen = (_by_name(container, folders[folder + end]) for end in ("", UNSEEN))
        if "train" in seen and "train" in unseen:
            roles = {role: seen.get(role) for role in ("train", "valid", "entities")}
            roles["inference"] = unseen["train"]
            roles["test"] = unseen.get("valid", []) + unseen.get("test", [])
            return {role: files for role, files in roles.items() if files}
    return None


def _kind(name: str, first_rows: FirstRows) -> str | None:
    path = path_of(name)
    if path.suffix not in TABLES:
        return None
    by_name = "nodes" if NODES_NAME.search(path.stem) else None
    by_name = "edges" if EDGES_NAME.search(path.stem) else by_name
    return by_name or _by_header(name, first_rows)


def _by_header(name: str, first_rows: FirstRows) -> str | None:
    for row in first_rows(name) if path_of(name).suffix in DELIMITED else ():
        is_node = any(headers.is_own_id(cell) for cell in row)
        if headers.own_positions(row) or (not is_node and headers.is_usual_header(row)):
            return "edges"
        if len(row) > 1 and (is_node or headers.plain(row[0]) == "id"):
            return "nodes"
    return None
