import pytest

from tests.graph.helpers import file_server
from tests.support.graphs import small_files
from tests.support.service import Service


@pytest.fixture(scope="module")
def service(deployment, tmp_path_factory):
    """A service that holds the dataset `ring`, and whose benchmark mirror has the wrong UMLS."""
    folder = tmp_path_factory.mktemp("graphs")
    (folder / "mirror" / "umls").mkdir(parents=True)
    (folder / "mirror" / "umls" / "umls.tar.gz").write_text("a\tr\tb\n")
    with (
        file_server(folder / "mirror") as mirror,
        Service(folder, benchmark_mirror=mirror, max_batch_size=5, **deployment()) as service,
    ):
        service.upload("ring", **small_files())
        yield service


@pytest.fixture(scope="module")
def run(service):
    return service.wait(service.submit("ring", dim=8, epochs=3))["id"]
