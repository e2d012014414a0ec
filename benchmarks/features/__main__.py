from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import features
from benchmarks.common import parser_with_data, print_table
from benchmarks.features import browser, command_line, library, rest
from benchmarks.features.case import COMPARED, Case, Watch
from benchmarks.stocking import DEPLOYMENTS, KEPT_MODELS, deployed
from tests.support.installing import install

OF_THE_SERVICE = {"rest": rest, "cli": command_line, "browser": browser}
INTERFACES = ("library", *OF_THE_SERVICE)


def measure(case: Case, watches: dict[str, Watch], deployment: str) -> None:
    if "library" in watches:
        library.measure(case, watches["library"])
    if served := [name for name in watches if name in OF_THE_SERVICE]:
        with deployed(deployment) as service:
            runs = {
                name: install(service.database, "graph", folder, ["test"] * (name in COMPARED))
                for name, folder in case.models.items()
            }
            for name in served:
                OF_THE_SERVICE[name].measure(case, watches[name], service, runs)


def report(graph: str, watches: dict[str, Watch]) -> None:
    cells = defaultdict(dict)
    for interface, watch in watches.items():
        for feature, seconds in watch.seconds.items():
            shown = f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"
            cells[feature][interface] = shown
    lines = [[feature, *(row.get(name, "") for name in watches)] for feature, row in cells.items()]
    print_table([graph, *watches], sorted(lines, key=lambda line: line[0].startswith("predict")))


def main() -> None:
    parser = parser_with_data(features.__doc__)
    parser.add_argument("graphs", nargs="*", default=["umls", "wn18rr", "large"])
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--deployment", choices=DEPLOYMENTS, default="sqlite")
    parser.add_argument("--models", type=Path, default=KEPT_MODELS)
    options = parser.parse_args()
    for name in options.graphs:
        with TemporaryDirectory() as scratch:
            case = Case(name, options.data, options.models.resolve() / name, Path(scratch))
            _ = case.models, case.files  # Made before any clock or service starts.
            watches = {interface: Watch() for interface in options.only}
            try:
                measure(case, watches, options.deployment)
            finally:
                report(name, watches)


if __name__ == "__main__":
    main()
