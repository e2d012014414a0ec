"""Pages that need runs of several datasets or versions, or a run made of others."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, choose, drop, link, rows
from tests.support.graphs import QUESTION, small_files
from tests.support.service import Service, ok, refusal


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("several")) as service:
        for name in ("ring", "copy"):
            service.upload(name, **small_files())
        for seed, name in enumerate(("ring", "ring", "copy")):
            service.wait(service.submit(name, dim=8, epochs=1, seed=seed))
        yield service


def test_an_alias_means_the_run_of_the_dataset_on_the_page(page, service):
    champions = {"ring": 2, "copy": 3}
    for name, run in champions.items():
        ok(service.http.put(f"/api/datasets/{name}/aliases/champion", json={"run": run}))
    for name, run in champions.items():
        page.goto(f"/ask?dataset={name}&run=champion&head=e0&relation=next")
        expect(page.get_by_text(f"Answered by run {run}")).to_be_visible()
        expect(rows(page, "Nearest entities")).to_have_count(10)


def test_an_ensemble_lists_its_members(page, service):
    run = service.wait(service.submit("ring", "ensemble", members=[1, 2]))["id"]
    weights = service.get(f"/api/runs/{run}/details")["weights"]
    page.goto(f"/runs/{run}")
    expect(rows(page, "Members")).to_contain_text([f"{weight:.3f}" for weight in weights])
    expect(page.get_by_text(re.compile(r"\d s of it in the runs it is built on"))).to_be_visible()


def test_the_time_left_leaves_out_inherited_time(page, service):
    halfway = {"status": "running", "phase": "training", "epoch": 5, "progress": 0.5}
    times = {"training_seconds": 3620, "inherited_seconds": 3600}
    run = service.run(1) | halfway | times
    run["config"]["epochs"] = 10
    page.route("**/api/runs/1", lambda route: route.fulfill(json=run))
    page.goto("/runs/1")
    expect(page.get_by_text(re.compile("Epoch 6 of 10 · .* 20 s left"))).to_be_visible()


def test_a_run_on_a_given_base_claims_no_dim_and_cannot_train_longer(page, service):
    run = service.wait(service.submit("ring", "evidence", base_run=1), seconds=240)["id"]
    refusal(service.http.post(f"/api/runs/{run}/extend", json={"epochs": 2}), 422)
    dims = {
        line["id"]: line["dim"] for line in service.get("/api/leaderboard", dataset="ring")["items"]
    }
    assert (dims[1], dims[run]) == (service.run(1)["config"]["dim"], None)
    page.goto(f"/runs/{run}")
    expect(page.get_by_text("had no effect: run 1's apply")).to_be_visible()
    expect(button(page, "Train longer")).to_have_count(0)
    page.goto("/runs/1")
    expect(button(page, "Train longer")).to_be_visible()


def test_a_name_is_answered_by_its_champion_of_any_version(page, service):
    old = service.upload("grown", **small_files())
    champion = service.wait(service.submit("grown", dim=8, epochs=1))["id"]
    service.upload("grown", **small_files(entities=32))
    head = page.get_by_role("combobox", name="Head", exact=True)

    def expect_answer(run, version, reason):
        sentence = f"Answered by run {run}, from version {version} of grown, because {reason}"
        expect(page.get_by_text(sentence)).to_be_visible()
        head.fill("e3")
        known = ["e3"] if version == 1 else ["e3", "e30", "e31"]
        expect(page.get_by_role("option")).to_have_count(len(known))
        head.fill("e0")

    page.goto("/ask?head=e0&relation=next")
    expect_answer(champion, 1, "there is no champion")
    newer = service.wait(service.submit("grown", dim=8, epochs=1))["id"]
    page.reload()
    expect_answer(newer, 2, "there is no champion")
    ok(service.http.put("/api/datasets/grown/aliases/champion", json={"run": champion}))
    page.reload()
    expect_answer(champion, 1, "it is the champion")
    page.goto("/ask?dataset=grown@2&head=e0&relation=next")
    expect_answer(newer, 2, "it leads that version")
    page.goto(f"/ask?dataset=grown&run={newer}&head=e0&relation=next")
    expect_answer(newer, 2, "you chose it")

    link(page, "Discover").click()
    expect(page.get_by_role("combobox", name="Run")).to_have_value(re.compile(f"Run {champion} "))
    choose(page, "Dataset", "grown@2")
    expect(page.get_by_role("combobox", name="Run")).to_have_value(re.compile(f"Run {newer} "))

    note = page.get_by_role("note", name="The champion is of an older version")
    for path in ("/?dataset=grown", "/datasets/grown"):
        page.goto(path)
        expect(note).to_contain_text(f"run {champion}, of version 1")
    page.goto(f"/?dataset={old['id']}")
    expect(rows(page, "Leaderboard")).to_contain_text("Champion")
    expect(note).to_have_count(0)

    link(page, f"Run {champion}").click()
    button(page, "Remove as champion").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(button(page, "Make champion")).to_be_visible()
    assert service.get("/predict", dataset="grown", **QUESTION)["run"] == newer


def test_an_unrelated_graph_gets_another_name_or_replaces_on_request(page, service, refusals):
    refusals.add(409)
    service.upload("edges", **small_files())

    def upload_as_edges(prefix):
        page.goto("/datasets")
        drop(page, edges=small_files(prefix)["train"])
        page.get_by_role("button", name=re.compile("^Upload as")).click()

    upload_as_edges("city")
    button(page, "Choose another name").click()
    page.keyboard.type("cities")
    expect(button(page, "Replace the graph")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="cities")).to_be_visible()
    assert service.get("/api/datasets/edges")["version"] == 1

    upload_as_edges("gene")
    button(page, "Replace the graph").click()
    expect(page.get_by_text("Version 2, added")).to_be_visible()


def test_a_stale_token_is_dropped_where_none_is_needed(page, refusals):
    refusals.add(401)
    page.goto("/runs/1#token=from-an-earlier-service")
    expect(page.get_by_role("heading", name="Run 1")).to_be_visible()
    expect(button(page, "Sign out")).to_have_count(0)
