"""Time training and evaluation on FB15k-237 beside PyKEEN and PyG, in one run.

    python -m benchmarks.speed [ROW ...] [--data FOLDER] [--device cuda]

Both sides are warm, work on the whole input, and get the same sizes and optimizer. It needs the
`bench` extra. PyG's R-GCN takes 20 GB.
"""

import fnmatch
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch

import kgmodels
from benchmarks import peers
from benchmarks.common import find_graph, parser_with_data, print_table, timed
from kgmodels.catalogue import find_model
from kgmodels.config import RGCNConfig
from kgmodels.encoders.rgcn import RGCN
from kgmodels.environment import choose_device, describe_device, has_bfloat16
from kgmodels.graph import Graph
from kgmodels.training import EpochReport, start_training
from kgmodels.training.base import Setup

Seconds = tuple[float, float]
"""Ours, and the peer's."""

COMPLEX = "complex", {"dim": 256, "batch_size": 1000}
_TRANSE = {"batch_size": 1024, "loss": "margin", "reciprocal": False, "init": "transe"}
TRANSE_L1 = (
    "transe",
    _TRANSE
    | {
        "dim": 200,
        "norm": 1,
        "sampling": "shared",
        "negatives": 64,
        "optimizer": "adam",
        "learning_rate": 0.001,
    },
)
TRANSE_SMALL = (
    "transe",
    _TRANSE
    | {"dim": 50, "sampling": "uniform", "negatives": 1, "optimizer": "sgd", "learning_rate": 0.01},
)


def best_of(measure: Callable[[], float]) -> float:
    """The best of three, or the one time of work so long that its start-up no longer shows."""
    times = [measure()]
    while len(times) < 3 and times[-1] < 8:
        times.append(measure())
    return min(times)


def best_time(work: Callable[[], object], device: torch.device) -> float:
    def finish() -> None:
        work()
        if device.type == "cuda":
            torch.cuda.synchronize(device)

    return best_of(lambda: timed(finish)[1])


def epoch(kind: tuple[str, dict], graph: Graph, device: torch.device) -> Seconds:
    name, settings = kind
    config = find_model(name).config_class(epochs=99, validate_every=99, **settings)
    events = start_training(graph, name, config, device).run()
    ours = best_time(lambda: next(e for e in events if isinstance(e, EpochReport)), device)
    peers.pykeen_epoch(replace(graph, train=graph.train[:3000]), name, config, device)
    return ours, best_of(lambda: peers.pykeen_epoch(graph, name, config, device))


def evaluation(kind: tuple[str, dict], graph: Graph, device: torch.device) -> Seconds:
    name, settings = kind
    settings = settings | {"reciprocal": False, "epochs": 1}
    model = kgmodels.train(graph, name, device=device, progress=False, **settings)
    ours, copy, results = best_time(model.evaluate, device), peers.pykeen_copy(model), []

    # PyKEEN gets whichever batch size is fastest here, which also warms it up.
    sizes = (
        (256, 1024, 4096)
        if device.type == "cuda"
        else {"complex": (64, 256, 1024), "transe": (1, 4, 32)}[name]
    )
    sample = replace(graph, test=graph.test[: 4 * sizes[-1] if name == "transe" else sizes[-1]])
    size = min(sizes, key=lambda n: timed(peers.pykeen_evaluate, copy, sample, n)[1])
    theirs = best_time(lambda: results.append(peers.pykeen_evaluate(copy, graph, size)), device)

    mrrs = model.evaluate().metrics["filtered"]["both"]["mrr"], results[0].get_metric("mrr")
    print("{}: MRR {:.6f} here, {:.6f} by PyKEEN on the same weights".format(name, *mrrs))
    if abs(mrrs[0] - mrrs[1]) > 1e-4:
        raise SystemExit("The two evaluations disagree.")
    return ours, theirs


def rgcn(graph: Graph, device: torch.device) -> Seconds:
    config = RGCNConfig(dim=100, layers=2, blocks=5, normalizer="relation", init_scale=1)
    encoder = RGCN(config, Setup("rgcn", graph, device), torch.Generator(device))
    ours = best_time(lambda: encoder().sum().backward(), device)
    return ours, best_time(peers.pyg_rgcn(graph, config.dim, config.blocks, device), device)


ROWS = {
    "complex-epoch": partial(epoch, COMPLEX),
    "transe-l1-epoch": partial(epoch, TRANSE_L1),
    "transe-small-epoch": partial(epoch, TRANSE_SMALL),
    "complex-evaluation": partial(evaluation, COMPLEX),
    "transe-l1-evaluation": partial(evaluation, TRANSE_L1),
    "rgcn": rgcn,
}


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help=f"patterns among {', '.join(ROWS)}")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    graph, device = find_graph("fb15k-237", options.data), choose_device(options.device)
    lines = []
    for name in (name for pattern in options.rows for name in fnmatch.filter(ROWS, pattern)):
        ours, theirs = ROWS[name](graph, device)
        lines.append([name, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.1f}x"])
        print(*lines[-1], flush=True)
    print_table(["work", "kgmodels", "peer", "ratio"], lines)
    print(f"On {describe_device(device)}, bfloat16: {has_bfloat16(device)}")


if __name__ == "__main__":
    main()
