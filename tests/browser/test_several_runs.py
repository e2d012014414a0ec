"""Pages that need runs of two datasets, or a run made of others."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, rows
from tests.support.graphs import small_files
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
