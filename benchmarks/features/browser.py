"""Each page from its address to the content that it is opened for, in headless Chromium."""

from urllib.parse import urlencode

from playwright.sync_api import Locator, sync_playwright

from benchmarks.features.case import COMPARED, Case, Watch
from benchmarks.stocking import ready_worker
from tests.browser.pages import button, rows
from tests.support.processes import until
from tests.support.programs import require
from tests.support.service import Service


def measure(case: Case, watch: Watch, service: Service, runs: dict[str, int]) -> None:
    run_id, dataset = runs["complex"], service.get("/api/datasets/graph")["id"]
    head, relation, _ = case.triples[0]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"))
        page = browser.new_page(base_url=service.url, reduced_motion="reduce")

        def wait_for(content: Locator) -> None:
            # Playwright's own waiting backs off to half a second.
            until(content.count, seconds=20, pause=0.01)

        def show(path: str, table: str, **query: object) -> None:
            page.goto(f"{path}?{urlencode(query)}", wait_until="commit")
            wait_for(rows(page, table))

        def upload() -> None:
            page.get_by_label("Graph files").set_input_files(sorted(case.files.iterdir()))
            page.get_by_role("textbox", name="Name").fill("dropped")
            button(page, "Upload").click()
            wait_for(page.get_by_role("heading", name="dropped"))

        ready_worker(service)
        watch.once("start-up", show, "/", "Leaderboard", dataset=dataset)
        watch.warm("leaderboard", show, "/", "Leaderboard", dataset=dataset)
        watch.warm("a run's page", show, f"/runs/{run_id}", "Results by relation")
        watch.warm("audit", show, f"/datasets/{dataset}", "Relations")
        compared = ",".join(str(runs[name]) for name in COMPARED)
        watch.warm("compare", show, "/compare", "Paired tests", runs=compared)
        for name in ("complex", "evidence"):
            asked = {"dataset": dataset, "run": runs[name], "head": head, "relation": relation}
            service.get("/predict", **asked)
            watch.warm(f"predict: {name}", show, "/ask", "Predictions", **asked)
        show("/datasets", "Datasets")
        watch.once("upload", upload)
        browser.close()
