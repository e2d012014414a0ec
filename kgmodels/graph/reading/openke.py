"""OpenKE's folders: a count line, then `head tail relation` as numbers that two lists name."""

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.graph import SPLITS, Split
from kgmodels.graph.reading.delimited import numbered_lines
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.reading.files import File
from kgmodels.graph.wording import count, quote

NAME = r"^(?<name>.*\S)\s+(?<number>\d+)$"
TRIPLE = r"^(?<head>\d+)\s+(?<tail>\d+)\s+(?<relation>\d+)$"


def openke_facts(files: dict[str, File]) -> dict[Split, Facts]:
    entities, relations = (_names(files, role) for role in ("entity2id", "relation2id"))
    lists = {"head": entities, "relation": relations, "tail": entities}
    facts = {}
    for split in SPLITS:
        if file := files.get(f"{split}2id"):
            rows = _rows(file, TRIPLE, "the numbers of a head, a tail and a relation")
            named = {role: _look_up(file, rows, role, names) for role, names in lists.items()}
            facts[split] = Facts(file.name, "OpenKE", rows.select("line", **named))
    return facts


def _look_up(file: File, rows: pl.DataFrame, role: str, names: pl.DataFrame) -> pl.Series:
    numbers = rows.select("line", number=role)
    found = numbers.join(names.drop("line"), on="number", how="left", maintain_order="left")
    for line, number, _ in found.filter(pl.col("name").is_null()).head(1).iter_rows():
        raise GraphError(f"{file.name}, line {line}: no {role} has number {number}.")
    return found["name"]


def _names(files: dict[str, File], role: str) -> pl.DataFrame:
    if role not in files:
        raise GraphError(
            f"{files['train2id'].name} needs {role}.txt beside it. Give the whole OpenKE folder, "
            "or a zip or tar of it."
        )
    names = _rows(files[role], NAME, "a name and its number")
    for column in ("name", "number"):
        again = names.filter(~pl.col(column).is_first_distinct())
        for line, value in again.select("line", column).head(1).iter_rows():
            raise GraphError(f"{files[role].name}, line {line}: {quote(value)} is listed twice.")
    return names


def _rows(file: File, pattern: str, expected: str) -> pl.DataFrame:
    text = pl.col("text")
    lines = numbered_lines(file.text())
    stated = lines["text"][0] if len(lines) and lines["text"][0].isdecimal() else None
    lines = lines.slice(stated is not None)
    for line, found in lines.filter(~text.str.contains(pattern)).head(1).iter_rows():
        raise GraphError(f"{file.name}, line {line}: expected {expected}, found {quote(found)}.")
    if stated is not None and stated != str(len(lines)):
        raise GraphError(
            f"{file.name}, line 1: the count is {stated[:20]}, but the file has "
            f"{count(len(lines), 'more line')}. If it was not cut short, correct the count."
        )
    return lines.select("line", text.str.extract_groups(pattern).struct.unnest())
