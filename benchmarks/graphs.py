"""Time reading, name look-up, discovery and warm starts, and say what discovery finds.

    python -m benchmarks.graphs [reading] [names] [updating] [--data FOLDER] [--dim 128]

Reading and updating are of FB15k-237.
"""

import random
import string
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import kgmodels
from benchmarks.common import best_time, find_graph, parser_with_data, timed
from kgmodels.errors import UnknownNameError
from kgmodels.graph import ROLES, SPLITS, Graph, Vocabulary

NEW_TRIPLES, NEW_ENTITIES = 0.05, 0.01


def reading(graph: Graph) -> None:
    rows = random.Random(0).sample(graph.named("train"), graph.stats.train)
    frame = pl.DataFrame(rows, ROLES, orient="row")
    writers = {
        "train.tsv": lambda path: frame.write_csv(path, separator="\t", include_header=False),
        "train.csv": frame.write_csv,
        "quoted.csv": lambda path: frame.write_csv(path, quote_style="always"),
        "train.parquet": frame.write_parquet,
        "train.nt": lambda path: path.write_text(
            "".join("<fb:{}> <fb:{}> <fb:{}> .\n".format(*row) for row in rows)
        ),
    }
    with TemporaryDirectory() as folder:
        for name, write in writers.items():
            write(path := Path(folder, name))
            seconds = best_time(partial(kgmodels.load_graph, path))
            print(f"{name}: read and split in {seconds:.3f} s")


def names() -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)).title() for _ in range(50_000)]
    labels = [f"{chance.choice(words)} {chance.choice(words)}" for _ in range(1_000_000)]
    entities, label = Vocabulary([f"Q{i}" for i in range(len(labels))], labels), labels[-1]

    def misspelt() -> None:
        with suppress(UnknownNameError):
            entities.index(f"{label[:3]}{label[4:]}")

    print(f"first look-up among {len(labels):,}: {timed(entities.index, label)[1]:.2f} s")
    for title, work in {
        "by id": lambda: entities.index("Q999999"),
        "by label": lambda: entities.index(label.upper()),
        "type-ahead": lambda: entities.search(label[:5], 10),
        "near matches": misspelt,
    }.items():
        print(f"{title}: {1000 * best_time(work):.3f} ms")


def earlier_version(graph: Graph) -> tuple[Graph, list[tuple[str, str, str]]]:
    """The graph without some entities and triples, and those triples."""
    chance = np.random.default_rng(0)
    late_entity = chance.random(graph.stats.entities) < NEW_ENTITIES
    late = {split: late_entity[graph.triples(split)[:, ::2]].any(axis=1) for split in SPLITS}
    share = np.concatenate(list(late.values())).mean()
    kept, added = [], []
    for split in SPLITS:
        rest = (NEW_TRIPLES / (1 + NEW_TRIPLES) - share) / (1 - share)
        is_late = late[split] | (chance.random(len(late[split])) < rest)
        rows = list(zip(graph.named(split), is_late, strict=True))
        kept.append([triple for triple, later in rows if not later])
        added += [triple for triple, later in rows if later]
    return kgmodels.load_graph(*kept), added


def updating(graph: Graph, dim: int) -> None:
    old, added = earlier_version(graph)
    new, seconds = timed(kgmodels.update_graph, old, added)
    print(f"{old} became {new} in {seconds:.2f} s")
    earlier = kgmodels.train(old, "complex", progress=False, dim=dim)
    fresh, fresh_seconds = timed(kgmodels.train, new, "complex", progress=False, dim=dim)
    warm, warm_seconds = timed(kgmodels.train, new, start_from=earlier, progress=False)
    for title, model, seconds in (("fresh", fresh, fresh_seconds), ("warm", warm, warm_seconds)):
        mrr = model.evaluate("test").metrics["filtered"]["both"]["mrr"]
        print(f"{title}: test MRR {mrr:.4f} in {seconds:.1f} s")

    epochs = {"dim": dim, "epochs": 3, "validate_every": 3, "progress": False}
    blind = replace(new, valid=new.valid[:0], test=new.test[:0])
    print(
        f"three epochs, not validated: {timed(kgmodels.train, blind, 'complex', **epochs)[1]:.1f} s"
    )
    # A model that is not told of the held-out triples shows how many of them it discovers.
    unaware = fresh.bind(blind)
    held_out = {*new.named("valid"), *new.named("test")}
    for candidates in ("seen", "all"):
        found, seconds = timed(unaware.discover, 1000, candidates=candidates)
        hits = sum(row in held_out for row in found.select(ROLES).rows())
        print(f"discovery among {candidates}: {seconds:.1f} s, {hits} of 1,000 are held-out facts")


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("parts", nargs="*", default=["reading", "names", "updating"])
    parser.add_argument("--dim", type=int, default=128)
    options = parser.parse_args()
    graph = find_graph("fb15k-237", options.data)
    parts = {
        "reading": partial(reading, graph),
        "names": names,
        "updating": partial(updating, graph, options.dim),
    }
    for name in options.parts:
        parts[name]()


if __name__ == "__main__":
    main()
