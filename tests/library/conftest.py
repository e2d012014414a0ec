import pytest
import torch

from kgmodels.contract import device, families  # noqa: F401


@pytest.fixture(scope="session")
def graph():
    return families()


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """These tensors are tiny, and a second thread only waits for a core."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(params=["tensors", "compiled"])
def either_kernels(request, monkeypatch):
    """Small inputs would otherwise never reach the compiled loops."""
    monkeypatch.setattr(
        "kgmodels.kernels._WORTH_COMPILING", 0 if request.param == "compiled" else 2**60
    )
