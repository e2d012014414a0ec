"""Train each model by its recipe, and print its test metrics beside its target and time budget.

    python -m benchmarks.quality [ROW ...] [--data FOLDER] [--out FOLDER] [--report]

ROW is a pattern such as 'fb15k-237/*'. Finished rows are kept in --out and not trained again, so
the command can be stopped and repeated. It fails if a row misses its target.
"""

import fnmatch
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kgmodels
from benchmarks.common import find_graph, parser_with_data, print_table, timed
from kgmodels.environment import choose_device, describe_device


@dataclass(frozen=True)
class Row:
    model: str
    least: dict[str, float] = field(default_factory=dict)
    """Targets, as `setting/side/metric`. A mean rank must stay below its target."""
    minutes: float | None = None
    recipe: str = "default"
    built_on: tuple[str, ...] = ()
    """Rows of the same graph, whose time counts toward this one's."""
    settings: dict[str, Any] = field(default_factory=dict)


MRR = "filtered/both/mrr"
ABLATIONS = {
    "drgat": {},
    "drgat-no-text": {"text": "none"},
    "drgat-no-attention": {"attention": False},
    "drgat-complex": {"decoder": "complex"},
}

ROWS = {
    "fb15k-237/transe": Row("transe", {MRR: 0.315}, 15),
    "fb15k-237/distmult": Row("distmult", {MRR: 0.345}, 15),
    "fb15k-237/complex": Row("complex", {MRR: 0.36}, 15),
    "fb15k-237/rescal": Row("rescal", {MRR: 0.355}, 15),
    "fb15k-237/simple": Row("simple", {MRR: 0.345}, 15),
    "fb15k-237/hole": Row("hole", {MRR: 0.345}, 15),
    "fb15k-237/analogy": Row("analogy", {MRR: 0.345}, 15),
    "fb15k-237/rotate": Row("rotate", {MRR: 0.335}, 30),
    "fb15k-237/rgcn": Row("rgcn", {MRR: 0.31}, 30),
    "fb15k-237/rgcn-plus": Row("ensemble", recipe="rgcn-plus", built_on=("rgcn", "distmult")),
    "fb15k-237/drgat": Row("drgat", {MRR: 0.32}, 30),
    "fb15k-237/conve": Row("conve", {MRR: 0.335}, 30),
    "fb15k-237/tucker": Row("tucker", {MRR: 0.355}, 30),
    "fb15k-237/compgcn": Row("compgcn", {MRR: 0.345}, 30),
    "fb15k-237/pairre": Row("pairre", {MRR: 0.34}, 30),
    "fb15k-237/transh": Row("transh", {MRR: 0.32}, 30),
    "fb15k-237/transr": Row("transr", {MRR: 0.32}, 30),
    "fb15k-237/evidence": Row("evidence", {MRR: 0.42}, 20, built_on=("complex",)),
    "fb15k/transe-paper": Row(
        "transe", {"raw/tail/hits_at_10": 0.3448, "raw/tail/mr": 322}, 1, "paper"
    ),
    "fb15k/transe": Row("transe", {MRR: 0.68, "filtered/both/mr": 125}, 30),
    "wn18rr/complex": Row("complex", {MRR: 0.475}, 20),
    "wn18rr/evidence": Row("evidence", {MRR: 0.565}, 25, built_on=("complex",)),
    "wn18rr/rules-text": Row("rules", {MRR: 0.75}, 20, settings={"text": "sentence-transformers"}),
    "wn18rr/evidence-text": Row(
        "evidence", built_on=("complex",), settings={"text": "sentence-transformers"}
    ),
    "codex-s/complex": Row("complex", {MRR: 0.465}, 3),
    "umls/complex": Row("complex", {MRR: 0.94}, 1 / 3),
    **{f"{graph}/complex": Row("complex") for graph in ("fb15k", "hetionet", "sample")},
    **{
        f"{graph}/evidence": Row("evidence", built_on=("complex",))
        for graph in ("fb15k", "codex-s", "umls", "hetionet", "sample")
    },
    **{
        f"{graph}/evidence-no-links": Row(
            "evidence", built_on=("complex",), settings={"direct_links": False}
        )
        for graph in ("fb15k-237", "wn18rr")
    },
    **{
        f"codex-s/{name}/{seed}": Row(name.split("-")[0], settings=settings | {"seed": seed})
        for name, settings in (ABLATIONS | {"distmult": {}}).items()
        for seed in range(3)
    },
}


def result_of(name: str, data: Path | None, out: Path) -> dict[str, Any]:
    """A row's stored result, after training it and the rows that it is built on if need be."""
    path = out / name / "result.json"
    if not path.exists():
        row, dataset = ROWS[name], name.split("/")[0]
        parts = [f"{dataset}/{part}" for part in row.built_on]
        earlier = sum(result_of(part, data, out)["seconds"] for part in parts)
        models = [kgmodels.load_model(out / part) for part in parts]
        given = {"base": models[0]} if row.model == "evidence" else {"members": models}
        graph = find_graph(dataset, data)
        options = {"progress": sys.stderr.isatty(), **given, **row.settings}
        model, seconds = timed(kgmodels.train, graph, row.model, row.recipe, **options)
        result = {split: model.evaluate(split).metrics for split in ("valid", "test")}
        result |= {"seconds": earlier + seconds, "device": describe_device(choose_device())}
        model.save(path.parent)
        path.write_text(json.dumps(result))
    return json.loads(path.read_text())


def misses(row: Row, result: dict[str, Any]) -> list[str]:
    missed = []
    for target, bound in row.least.items():
        setting, side, metric = target.split("/")
        value = result["test"][setting][side][metric]
        if value >= bound if metric == "mr" else value < bound:
            missed.append(f"{target} {value:.4f}, not {bound}")
    if row.minutes and result["seconds"] > 60 * row.minutes:
        missed.append(f"over {row.minutes:.2g} min")
    return missed


def report(results: dict[str, dict[str, Any]]) -> None:
    header = ["row", "valid MRR", "MRR", "raw MRR", "MR", "H@1", "H@3", "H@10", "time", "target"]
    lines = []
    for name, result in results.items():
        test, row = result["test"]["filtered"]["both"], ROWS[name]
        shares = [result["valid"]["filtered"]["both"]["mrr"], test["mrr"]]
        shares.append(result["test"]["raw"]["both"]["mrr"])
        hits = [f"{test[f'hits_at_{k}']:.3f}" for k in (1, 3, 10)]
        verdict = "; ".join(misses(row, result)) or ("met" if row.least else "")
        figures = [*(f"{share:.4f}" for share in shares), f"{test['mr']:.0f}", *hits]
        lines.append([name, *figures, f"{result['seconds']:.0f} s", verdict])
    print_table(header, lines)
    print("On", ", ".join(sorted({result["device"] for result in results.values()})))


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("rows", nargs="*", default=["*"])
    parser.add_argument("--out", type=Path, default=Path(".benchmarks"))
    parser.add_argument("--report", action="store_true", help="only print the finished rows")
    options = parser.parse_args()
    names = [name for pattern in options.rows for name in fnmatch.filter(ROWS, pattern)]
    if not names:
        parser.error(f"no row matches; choose from {', '.join(ROWS)}")
    if not (options.data and (options.data / "hetionet").exists()):
        # It has no public split to download.
        names = [name for name in names if not name.startswith("hetionet")]
    if options.report:
        names = [name for name in names if (options.out / name / "result.json").exists()]
    results = {name: result_of(name, options.data, options.out) for name in names}
    report(results)
    sys.exit(any(misses(ROWS[name], result) for name, result in results.items()))


if __name__ == "__main__":
    main()
