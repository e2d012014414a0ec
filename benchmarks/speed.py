"""Time our work on FB15k-237 beside PyKEEN and PyG, in one run.

    python -m benchmarks.speed [ROW ...] [--data FOLDER] [--device cuda] [--graph NAME]

Both sides are warm, work on the whole input, and get the same sizes and optimizer. It needs the
`bench` extra, and 20 GB for PyG's R-GCN. It fails if the two sides' quality is not comparable.
"""

import fnmatch
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import kgmodels
from benchmarks.common import find_graph, parser_with_data, print_table
from benchmarks.trials import Outcome, apart
from kgmodels.catalogue import resolve_config
from kgmodels.config import EmbeddingConfig, TransEConfig
from kgmodels.environment import choose_device, describe_device, has_bfloat16
from kgmodels.graph import Graph

GOAL_MRR = 0.33
# The peer is stopped once it has had this many times our seconds.
PATIENCE = 10

_TRANSE = {"batch_size": 1024, "loss": "margin", "reciprocal": False, "init_scale": 0.02}
COMPLEX = "complex", EmbeddingConfig(dim=256, batch_size=1000, epochs=1)
TRANSE_L1 = (
    "transe",
    TransEConfig(
        **_TRANSE,
        dim=200,
        norm=1,
        sampling="shared",
        negatives=64,
        optimizer="adam",
        learning_rate=0.001,
        epochs=1,
    ),
)
TRANSE_SMALL = (
    "transe",
    TransEConfig(
        **_TRANSE,
        dim=50,
        sampling="uniform",
        negatives=1,
        reduction="sum",
        optimizer="sgd",
        learning_rate=0.01,
        epochs=3,
    ),
)

BY_RECIPE = "conve", "tucker", "compgcn", "transh", "transr", "pairre"

Kind = tuple[str, EmbeddingConfig]
Sides = tuple[Outcome, Outcome]


@dataclass(frozen=True)
class Bench:
    graph: Graph
    device: torch.device
    folder: Path

    def saved(self, kind: Kind) -> Path:
        """A briefly trained model that PyKEEN can hold too."""
        name, config = kind
        if not (self.folder / name).exists():
            settings = config.model_dump() | {"reciprocal": False}
            model = kgmodels.train(self.graph, name, device=self.device, progress=False, **settings)
            model.save(self.folder / name)
        return self.folder / name


def both(work: str, *arguments: object) -> Sides:
    return apart("ours", work, *arguments), apart("peers", work, *arguments)


def epoch(kind: Kind, bench: Bench) -> Sides:
    us, them = both("epoch", bench.graph, *kind, bench.device)
    if them.mrr and us.mrr < 0.9 * them.mrr:
        raise SystemExit(f"Equal epochs gave us MRR {us.mrr:.4f}, and the peer {them.mrr:.4f}.")
    return us, them


def evaluation(kind: Kind, bench: Bench) -> Sides:
    us, them = both("evaluation", bench.saved(kind), bench.device)
    if abs(us.mrr - them.mrr) > 1e-4:
        raise SystemExit(f"The same weights gave us MRR {us.mrr:.6f}, and the peer {them.mrr:.6f}.")
    return us, them


def by_recipe(work: str, name: str, bench: Bench) -> Sides:
    """Default sizes, with what PyKEEN has too: Adam, and a softmax over all entities."""
    shared = {"sampling": "all", "reciprocal": True, "optimizer": "adam", "learning_rate": 0.003}
    plain = dict.fromkeys(("regularization", "relation_prediction", "averaging", "damping"), 0)
    sizes = {"edge_dropout": 0} if name == "compgcn" else {"batch_size": 1000}
    if name in ("transh", "transr", "pairre"):
        sizes = {"batch_size": 100}  # PyKEEN holds several [batch, entities, dim] tensors.
    config = resolve_config(
        name, "default", shared | plain | sizes | {"epochs": 1}, bench.graph.stats
    )
    return both(work, bench.graph, name, config, bench.device)


def rgcn(bench: Bench) -> Sides:
    return both("rgcn", bench.graph, 100, 5, bench.device)


def prediction(bench: Bench) -> Sides:
    # Only this row needs the service, which a machine for training alone may lack.
    from benchmarks.serving import http_latency

    folder = bench.saved(COMPLEX)
    us = Outcome(http_latency(kgmodels.load_model(folder)))
    return us, apart("peers", "prediction", folder, bench.device)


def reading(bench: Bench) -> Sides:
    path = bench.folder / "train.tsv"
    path.write_text("".join("\t".join(triple) + "\n" for triple in bench.graph.named("train")))
    return apart("ours", "reading", path, bench.graph), apart("peers", "reading", path)


def to_quality(bench: Bench) -> Sides:
    """Our default recipe at dim 256. PyKEEN has no shared sample, so it scores all entities."""
    settings = {"dim": 256, "validate_every": 99}
    config = resolve_config("complex", "default", settings, bench.graph.stats)
    us = apart("ours", "to_quality", bench.graph, config, bench.device, GOAL_MRR)
    if us.mrr < GOAL_MRR:
        raise SystemExit(f"Training ended at MRR {us.mrr:.4f}.")
    theirs, patience = config.model_copy(update={"sampling": "all"}), PATIENCE * us.seconds
    return us, apart("peers", "to_quality", bench.graph, theirs, bench.device, GOAL_MRR, patience)


ROWS: dict[str, Callable[[Bench], Sides]] = {
    "complex-epoch": partial(epoch, COMPLEX),
    "transe-l1-epoch": partial(epoch, TRANSE_L1),
    "transe-small-epoch": partial(epoch, TRANSE_SMALL),
    "complex-evaluation": partial(evaluation, COMPLEX),
    "transe-l1-evaluation": partial(evaluation, TRANSE_L1),
    **{f"{name}-epoch": partial(by_recipe, "epoch", name) for name in BY_RECIPE},
    **{
        f"{name}-evaluation": partial(by_recipe, "untrained_evaluation", name) for name in BY_RECIPE
    },
    "rgcn": rgcn,
    "prediction": prediction,
    "reading": reading,
    "time-to-quality": to_quality,
}


def _cells(outcome: Outcome) -> list[str]:
    memory = f"{outcome.peak_bytes / 1e9:.2f} GB" if outcome.peak_bytes else ""
    return [f"{outcome.seconds:.3g} s", memory, f"{outcome.mrr:.6f}" if outcome.mrr else ""]


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help=f"patterns among {', '.join(ROWS)}")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--graph", default="fb15k-237")
    options = parser.parse_args()
    graph, device, lines = (
        find_graph(options.graph, options.data),
        choose_device(options.device),
        [],
    )
    with TemporaryDirectory() as folder:
        for name in (name for pattern in options.rows for name in fnmatch.filter(ROWS, pattern)):
            us, them = ROWS[name](Bench(graph, device, Path(folder)))
            lines.append([name, f"{them.seconds / us.seconds:.1f}x", *_cells(us), *_cells(them)])
            print(*lines[-1], flush=True)
    print_table(["work", "ratio", "kgmodels", "peak", "MRR", "peer", "peak", "MRR"], lines)
    print(f"On {describe_device(device)}, bfloat16: {has_bfloat16(device)}")


if __name__ == "__main__":
    main()
