"""Public benchmarks by name. Only these addresses are ever fetched, and each file is checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pooch

from kgmodels.errors import DownloadError, GraphError
from kgmodels.graph.graph import Graph
from kgmodels.graph.loading import load_graph

CONVE = "https://github.com/TimDettmers/ConvE/raw/master/"
ROTATE = (
    "https://raw.githubusercontent.com/DeepGraphLearning/KnowledgeGraphEmbedding/"
    "2e440e0f9c687314d5ff67ead68ce985dc446e3a/data/FB15k/"
)
CODEX = "https://raw.githubusercontent.com/tsafavi/codex/master/data/triples/codex-s/"
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Benchmark:
    title: str
    credit: str
    address: str
    files: dict[str, str]
    """The SHA-256 of one archive, or of train and then each other role's file, under `address`."""


BENCHMARKS = {
    "fb15k-237": Benchmark(
        "FB15k-237",
        "Toutanova and Chen 2015, from Freebase",
        CONVE,
        {"FB15k-237.tar.gz": "311df7930f842a02979eaa7a802484a6afe62303c07f915f1e6edbc30cbe05e8"},
    ),
    "wn18rr": Benchmark(
        "WN18RR",
        "Dettmers et al. 2018, from WordNet 3.0",
        CONVE,
        {"WN18RR.tar.gz": "1eb9152f804c140d163462c0d49f65e5a0b30ab5fbb375c5e3353c11a6249060"},
    ),
    "umls": Benchmark(
        "UMLS",
        "McCray 2003, split by Dettmers et al.",
        CONVE,
        {"umls.tar.gz": "26223aa91f0ec8db2324e0f489b9a4425e04d1d0df72ce5cfd62af4b91aee6fd"},
    ),
    "fb15k": Benchmark(
        "FB15k",
        "Bordes et al. 2013, from Freebase",
        ROTATE,
        {
            "train.txt": "f9cdfd2685f6483bd3a499d433919b15d62f0715c6cf18b2ca30c2aa5c47a704",
            "valid.txt": "471929cde9cf74b1caa8348c2b601c8010d6b2f2a56bae49b4ebfd14c9bce855",
            "test.txt": "5b60b4de325482c3368e22d0b7452d465b09a610fea0ce3768d8b1e8b5a7e42a",
        },
    ),
    "codex-s": Benchmark(
        "CoDEx-S",
        "Safavi and Koutra 2020, from Wikidata",
        CODEX,
        {
            "train.txt": "64f93b7f314f3936a6f65739721429db3f6a7c8f5a1e1104ec3bb544f7434f59",
            "valid.txt": "3831c0e57daef03c3a18cdd1a72e370b496f696c5218883d35c7d2ab8a6a772c",
            "test.txt": "27127fcb34688c4778e88a39ef3c9b540807da846021e9d9685660ac1838aca1",
            "valid_negatives.txt": (
                "c1d84860d6ee786419f1f118d0e9479c6614283b3e267afc158734389036901f"
            ),
            "test_negatives.txt": (
                "d3fb32c41f3be26d09484ace571965806f1ade0ca712551b0de684c283cdbb22"
            ),
        },
    ),
}


def load_benchmark(name: str, cache: str | Path | None = None, mirror: str | None = None) -> Graph:
    """Download a benchmark once, into `cache` or the user's cache folder, and read it.

    `mirror` is a server that holds the same files as `<mirror>/<name>/<file>`.
    """
    key = name.strip().lower()
    if key not in BENCHMARKS:
        raise GraphError(f"There is no benchmark {name!r}. Choose from: {', '.join(BENCHMARKS)}.")
    benchmark = BENCHMARKS[key]
    address = f"{mirror.rstrip('/')}/{key}/" if mirror else benchmark.address
    folder = Path(cache or pooch.os_cache("kgmodels")) / key
    train, *others = (_fetch(address, *file, folder) for file in benchmark.files.items())
    by_role: dict[str, Any] = {path.stem: path for path in others}
    return load_graph(train, **by_role)


def _fetch(address: str, file: str, sha256: str, folder: Path) -> Path:
    def download(*arguments: object) -> None:
        # A bad address or proxy is a ValueError too, as a wrong checksum is.
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(*arguments)
        except (OSError, ValueError) as error:
            # Its message is left out, since it may hold a mirror's or a proxy's password.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"status {status}" if status else type(error).__name__
            raise DownloadError(
                f"{file} could not be downloaded ({cause}). Check the network and any proxy or "
                "mirror, or get the file some other way and load it as your own."
            ) from error

    try:
        return Path(pooch.retrieve(address + file, sha256, file, folder, downloader=download))
    except ValueError as error:
        raise DownloadError(
            f"The download of {file} does not have the published checksum, and was discarded."
        ) from error
    except OSError as error:
        raise DownloadError(f"{file} could not be saved: {error.strerror}.") from error
