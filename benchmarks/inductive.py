"""Upload GraIL's and ILPC's folders to a service, train with every default, and print test MRR.

    python -m benchmarks.inductive --data FOLDER [NAME ...] [--seed N]

FOLDER holds `ilpc-small`, and `grail` with each NAME beside its NAME_ind. NAME may be a pattern.
"""

import fnmatch
import tarfile
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.common import parser_with_data, print_table, timed
from benchmarks.stocking import deployed
from kgmodels_client import Client

GRAIL = [f"{graph}_v{number}" for graph in ("fb237", "WN18RR", "nell") for number in (1, 2, 3, 4)]
NAMES = [*GRAIL, "ilpc-small"]


def packed(data: Path, name: str, scratch: Path) -> Path:
    folders = [data / "grail" / part for part in (name, f"{name}_ind")]
    with tarfile.open(scratch / f"{name}.tar", "w") as archive:
        for folder in folders if name in GRAIL else [data / name]:
            archive.add(folder, folder.name)
    return scratch / f"{name}.tar"


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("names", nargs="*", default=["*"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.data is None:
        parser.error("--data is needed, as these graphs are not downloaded")
    found, lines = {}, []
    with deployed("sqlite") as service, TemporaryDirectory() as scratch:
        client = Client(service.url)
        for name in (name for pattern in options.names for name in fnmatch.filter(NAMES, pattern)):
            dataset = client.datasets.upload(name, packed(options.data, name, Path(scratch)))
            queued = client.runs.submit(dataset, config={"seed": options.seed})
            run, seconds = timed(service.wait, queued.id, seconds=3600)
            test = run["metrics"]["test"]["filtered"]["both"]
            found[name] = test["mrr"]
            figures = f"{test['mrr']:.3f}", f"{test['hits_at_10']:.3f}", f"{seconds:.0f} s"
            lines.append([name, run["model"], *figures])
            print(*lines[-1], flush=True)
    print_table(["graph", "model", "MRR", "H@10", "time"], lines)
    if found.keys() >= set(GRAIL):
        print(f"Mean of GraIL's twelve: {fmean(found[name] for name in GRAIL):.3f}")


if __name__ == "__main__":
    main()
