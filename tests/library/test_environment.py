import pytest
import torch

from kgmodels import host
from kgmodels.environment import total_memory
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
