"""Slips of the hand, lost answers and colleagues on the same run lose and double nothing."""

import re
import uuid
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from playwright.sync_api import Locator, expect

from tests.browser.pages import button, choose, drop, link, rows
from tests.support.graphs import small_files
from tests.support.service import Service, ok

CHAMPION = "/api/datasets/ring/aliases/champion"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("lost")) as service:
        service.upload("ring", **small_files())
        for seed in (1, 2):
            service.wait(service.submit("ring", dim=8, epochs=1, seed=seed))
        yield service


def annotate(service, **changes):
    ok(service.http.patch("/api/runs/1", json=changes))


def answer(page, choice):
    button(page.get_by_role("dialog"), choice).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_backspace_removes_no_alias_and_no_tag(page, service):
    ok(service.http.put(CHAMPION, json={"run": 1}))
    annotate(service, tags=["kept"])
    page.goto("/runs/1")
    for box, typed in (("Aliases", "staging"), ("Tags", "new")):
        page.get_by_role("combobox", name=box).fill("x")
        for _ in range(3):
            page.keyboard.press("Backspace")
        page.keyboard.type(typed)
        with page.expect_response(lambda response: response.request.method in ("PUT", "PATCH")):
            page.keyboard.press("Enter")
    run = service.run(1)
    assert (run["aliases"], run["tags"]) == (["champion", "staging"], ["kept", "new"])


def test_an_alias_leaves_a_run_only_if_the_user_agrees(page, service):
    ok(service.http.put(CHAMPION, json={"run": 1}))
    page.goto("/runs/2")
    page.get_by_role("combobox", name="Aliases").fill("Champion")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("from run 1 to run 2")
    answer(page, "Keep")
    assert service.get(CHAMPION)["run_id"] == 1

    button(page, "Make champion").click()
    answer(page, "Move")
    button(page, "Remove as champion").click()
    answer(page, "Keep")
    assert service.get(CHAMPION)["run_id"] == 2

    button(page, "Remove alias champion").click()
    answer(page, "Remove")
    expect(button(page, "Make champion")).to_be_visible()
    assert service.http.get(CHAMPION).status_code == 404


def test_a_promotion_is_previewed_and_can_be_rolled_back(page, service):
    ok(service.http.put(CHAMPION, json={"run": 1}))
    page.goto("/runs/2")
    button(page, "Make champion").click()
    expect(rows(page, "Gains and losses by relation").first).to_be_visible()
    expect(rows(page, "Questions whose answers differ").first).to_contain_text("?")
    answer(page, "Move")
    expect(button(page, "Remove as champion")).to_be_visible()

    link(page, "History and rollback").click()
    expect(rows(page, "History of champion").first).to_contain_text("Run 2")
    button(page, "Roll back to run 1").first.click()
    answer(page, "Roll back")
    expect(rows(page, "History of champion").first).to_contain_text("Run 1Rolled back")
    button(page, "Turn on").click()
    expect(page.get_by_text("It retrains at 15.")).to_be_visible()
    button(page, "Turn off").click()
    expect(button(page, "Turn on")).to_be_visible()
    link(page, "All activity").click()
    expect(rows(page, "Activity").nth(2)).to_contain_text("was rolled back to run 1")


def test_a_page_left_open_does_not_remove_the_next_champion(page, service):
    ok(service.http.put(CHAMPION, json={"run": 1}))
    page.goto("/runs/1")
    button(page, "Remove as champion").click()
    ok(service.http.put(CHAMPION, json={"run": 2}))
    answer(page, "Remove")
    expect(page.get_by_text("nothing was removed")).to_be_visible()
    expect(button(page, "Make champion")).to_be_visible()
    assert service.get(CHAMPION)["run_id"] == 2


def test_editing_tags_keeps_a_colleagues_changes(page, service):
    annotate(service, tags=["dropped", "old"])
    page.goto("/runs/1")
    page.get_by_role("combobox", name="Tags").fill("mine")
    annotate(service, tags=["old", "theirs"])
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.keyboard.press("Enter")
    assert service.run(1)["tags"] == ["mine", "old", "theirs"]

    expect(button(page, "Remove tag theirs")).to_be_visible()
    annotate(service, tags=["later", "mine", "old", "theirs"])
    button(page, "Remove tag old").click()
    expect(button(page, "Remove tag later")).to_be_visible()
    assert service.run(1)["tags"] == ["later", "mine", "theirs"]


def test_unsaved_notes_outlast_every_way_of_leaving(page, service):
    annotate(service, notes="")
    page.goto("/runs")
    link(page, "Run 1").click()
    notes = page.get_by_role("textbox", name="Notes")
    ways = {
        "a link": lambda: (link(page, "Datasets").click(), page.go_back()),
        "Back": lambda: (page.go_back(), page.go_forward()),
        "a reload": page.reload,
    }
    for way, leave_and_return in ways.items():
        notes.fill(way)
        leave_and_return()
        expect(notes).to_have_value(way)

    notes.fill("a closed tab")
    tab = page.context.new_page()
    page.close()
    tab.goto("/runs/1")
    expect(tab.get_by_text("Not saved yet")).to_be_visible()
    button(tab, "Save notes").click()
    expect(tab.get_by_text("Not saved yet")).to_have_count(0)
    assert service.run(1)["notes"] == "a closed tab"


def test_a_colleagues_notes_are_shown_before_they_are_replaced(page, service, refusals):
    refusals.add(409)
    annotate(service, notes="first")
    page.goto("/runs/1")
    notes = page.get_by_role("textbox", name="Notes")
    notes.fill("mine")
    annotate(service, notes="theirs")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        button(page, "Save notes").click()
    assert service.run(1)["notes"] == "theirs"
    expect(page.get_by_role("alert", name="Someone else")).to_contain_text("theirs")
    expect(notes).to_have_value("mine")

    notes.fill("theirs, and mine")
    button(page, "Replace with mine").click()
    expect(page.get_by_text("Not saved yet")).to_have_count(0)
    assert service.run(1)["notes"] == "theirs, and mine"


class Form(NamedTuple):
    """A form that is ready to send, and how many there are of what it makes."""

    submit: Locator
    count: Callable[[], int]


def total(service, path):
    return lambda: service.get(path)["total"]


def run_form(page, service):
    page.goto("/new?clone=1")
    return Form(button(page, "Start run"), total(service, "/api/runs"))


def extension_form(page, service):
    page.goto("/runs/1")
    button(page, "Train longer").click()
    page.get_by_label("Epochs in all").fill("3")
    return Form(button(page, "Start run"), total(service, "/api/runs"))


def sweep_form(page, service):
    page.goto("/sweeps/new?dataset=ring")
    choose(page, "Device", "GPU only")  # So that its trials wait, and cost nothing.
    return Form(button(page, "Start sweep"), total(service, "/api/sweeps"))


def discovery_form(page, service):
    page.goto("/discover?dataset=ring&run=1")
    page.get_by_role("combobox", name="Relation").fill("next")
    page.get_by_label("Facts", exact=True).fill("5")
    return Form(button(page, "Search"), total(service, "/api/runs/1/discoveries"))


def upload_form(page, service):
    page.goto("/datasets")
    drop(page, **{f"g{uuid.uuid4().hex}": small_files("u")["train"]})
    upload = page.get_by_role("button", name=re.compile("^Upload"))
    return Form(upload, total(service, "/api/datasets"))


def version_form(page, service):
    dataset = service.upload(f"g{uuid.uuid4().hex}", **small_files("v"))
    page.goto(f"/datasets/{dataset['id']}")
    button(page, "Update").click()
    page.get_by_role("combobox", name="Relations to remove").fill("skips")
    page.keyboard.press("Enter")
    return Form(button(page, "Make version"), total(service, "/api/datasets"))


def click_twice_before_a_render(target):
    expect(target).to_be_enabled()
    target.evaluate("button => { button.click(); button.click() }")


@contextmanager
def answers_lost(page):
    """The service gets each POST, and the connection breaks as its answer begins."""
    devtools = page.context.new_cdp_session(page)

    def on_answer(event):
        request, which = event["request"], {"requestId": event["requestId"]}
        if request["method"] == "POST" and "/preview" not in request["url"]:
            devtools.send("Fetch.failRequest", which | {"errorReason": "ConnectionReset"})
        else:
            devtools.send("Fetch.continueRequest", which)

    devtools.on("Fetch.requestPaused", on_answer)
    devtools.send("Fetch.enable", {"patterns": [{"requestStage": "Response"}]})
    yield
    devtools.remove_listener("Fetch.requestPaused", on_answer)
    devtools.detach()


@pytest.mark.parametrize(
    "fill_in", [run_form, extension_form, sweep_form, discovery_form, upload_form, version_form]
)
def test_a_double_click_and_a_retry_after_a_lost_answer_make_one(page, service, refusals, fill_in):
    refusals.add("ERR_CONNECTION_RESET")
    form = fill_in(page, service)
    before, address = form.count(), page.url
    with answers_lost(page):
        click_twice_before_a_render(form.submit)
        expect(page.get_by_text("The service does not answer").first).to_be_visible()
    assert form.count() == before + 1

    form.submit.click()
    expect(page).not_to_have_url(address)
    assert form.count() == before + 1


def test_a_second_click_after_the_answer_makes_no_second_search(page, service):
    page.goto("/discover?dataset=ring&run=2")
    page.get_by_label("Facts", exact=True).fill("5")
    button(page, "Search").click()
    expect(rows(page, "Missing facts")).to_have_count(5)
    for facts, searches in ((5, 1), (6, 2)):
        page.get_by_label("Facts", exact=True).fill(str(facts))
        button(page, "Search").click()
        expect(button(page, "Search")).to_be_enabled()
        expect(rows(page, "Missing facts")).to_have_count(facts)
        assert service.get("/api/runs/2/discoveries")["total"] == searches


def test_a_benchmark_is_asked_for_once_and_replaces_only_on_request(page, refusals):
    refusals.add(409)
    replacing = []

    def answer_with_the_first_dataset(route):
        replacing.append("true" in route.request.post_data.split())
        if replacing[-1]:
            route.fulfill(json={"id": 1})
        else:
            route.fulfill(status=409, json={"detail": "Unrelated.", "fields": {"replace": "?"}})

    page.route("**/api/benchmarks/*", answer_with_the_first_dataset)
    page.goto("/datasets")
    button(page, "Add a public benchmark").click()
    click_twice_before_a_render(page.get_by_role("menuitem").first)
    answer(page, "Replace")
    expect(page.get_by_role("heading", name="ring")).to_be_visible()
    assert replacing == [False, True]
