import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import kgmodels_cli.main", {"httpx", "pydantic", "yaml"}),
        ("import kgmodels_client", {"torch", "numpy", "polars", "fastapi", "sqlalchemy"}),
        ("import kgmodels_cli.remote.query_files, kgmodels.prediction.table_files", {"torch"}),
    ],
)
def test_what_a_command_does_not_need_is_not_imported(code, absent):
    script = f"{code}; import sys; print(*sys.modules)"
    assert not absent & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )
