import pytest
from playwright.sync_api import expect

from tests.browser.pages import choose, rows
from tests.support.graphs import small_files
from tests.support.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("evidence")) as service:
        service.upload("ring", **small_files())
        service.wait(service.submit("ring", "evidence", dim=8, epochs=2), seconds=240)
        yield service


def test_a_prediction_draws_its_paths(page, service):
    query = {"head": "e0", "relation": "skips", "k": 100, "explain": True}
    answers = {
        answer["entity"]: answer for answer in service.get("/predict", **query)["predictions"]
    }
    page.goto("/ask?head=e0&relation=skips&k=100")
    toggle = rows(page, "Predictions").filter(has_text="Known").get_by_role("button", name="path")
    toggle.click()
    drawn = page.locator("tr:has-text('Known') + tr").get_by_role("listitem")
    expect(drawn).to_have_count(len(answers["e2"]["paths"]))
    for index, path in enumerate(answers["e2"]["paths"]):
        steps, rule = path["steps"], path["rule"]
        reached = [step["head" if step["inverse"] else "tail"] for step in steps]
        expect(drawn.nth(index).locator(".chain-node")).to_have_text(["e0", *reached])
        expect(drawn.nth(index).get_by_role("img")).to_have_text(
            [step["relation"] for step in steps]
        )
        expect(drawn.nth(index).get_by_role("img", name="inverse of")).to_have_count(
            sum(step["inverse"] for step in steps)
        )
        expect(drawn.nth(index)).to_contain_text(f"{rule['holds']:,} of {rule['applies']:,}")


def test_the_run_lists_the_best_rules_of_each_relation(page, service):
    best = service.get("/api/runs/1/details")["summary"]["best_rules"][-1]
    page.goto("/runs/1")
    choose(page, "Relation", best["relation"])
    expect(rows(page, "Best rules")).to_contain_text(
        [f"{rule['holds']:,} of {rule['applies']:,}" for rule in best["rules"]]
    )
