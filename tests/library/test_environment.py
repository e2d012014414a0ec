import pytest
import torch

from kgmodels import environment, host
from kgmodels.environment import choose_device, total_memory
from kgmodels.errors import ConfigError
from kgmodels.host import container_limits


@pytest.mark.parametrize(
    ("listing", "files", "limits"),
    [
        ("0::/", {"memory.max": "500"}, [500]),
        ("0::/pod/job", {"pod/job/memory.max": "max", "pod/memory.max": "700"}, [700]),
        ("5:cpu:/\n4:memory:/docker/1f", {"memory/memory.limit_in_bytes": "900"}, [900]),
        ("0::/ours", {"theirs/memory.max": "1"}, []),
        (None, {}, []),
    ],
    ids=["container", "parent", "version 1", "another group", "not Linux"],
)
def test_limits_come_from_the_processs_control_groups(tmp_path, listing, files, limits):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | ({"proc/self/cgroup": listing} if listing else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(container_limits(tmp_path)) == limits


def test_the_lowest_limit_is_the_memory_there_is(monkeypatch):
    monkeypatch.setattr(host, "container_limits", lambda: [2**62, 10**6])
    assert total_memory(torch.device("cpu")) == 10**6


@pytest.fixture
def unusable_gpu(monkeypatch):
    """As with a driver that is too old: the card is listed, and no kernel runs on it."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 100)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(environment, "visible_gpus", lambda: ["cuda:99"], raising=False)


def test_auto_trains_on_the_cpu_and_says_why_when_the_gpu_cannot_work(unusable_gpu):
    with pytest.warns(UserWarning, match="Using the CPU.*cannot use cuda:99.*driver"):
        assert choose_device("auto") == torch.device("cpu")


@pytest.mark.parametrize("wanted", ["cuda", "cuda:99"])
def test_a_gpu_that_cannot_work_is_refused_with_the_remedy(unusable_gpu, wanted):
    with pytest.raises(ConfigError, match="Update the NVIDIA driver"):
        choose_device(wanted)
