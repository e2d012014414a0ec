"""Pages that need runs of several datasets or versions, or a run made of others."""

import re

import pytest
from playwright.sync_api import expect

from kgmodels_store.tables import Discovery
from tests.browser.pages import (
    app_routes,
    button,
    choose,
    drop,
    expect_to_suit_everyone,
    export,
    link,
    open_in_app,
    rows,
    serious_violations,
)
from tests.support.graphs import QUESTION, false_file, small_files
from tests.support.processes import until
from tests.support.service import Service, ok, refusal


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("several")) as service:
        for name in ("ring", "copy"):
            service.upload(name, **small_files())
        for seed, name in enumerate(("ring", "ring", "copy")):
            service.wait(service.submit(name, dim=8, epochs=1, seed=seed))
        yield service


@pytest.fixture(scope="module")
def evidence(service):
    return service.wait(service.submit("ring", "evidence", base_run=1))["id"]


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


def test_a_prediction_draws_its_paths(page, service, evidence):
    query = {"head": "e0", "relation": "skips", "k": 100, "explain": True, "run": evidence}
    answers = {
        answer["entity"]: answer for answer in service.get("/predict", **query)["predictions"]
    }
    page.goto(f"/ask?dataset=ring&run={evidence}&head=e0&relation=skips&k=100")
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


def test_the_run_lists_the_best_rules_of_each_relation(page, service, evidence):
    best = service.get(f"/api/runs/{evidence}/details")["summary"]["best_rules"][-1]
    page.goto(f"/runs/{evidence}")
    choose(page, "Relation", best["relation"])
    expect(rows(page, "Best rules")).to_contain_text(
        [f"{rule['holds']:,} of {rule['applies']:,}" for rule in best["rules"]]
    )
    page.get_by_role("searchbox").and_(page.get_by_placeholder("Words")).fill("opposite")
    asked = {"search": "opposite", "relation": best["relation"], "limit": 25}
    found = service.get(f"/api/runs/{evidence}/rules", **asked)["items"]
    assert found
    expect(rows(page, "Best rules")).to_contain_text([rule["text"] for rule in found])


def test_a_question_is_built_from_lists_shared_and_handed_over(page, service, evidence):
    def pick(condition, part, option, typed=None):
        row = page.get_by_role("group", name=f"Condition {condition}")
        field = row.get_by_role("combobox", name=part, exact=True)
        field.fill(typed) if typed else field.click()
        page.get_by_role("option", name=re.compile(f"^{re.escape(option)}( |$)")).click()
        expect(field).to_have_value(option)

    page.goto(f"/ask?dataset=ring&run={evidence}")
    link(page, "Several steps").click()
    pick(1, "Relation", "next")
    pick(1, "Tail", "?y")
    button(page, "Add a condition").click()
    pick(2, "Relation", "kin")
    pick(2, "Tail", "e25", typed="e25")
    where = [("?x", "next", "?y"), ("?y", "kin", "e25")]
    where = [dict(zip(("head", "relation", "tail"), one, strict=True)) for one in where]
    answers = ok(service.http.post("/query", json={"run": evidence, "where": where}))["answers"]
    button(page, "Copy link").click()
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    names = rows(page, "Answers").locator("td > a")
    expect(names).to_have_text([answer["label"] for answer in answers])
    expect_to_suit_everyone(page)
    assert f"\n1,{answers[0]['entity']}," in export(page, "CSV").path().read_text()

    link(page, "Why?").first.click()
    expect(page.get_by_role("region", name="Outranked by")).to_be_visible()
    expect_to_suit_everyone(page)
    page.get_by_role("region", name="Paths").get_by_role("link").first.click()
    expect(page.get_by_role("region", name="Known facts")).to_contain_text("kin")
    expect(rows(page, "Likeliest missing facts")).to_have_count(10)
    expect_to_suit_everyone(page)


def test_a_run_on_a_given_base_claims_no_dim_and_cannot_train_longer(page, service, evidence):
    refusal(service.http.post(f"/api/runs/{evidence}/extend", json={"epochs": 2}), 422)
    dims = {
        line["id"]: line["dim"] for line in service.get("/api/leaderboard", dataset="ring")["items"]
    }
    assert (dims[1], dims[evidence]) == (service.run(1)["config"]["dim"], None)
    page.goto(f"/runs/{evidence}")
    expect(page.get_by_role("rowheader", name="shortlist")).to_be_visible()
    expect(page.get_by_role("rowheader", name="dim", exact=True)).to_have_count(0)
    expect(button(page, "Train longer")).to_have_count(0)
    link(page, "Compare").last.click()
    expect(page.get_by_role("link", name=f"Run {evidence} ").first).to_be_visible()
    choose(page, "Add a run", "Run 1 · ComplEx")
    expect(rows(page, "Settings that differ").filter(has_text="dim")).to_have_text("dim–8")  # noqa: RUF001
    link(page, "Run 1 · ComplEx").click()
    expect(button(page, "Train longer")).to_be_visible()


def test_a_deleted_run_leaves_no_dead_link(page, service, refusals):
    refusals.add(404)
    doomed = service.wait(service.submit("ring", dim=8, epochs=500, patience=1))
    extension = ok(service.http.post(f"/api/runs/{doomed['id']}/extend", json={"epochs": 501}))
    gone, kept = doomed["id"], service.wait(extension["id"])["id"]
    page.goto(f"/compare?runs={gone},1,2")
    link(page, f"Run {gone} · ComplEx").click()
    stop = page.get_by_role("note", name="Training stopped early")
    expect(stop).to_contain_text(f"after {doomed['epoch']} of 500 epochs")
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Built on it: run {kept}.")
    button(page.get_by_role("dialog"), "Delete").click()

    link(page, f"Run {kept}").click()
    expect(page.get_by_text(f"extending run {gone} (deleted)")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(rows(page, "Compared runs")).to_have_count(2)
    expect(page.get_by_role("alert")).to_contain_text(f"run {gone}")


def test_a_warm_start_skips_a_version_and_its_extension_is_cloned(page, service):
    for entities in (31, 32):
        more = small_files(entities=entities)["train"].splitlines(keepends=True)
        added = "".join(line for line in more if f"e{entities - 1}" in line)
        ok(service.http.post("/api/datasets/copy/versions", files={"add": ("add.tsv", added)}))

    def start():
        with page.expect_response("**/api/runs") as answer:
            button(page, "Start run").click()
        return answer.value.json()

    page.goto("/new?dataset=copy")
    choose(page, "Start from", re.compile("Run 3 "))
    page.get_by_label("epochs", exact=True).fill("1")
    warm = service.wait(start()["id"])["id"]
    expect(page.get_by_text("starting from run 3")).to_be_visible()
    longer = ok(service.http.post(f"/api/runs/{warm}/extend", json={"epochs": 2}))
    page.goto(f"/new?clone={longer['id']}")
    clone = start()
    assert (clone["start_from"], clone["config"]) == (3, longer["config"])

    page.goto("/datasets/copy@1")
    button(page, "Update").click()
    expect(page.get_by_role("alert", name="not the newest")).to_contain_text("update version 3")
    expect_to_suit_everyone(page)


def test_a_name_is_answered_by_its_champion_of_any_version(page, service):
    old = service.upload("grown", **small_files())
    champion = service.wait(service.submit("grown", dim=8, epochs=1))["id"]
    service.upload("grown", **small_files(entities=32))
    head = page.get_by_role("combobox", name="Head", exact=True)

    def expect_answer(run, version, reason):
        sentence = f"Answered by run {run}, from version {version} of grown, because {reason}"
        expect(page.get_by_text(sentence)).to_be_visible()
        head.fill("e3")
        expect(page.get_by_role("option")).to_have_count(3)  # The newest facts have e30 and e31.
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


def test_false_triples_and_sizes_go_from_the_form_to_the_leaderboard(page, service):
    page.goto("/datasets")
    false = {"valid_negatives": false_file("skips"), "test_negatives": false_file("next")}
    drop(page, truth=small_files()["train"], **false)
    page.get_by_label("Test size").fill("0.2")
    expect(page.get_by_text("It has 20 false triples for valid and 20 for test.")).to_be_visible()
    button(page, "Upload").click()
    expect(page.get_by_text("and 20 false")).to_have_count(2)
    assert service.get("/api/datasets/truth")["sizes"] == {"test": 0.2}

    run = service.wait(service.submit("truth", dim=8, epochs=1))
    auroc = f"{run['classification']['test']['auroc']:.3f}"
    page.goto(f"/runs/{run['id']}")
    expect(rows(page, "True or false")).to_contain_text(["Validation", auroc])
    page.goto("/?dataset=truth")
    button(page, "AUROC").click()
    expect(page.get_by_text("Sorted by a test metric")).to_be_visible()
    expect(rows(page, "Leaderboard")).to_contain_text([auroc])
    page.goto("/?dataset=ring")
    expect(button(page, "Hits@10")).to_be_visible()
    expect(button(page, "AUROC")).to_have_count(0)
    ok(service.http.delete("/api/datasets/truth", params={"with_runs": True}))


def test_a_queued_discovery_says_what_it_waits_for(page, service):
    with service.database.write() as session:
        session.add(Discovery(run_id=2, n=5, candidates="all", needed_models="theirs"))
    page.goto("/discover?dataset=ring&run=2")
    expect(page.get_by_text("Waiting for a worker that has the model theirs")).to_be_visible()


def test_axe_finds_nothing_serious_on_any_page_in_either_theme(page, service):
    config = {"dim": 4, "epochs": 1, "refit": False, "confidence": False}
    sweep = {"dataset": "ring", "model": "complex", "seeds": 2, "config": config}
    ok(service.http.post("/api/sweeps", json=sweep))
    until(lambda: service.get("/api/sweeps/1")["status"] != "running")
    # Each page takes from this what it needs in order to have something to show.
    query = "dataset=ring&run=1&runs=1,2&head=e0&relation=next&entity=e0"
    found = {}
    page.goto("/runs")
    page.add_style_tag(content="* { transition: none !important }")  # No colour is half changed.
    for route in app_routes():
        open_in_app(page, f"{route}?{query}")
        expect(page.get_by_role("main")).to_contain_text(re.compile(r"\w"))
        for theme, rules in (("light", None), ("dark", ["color-contrast"])):
            page.emulate_media(color_scheme=theme)
            expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", theme)
            found[f"{route}, {theme}"] = serious_violations(page, rules)
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        page.goto("/docs")
        expect(page.locator("#operations-predictions-predict")).to_be_visible()
        found[f"/docs, {theme}"] = serious_violations(page)
    assert not any(found.values()), "\n".join(f"{k}: {v}" for k, v in found.items() if v)


def test_runs_from_elsewhere_are_marked_and_seeds_compare_as_a_group(page, service):
    begun = {"dataset": "ring", "model": "mine"}
    logged = ok(service.http.post("/api/runs/track", json=begun))["id"]
    report = {"epochs": [{"epoch": 1, "figures": {"gradient": 2}}], "status": "succeeded"}
    report["results"] = {"test_mrr": 0.987}
    ok(service.http.post(f"/api/runs/{logged}/report", json=report))
    page.goto(f"/runs/{logged}")
    expect(page.get_by_role("region", name="Self-reported figures")).to_contain_text("0.987")
    expect(page.get_by_role("region", name="Other figures")).to_be_visible()
    expect(button(page, "Make champion")).to_have_count(0)

    page.goto(f"/compare?runs=1,{logged}")
    page.get_by_role("switch", name="Group seeds").click()
    expect(rows(page, "Compared runs").first).to_contain_text(re.compile(r"\d seeds"))
    expect(rows(page, "Compared runs").last).to_contain_text(re.compile("self-reported.*0.987"))

    page.goto("/runs")
    button(page, "Publish a model").click()
    choose(page, "Trained on", "ring")
    exported = service.http.get("/api/runs/1/model").content
    file = {"name": "run-1.zip", "mimeType": "application/zip", "buffer": exported}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_role("region", name="Repeat it")).to_contain_text("kgmodels train ring@1")
    expect(button(page, "Make champion")).to_be_visible()
    expect(page.get_by_text("Trained elsewhere")).to_be_visible()
