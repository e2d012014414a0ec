"""Named benchmarks, from a server of the test's own."""

import hashlib

import pytest

from kgmodels.errors import DownloadError, GraphError
from kgmodels.graph.benchmarks import BENCHMARKS, Benchmark, load_benchmark
from tests.graph.helpers import FACTS, file_server, lines, triples_of


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The one file of the benchmark `tiny`, which a local server offers."""
    file = tmp_path / "server" / "tiny" / "train.txt"
    file.parent.mkdir(parents=True)
    file.write_text(lines(FACTS))
    with file_server(tmp_path / "server") as address:
        files = {file.name: hashlib.sha256(file.read_bytes()).hexdigest()}
        monkeypatch.setitem(BENCHMARKS, "tiny", Benchmark("Tiny", "", f"{address}/tiny/", files))
        yield file


def test_a_benchmark_is_downloaded_once(served, tmp_path):
    assert triples_of(load_benchmark("Tiny", tmp_path / "cache")) == set(FACTS)
    served.unlink()
    assert triples_of(load_benchmark("tiny", tmp_path / "cache")) == set(FACTS)
    with pytest.raises(DownloadError, match=r"could not be downloaded \(status 404"):
        load_benchmark("tiny", tmp_path / "another cache")


@pytest.mark.parametrize("mirror", ["no-scheme", "http://", "files://mirror"])
def test_a_download_that_never_began_is_no_wrong_checksum(tmp_path, mirror):
    with pytest.raises(DownloadError, match="could not be downloaded"):
        load_benchmark("umls", tmp_path, mirror)


def test_a_changed_file_is_discarded(served, tmp_path):
    served.write_text(lines(FACTS[1:]))
    with pytest.raises(DownloadError, match="checksum"):
        load_benchmark("tiny", tmp_path / "cache")
    assert not list((tmp_path / "cache" / "tiny").iterdir())


def test_only_listed_names_are_fetched(tmp_path):
    with pytest.raises(GraphError, match="Choose from: fb15k-237"):
        load_benchmark("../train.txt", tmp_path)
