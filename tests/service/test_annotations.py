"""Several people edit one run's tags and notes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from kgmodels_api.app import create_app
from kgmodels_store.settings import Settings
from tests.support.rows import queue_runs
from tests.support.service import ok, refusal


@pytest.fixture
def edit(database, tmp_path):
    url = database.engine.url.set(drivername=database.engine.name)
    settings = Settings(home=tmp_path, database_url=url.render_as_string(hide_password=False))
    (run_id,) = queue_runs(database)
    with TestClient(create_app(settings), base_url="http://localhost") as http:
        yield lambda **changes: http.patch(f"/api/runs/{run_id}", json=changes)


def test_edits_of_tags_and_notes_never_undo_those_of_others(edit):
    ok(edit(tags=["kept", "old"], notes="first"))
    names = [f"t{number:02}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: ok(edit(add_tags=[name], remove_tags=["old"])), names))
    assert ok(edit(add_tags=["kept"]))["tags"] == ["kept", *names]

    for _ in ("sent", "retried"):
        assert ok(edit(notes="mine", notes_were="first"))["notes"] == "mine"
    assert "have changed" in refusal(edit(notes="theirs", notes_were="first", add_tags=["x"]), 409)
    refusal(edit(notes="theirs", notes_were=""), 409)
    too_many = [str(number) for number in range(88)]
    assert "101 tags" in refusal(edit(add_tags=too_many, notes="lost"), 422)
    assert "add_tags" in refusal(edit(tags=[], add_tags=["x"]), 422)
    assert "'x'" in refusal(edit(add_tags=["x"], remove_tags=["x"]), 422)
    assert "notes" in refusal(edit(notes_were="mine"), 422)
    run = ok(edit())
    assert (run["tags"], run["notes"]) == (["kept", *names], "mine")

    assert len(ok(edit(add_tags=too_many, remove_tags=["kept"]))["tags"]) == 100
    assert ok(edit(tags=["t00"]))["tags"] == ["t00"]
