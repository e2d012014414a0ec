import pytest
from typer.testing import CliRunner

from kgmodels_cli.main import app
from kgmodels_client import Client
from tests.graph.helpers import file_server
from tests.support.graphs import small_triples
from tests.support.service import Service

TOKEN = "a token for the tests"
SETTINGS = {"dim": 16, "epochs": 8, "confidence": False}


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """Its pages are small, so that every list is paged. Its mirror of benchmarks has nothing."""
    folder = tmp_path_factory.mktemp("client")
    with (
        file_server(folder / "nothing") as mirror,
        Service(folder, token=TOKEN, max_page_size=4, benchmark_mirror=mirror) as service,
    ):
        yield service


@pytest.fixture(scope="package")
def client(service):
    with Client(service.url, TOKEN) as client:
        yield client


@pytest.fixture(scope="package")
def ring(client):
    return client.datasets.upload("ring", **small_triples())


@pytest.fixture(scope="package")
def run(client, ring):
    return client.runs.wait(client.runs.submit(ring, "complex", tags="first", **SETTINGS))


@pytest.fixture
def kgmodels(service, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KGMODELS_URL", service.url)
    monkeypatch.setenv("KGMODELS_TOKEN", TOKEN)

    def command(*words, status=0):
        result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return command


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
