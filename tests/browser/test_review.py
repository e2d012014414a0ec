"""Changing facts on Predict, and reviewing predictions there, on Discover and from a file."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import MARKUP, button, expect_to_suit_everyone, link, rows
from tests.support.graphs import small_files
from tests.support.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("review")) as service:
        service.upload("ring", **small_files())
        service.wait(service.submit("ring", dim=8, epochs=1))
        yield service


def test_facts_are_changed_and_reviewed(page, service):
    change_and_review_answers(page)
    review_a_discovery_by_keyboard(page, service)
    look_back(page, service)


def without_notifications(page):
    """Axe must not meet one while it fades."""
    page.mouse.move(0, 0)
    expect(button(page, "Dismiss")).to_have_count(0)
    return page


def change_and_review_answers(page):
    page.goto("/ask?head=e0&relation=next&k=100")
    answers = rows(page, "Predictions")
    expect(answers).to_have_count(30)
    button(page, "Change the facts").click()
    for part, name in (("head", MARKUP), ("relation", "next"), ("tail", "e5")):
        page.get_by_label(f"The fact's {part}", exact=True).fill(name)
    page.keyboard.press("Enter")
    page.get_by_label("Only suppose it").check()
    button(page, "Add").click()
    expect(answers).to_have_count(31)
    page.get_by_role("button", name="Stop supposing").click()
    expect(answers).to_have_count(30)
    page.get_by_label("Only suppose it").uncheck()
    button(page, "Add").click()
    expect(answers.filter(has_text=MARKUP)).to_have_count(1)

    button(page, "Remove e0 · next · e1").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(button(page, "Accept e0 · next · e1")).to_be_visible()
    button(page, "Reject e0 · next · e9").click()
    page.get_by_label("Note").fill("Too far.")
    page.keyboard.press("Enter")
    expect(answers).to_have_count(30)
    expect(button(page, "Undo the review of e0 · next · e9")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect_to_suit_everyone(without_notifications(page))


def review_a_discovery_by_keyboard(page, service):
    link(page, "Discover").click()
    page.get_by_label("Facts", exact=True).fill("3")
    button(page, "Search").click()
    found = rows(page, "Missing facts")
    expect(found).to_have_count(3)
    for key in "ara":
        page.keyboard.press(key)
    expect(found).to_contain_text(["Accepted", "Rejected", "Accepted"])
    page.keyboard.press("u")
    expect(found.filter(has_text="Accepted")).to_have_count(1)
    assert service.get("/api/discoveries/1")["newest_facts"]


def look_back(page, service):
    page.goto("/datasets/ring")
    expect(rows(page, "Reviews").last).to_contain_text("Too far.")
    text = b"head,relation,tail,review\ne0,next,e9,accepted\n"
    with page.expect_file_chooser() as chooser:
        button(page, "Load decisions").click()
    chooser.value.set_files({"name": "list.csv", "mimeType": "text/csv", "buffer": text})
    expect(rows(page, "Reviews").first).to_contain_text("Too far.")
    expect(page.get_by_role("region", name="Since the leader was trained")).to_be_visible()
    expect_to_suit_everyone(without_notifications(page))
    button(page, f"Discard {MARKUP} · next · e5").click()
    expect(rows(page, "Pending changes").filter(has_text=MARKUP)).to_have_count(0)

    page.goto("/runs/1")
    expect(page.get_by_text("2 of 3 reviewed proposals accepted")).to_be_visible()
    page.goto("/new")
    expect(page.get_by_text("as a new version")).to_be_visible()
    with page.expect_response("**/api/runs") as answer:
        button(page, "Start run").click()
    assert answer.value.json()["dataset_version"] == 2
