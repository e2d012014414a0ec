"""Time an epoch and the test evaluation of every model, the evaluation beside PyKEEN's.

    python -m benchmarks.models [GRAPH ...] [--data FOLDER] [--models PATTERN]

Each model has its default recipe at dim 128. `large` is the synthetic graph at a tenth of its size,
cut to 250 test triples because PyKEEN would take hours over all of them.
"""

import fnmatch
from dataclasses import replace

import kgmodels
from benchmarks import peers
from benchmarks.common import best_time, find_graph, parser_with_data, print_table, timed
from kgmodels.catalogue import resolve_config
from kgmodels.config import EncoderConfig
from kgmodels.environment import choose_device
from kgmodels.graph import Graph
from kgmodels.model import TrainedModel
from kgmodels.training import EpochReport, start_training

DIM = 128
# What PyKEEN lacks, or decodes with another model, is held against that or its nearest kin.
STAND_INS = {"analogy": "distmult", "rgcn": "distmult", "drgat": "distmult"}


def first_epoch(graph: Graph, name: str) -> tuple[TrainedModel, float]:
    config = resolve_config(name, "default", {"dim": DIM, "validate_every": 99}, graph.stats)
    if not isinstance(config, EncoderConfig):
        # Loads the compiled loops.
        next(start_training(graph, name, config).run())
    training = start_training(graph, name, config)
    report = next(event for event in training.run() if isinstance(event, EpochReport))
    return training.result(), report.seconds


def measure(graph: Graph, pattern: str) -> list[list[str]]:
    lines, theirs, trained = [], {}, {}

    def report(name: str, epoch: float, kin: str | None) -> None:
        model, peer = trained[name], ["", ""]
        ours = best_time(lambda: model.evaluate().metrics)
        if kin:
            if kin not in theirs:
                theirs[kin] = peers.untrained_evaluation(graph, kin, model.config, choose_device())
            peer = [f"{theirs[kin].seconds:.3g} s", f"{theirs[kin].seconds / ours:.1f}x"]
        lines.append([name, f"{epoch:.3g} s", f"{ours:.3g} s", *peer])
        print(*lines[-1], flush=True)

    def model_of(name: str) -> TrainedModel:
        return trained.get(name) or first_epoch(graph, name)[0]

    for name in fnmatch.filter([*peers.COUNTERPARTS, *STAND_INS], pattern):
        trained[name], epoch = first_epoch(graph, name)
        report(name, epoch, STAND_INS.get(name, name))
    # These two have no epochs, so their whole fitting is timed, and PyKEEN has neither.
    for name in fnmatch.filter(["ensemble", "evidence"], pattern):
        given = {"base": model_of("complex"), "rehearsal": False}
        if name == "ensemble":
            given = {"members": [given["base"], model_of("transe")]}
        trained[name], seconds = timed(kgmodels.train, graph, name, progress=False, **given)
        report(name, seconds, None)
    return lines


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("graphs", nargs="*", default=["umls", "wn18rr", "large"])
    parser.add_argument("--models", default="*")
    options = parser.parse_args()
    for name in options.graphs:
        graph = find_graph(name, options.data)
        if name == "large":
            graph = replace(graph, test=graph.test[:250])
        lines = measure(graph, options.models)
        print_table([name, "epoch", "evaluation", "PyKEEN's", "ratio"], lines)


if __name__ == "__main__":
    main()
