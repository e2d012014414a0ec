"""What the app shows when the service says no: here one that needs a token and has no worker."""

import json
import os
import re
import shlex

import pytest
from playwright.sync_api import expect

from kgmodels.catalogue import catalogue
from kgmodels_store.jobs import workers
from tests.browser.pages import button, choose, drop, expect_to_suit_everyone, export, link, rows
from tests.support.graphs import small_files
from tests.support.service import Service, ok

TOKEN = "a-token-for-this-test"
NAME = "it's $HOME"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("refusals"), workers=0, token=TOKEN) as service:
        service.upload(NAME, **small_files())
        yield service


def test_signing_in_and_out(page, refusals):
    refusals.add(401)
    page.goto("/datasets")
    for token in ("wrong", TOKEN):
        page.get_by_label("Token").fill(token)
        button(page, "Sign in").click()
        if token != TOKEN:
            expect(page.get_by_text("That token is wrong")).to_be_visible()
    expect(rows(page, "Datasets")).to_contain_text(NAME)
    expect_to_suit_everyone(page)

    other = page.context.new_page()
    other.goto("/runs")
    expect(other.get_by_text("No worker is ready")).to_be_visible()
    expect(other.get_by_role("alert")).to_have_count(0)
    button(page, "Sign out").click()
    for tab in (page, other):
        expect(button(tab, "Sign in")).to_be_visible()


def test_the_reference_follows_the_app(page):
    page.emulate_media(color_scheme="dark")
    page.goto(f"/datasets#token={TOKEN}")
    link(page, "API reference").click()
    route = page.locator("#operations-datasets-list_datasets")
    route.get_by_role("button").first.click()
    button(route, "Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text(NAME)
    expect(page.locator(".swagger-ui").first).to_have_css("background-color", "rgb(28, 32, 34)")
    link(page, "Back to kgmodels").click()
    expect(page.get_by_role("heading", name="Leaderboard")).to_be_visible()


def test_a_sign_in_link_replaces_a_stale_token_on_the_open_page(page, refusals):
    refusals.add(401)
    page.goto("/datasets#token=revoked")
    expect(page.get_by_text("That token is wrong")).to_be_visible()
    page.goto(f"/datasets#token={TOKEN}")
    expect(rows(page, "Datasets")).to_contain_text(NAME)


def test_a_bad_setting_is_explained_beside_its_field(page, service, refusals):
    refusals.add(422)
    page.goto(f"/new#token={TOKEN}")
    choose(page, "Model", "ComplEx")
    dim = page.get_by_label("dim", exact=True)
    dim.fill("-3")
    expect(dim).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_text("must be at least 1")).to_be_visible()
    assert TOKEN not in page.url

    dim.fill("16")
    expect(dim).not_to_have_attribute("aria-invalid", "true")
    command = page.locator("pre").inner_text()
    assert TOKEN not in command
    run = ok(service.http.post("/api/runs", json=json.loads(shlex.split(command)[-1])))
    assert (run["dataset"], run["config"]["dim"]) == (NAME, 16)

    page.goto("/runs")
    expect(page.get_by_text("1 run in the queue")).to_be_visible()
    expect(rows(page, "Runs")).to_contain_text("none is alive")


def pick(page, file):
    """Through the file dialog, which ignores a second choice of one file unless told otherwise."""
    with page.expect_file_chooser() as dialog:
        page.get_by_label("Graph files").locator("..").click()
    dialog.value.set_files(file)


def test_a_bad_file_is_refused_with_its_line_and_then_corrected(page, refusals, tmp_path):
    refusals.update([422, "ERR_UPLOAD_FILE_CHANGED"])
    file, alert = tmp_path / "ragged.tsv", page.get_by_role("alert")
    file.write_text("a\tr\tb\nb\tr\tc\nc\tr\n")
    os.utime(file, (1e9, 1e9))  # Browsers compare times by the second.
    page.goto(f"/datasets#token={TOKEN}")
    pick(page, file)
    expect(alert.filter(has_text="ragged.tsv")).to_contain_text("line 3")

    file.write_text("source\ttarget\n" + "".join(f"n{n}\tn{n + 1}\n" for n in range(30)))
    button(page, "Upload").click()
    expect(alert).to_contain_text("ragged.tsv has changed")
    pick(page, file)
    expect(page.get_by_role("table", name="First rows").locator("th")).to_have_text(
        ["Head (source)", "Relation", "Tail (target)"]
    )
    expect(alert.filter(has_text="has changed")).to_have_count(0)

    page.get_by_role("textbox", name="Name").fill("a/b")
    button(page, "Upload").click()
    expect(alert.filter(has_text="blank")).to_have_text(re.compile("^Name: a name must not"))
    page.get_by_role("textbox", name="Name").fill("ab")
    expect(alert.filter(has_text="blank")).to_have_count(0)


def test_an_outage_passes_by_itself_and_a_missing_run_says_so(page, refusals):
    refusals.update([404, 503])
    page.clock.install()
    page.route("**/api/runs/999", lambda route: route.fulfill(status=503), times=1)
    page.goto(f"/runs/999#token={TOKEN}")
    expect(page.get_by_role("alert")).to_contain_text("503")
    page.clock.fast_forward(5000)
    expect(page.get_by_text("There is no run 999")).to_be_visible()


def test_nodes_beside_weighted_edges_are_previewed_stored_and_exported(page):
    page.goto(f"/datasets#token={TOKEN}")
    edges = "source\ttarget\tscore\n" + "".join(f"n{n}\tn{n + 1}\t0.{n}\n" for n in range(1, 10))
    drop(page, my_nodes="id\ttype\tage\nn8\tPerson\t36\n", my_edges=edges)
    expect(page.get_by_text("Weights: 0.1 to 0.9")).to_be_visible()
    button(page, "Directions, dates and weights").click()
    page.get_by_label("Edges are undirected").check()
    page.get_by_label("Lowest weight").fill("0.5")
    expect(page.get_by_text("Weights: 0.5 to 0.9")).to_be_visible()
    button(page, "Upload").click()
    expect(page.get_by_role("heading", name="my_edges")).to_be_visible()
    expect(page.get_by_text("Undirected: linked_to")).to_be_visible()
    assert "n8,n8,,Person,36" in export(page, "Entities, CSV").path().read_text()


def test_naming_the_columns_mends_a_preview(page, refusals):
    refusals.add(422)
    page.goto(f"/datasets#token={TOKEN}")
    drop(page, odd="when\twho\twhom\tdoes\n2020\tAda\tBob\tconnaît\n2021\tBob\tCy\tconnaît\n")
    expect(page.get_by_role("alert").filter(has_text="odd.tsv")).to_contain_text("“Columns”")
    page.get_by_label("Columns").fill("who,does,whom")
    expect(rows(page, "First rows of odd.tsv")).to_have_text(["AdaconnaîtBob", "BobconnaîtCy"])
    page.get_by_role("combobox", name="Relations to predict").fill("connait")
    expect(page.get_by_role("option")).to_have_text(["connaît"])


def test_a_worker_says_what_it_cannot_do_and_a_run_what_it_waits_for(page, service):
    note = "PyTorch cannot use cuda:0: the NVIDIA driver is too old. Update the driver."
    machine = {"host": "lab", "pid": 1, "memory_bytes": 2**34, "gpu_memory_bytes": None}
    models = [name for name in catalogue() if name != "transe"]
    worker = workers.Identity(name="lab", device="cpu", device_note=note, models=models, **machine)
    with service.database.write() as session:
        workers.report(session, worker, seconds=3600)
    service.submit(NAME, "transe")
    page.goto(f"/runs#token={TOKEN}")
    expect(rows(page, "Workers")).to_contain_text(note)
    expect(rows(page, "Workers")).to_contain_text("Lacks TransE")
    expect(rows(page, "Runs").first).to_contain_text("for a worker that has the model transe")
