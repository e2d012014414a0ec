"""Input that could end the process that parses it. The API refuses it, or reads it, and goes on."""

import gzip
import io
import tracemalloc

import polars as pl
import psutil
import pytest
from fastapi.testclient import TestClient

from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store.settings import GIB, MIB, Settings
from kgmodels_store.storage.database import Database
from tests.graph.helpers import FACTS, lines, read
from tests.support.processes import until
from tests.support.service import ok, refusal

NESTED = "@prefix : <a:> . :a :r :b, " + "<<( :a :r " * 20_000 + ":b" + " )>>" * 20_000 + " ."
# Brackets in a comment put the check for nesting off its count, so the parser itself crashes.
CRASHING = "# " + ")>>" * 20_000 + "\n" + NESTED
ROUTES = [("", "train"), ("/preview", "train"), ("/people/versions", "add")]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return Settings(home=tmp_path_factory.mktemp("home"), max_read_bytes=GIB)


@pytest.fixture(scope="module")
def http(settings):
    database = Database(settings)
    schema.upgrade(database)
    database.close()
    with TestClient(create_app(settings), "http://localhost") as http:
        ok(send(http, lines(FACTS), route=""))
        yield http


def send(http, content, name="graph.tsv", route="/preview", part="train"):
    form = None if route else {"name": "people"}
    return http.post(f"/api/datasets{route}", data=form, files={part: (name, content)})


def readers():
    children = [child for child in psutil.Process().children() if child.status() != "zombie"]
    return [child for child in children if "kgmodels_api.reader" in child.cmdline()]


def repeated(line, millions):
    """Gzip's members may be joined, which saves packing all of it."""
    return gzip.compress(lines(FACTS).encode()) + gzip.compress(line * 10**6) * millions


def parquet(**column):
    """A gigabyte in `column`, beside the facts."""
    block = pl.DataFrame(FACTS, ["head", "relation", "tail"], orient="row").with_columns(**column)
    file = io.BytesIO()
    pl.concat([block] * 64, rechunk=False).lazy().sink_parquet(file, row_group_size=len(block))
    return file.getvalue()


@pytest.mark.parametrize(("route", "part"), ROUTES)
def test_a_crash_of_the_parser_is_a_refusal(http, route, part):
    assert "nested too deeply" in refusal(send(http, CRASHING, "graph.ttl", route, part), 422)
    assert ok(http.get("/api/datasets"))["total"] == 1


def test_rdf_past_the_parsers_limits_is_explained(http):
    assert "nests triples" in refusal(send(http, NESTED, "graph.ttl"), 422)
    literal = f'<a:a> <a:r> <a:b> .\n<a:a> <a:r> "{"x" * 17 * MIB}" .'
    assert "16 MiB" in refusal(send(http, literal, "graph.nt"), 422)


@pytest.mark.parametrize(("line", "millions"), [(b"\n", 100), (b" \t\t\n", 25)])
def test_blank_lines_are_read_within_a_gigabyte(http, line, millions):
    preview = ok(send(http, repeated(line, millions)))
    assert preview["files"][0]["rows"] == len(FACTS)
    assert f"graph.tsv: skipped {millions},000,000 empty rows." in preview["notes"]


def test_parquet_is_measured_or_left_packed(http, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_upload_bytes", 100 * MIB)
    binary = send(http, parquet(image=pl.lit(bytes(MIB))), "graph.parquet")
    assert "KGMODELS_MAX_UPLOAD_BYTES" in refusal(binary, 413)
    vectors = parquet(vector=pl.lit([0] * (MIB // 8), pl.List(pl.Int64)))
    assert ok(send(http, vectors, "graph.parquet"))["relations"] == 2


@pytest.mark.parametrize(
    ("setting", "value", "status"),
    [
        ("max_read_bytes", 200 * MIB, 413),
        ("max_read_seconds", 0.1, 413),
        ("max_upload_bytes", MIB, 413),
        ("max_name_length", 1, 422),
    ],
)
def test_a_refusal_names_its_setting(http, settings, monkeypatch, setting, value, status):
    with monkeypatch.context() as changed:
        changed.setattr(settings, setting, value)
        answer = send(http, repeated(b"a\tr\tb\n", 1 if status == 422 else 20))
    assert f"KGMODELS_{setting.upper()}" in refusal(answer, status)
    ok(send(http, lines(FACTS)))


def test_a_reader_is_used_again_and_replaced_if_it_has_died(http):
    ok(send(http, lines(FACTS)))
    reader = max(before := readers(), key=psutil.Process.create_time)
    refusal(send(http, "a\tr\tb\nragged\n"), 422)
    assert readers() == before
    reader.kill()
    until(lambda: reader.status() == "zombie" and reader.num_threads() == 1)
    ok(send(http, lines(FACTS)))


def test_a_small_file_does_not_reserve_the_limit():
    tracemalloc.start()
    try:
        read(gzip.compress(lines(FACTS).encode()), max_bytes=2 * GIB)
        assert tracemalloc.get_traced_memory()[1] < 20 * MIB
    finally:
        tracemalloc.stop()
