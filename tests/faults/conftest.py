import pytest


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    """Results repeat exactly only at one thread count, and these tests run many processes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield
