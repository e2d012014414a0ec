"""One user's way through the app, from an empty install."""

import csv
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.pages import (
    MARKUP,
    PHONE_WIDTH,
    button,
    choose,
    delete,
    drop,
    expect_to_suit_everyone,
    export,
    link,
    rows,
)
from tests.support.graphs import small_files
from tests.support.service import Service

FORMULA = "=1+1"
NAME = f"it's {MARKUP}"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("journey")) as service:
        yield service


def test_from_an_empty_install_to_a_prediction(page, service):
    upload(page)
    watch_a_live_run(page)
    clone_with_another_seed(page)
    read_the_leaderboard(page, service)
    compare(page, service)
    predict(page, service)
    use_a_phone_and_the_dark_theme(page)
    delete_the_first_run(page, service)
    train_longer_and_export(page, service)
    discover(page, service)
    make_a_new_version(page)


def upload(page):
    page.goto("/")
    link(page, "Upload a graph").click()
    files = {part: text.replace("kin", MARKUP) for part, text in small_files().items()}
    drop(
        page, **files, entities=f"id\tlabel\tdescription\ne0\t{MARKUP}\t{MARKUP}\ne1\t{FORMULA}\t\n"
    )
    expect(rows(page, "First rows of train.tsv").filter(has_text=MARKUP).first).to_be_visible()
    page.get_by_role("textbox", name="Name").fill(NAME)
    expect_to_suit_everyone(page)
    button(page, "Upload").click()
    expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    expect(rows(page, "Relations").first).to_contain_text(MARKUP)
    expect(page.get_by_role("img", name="Entities by degree").locator("svg")).to_be_visible()
    expect_to_suit_everyone(page)


def watch_a_live_run(page):
    link(page, "Train a model").click()
    choose(page, "Model", "ComplEx")
    page.get_by_label("dim", exact=True).fill("8")
    page.get_by_label("epochs", exact=True).fill("1000000")
    choose(page, "refit", "false")
    choose(page, "confidence", "false")
    expect_to_suit_everyone(page)
    page.get_by_role("button", name=re.compile(r"All \d+ settings")).click()
    page.get_by_label("patience", exact=True).fill("0")
    button(page, "Start run").click()

    progress = page.get_by_text(re.compile(r"Epoch [\d,]+ of 1,000,000 · about .* left"))
    expect(progress).not_to_have_text(progress.inner_text())
    curve = page.get_by_role("img", name="Training loss by epoch").locator("path[stroke='#4c6ef5']")
    expect(curve.first).not_to_have_attribute("d", curve.first.get_attribute("d"))
    expect(page.get_by_role("log")).to_contain_text(re.compile("epoch", re.IGNORECASE))

    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled", exact=True)).to_be_visible()
    button(page, "Resume").click()
    button(page, "Cancel").click()
    expect(button(page, "Resume")).to_be_visible()


def clone_with_another_seed(page):
    for seed in (1, 2):
        link(page, "Clone").click()
        expect(page.get_by_label("dim", exact=True)).to_have_value("8")
        page.get_by_label("epochs", exact=True).fill("5")
        page.get_by_label("seed", exact=True).fill(str(seed))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=f"Run {seed + 1}")).to_be_visible()
        expect(rows(page, "Results by kind of relation").first).to_contain_text("All")
    expect(rows(page, "Results by relation").first).to_contain_text(MARKUP)
    for tag in (FORMULA, MARKUP):
        page.get_by_role("combobox", name="Tags").fill(tag)
        page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Notes").fill(FORMULA)
    button(page, "Save notes").click()
    expect(button(page, "Save notes")).to_be_disabled()
    refit(page)
    button(page, "Make champion").click()
    expect(button(page, "Remove as champion")).to_be_visible()
    expect_to_suit_everyone(page)


def refit(page):
    answering = page.get_by_role("region", name="Which model answers")
    expect(answering).to_contain_text("valid and test stay held out")
    button(page, "Refit on every fact").click()
    button(page.get_by_role("dialog"), "Refit").click()
    expect(answering).to_contain_text("refitted on train, valid and test")
    expect(page.get_by_role("img", name="Reliability curve")).to_contain_text("Ideal")


def read_the_leaderboard(page, service):
    link(page, "Leaderboard").click()
    board, test = rows(page, "Leaderboard"), service.run(3)["metrics"]["test"]
    champion = board.filter(has_text="Champion")
    expect(board).to_have_count(2)
    expect(champion).to_contain_text(f"{test['filtered']['both']['mrr']:.3f}")
    expect(champion).to_contain_text(MARKUP)
    expect_to_suit_everyone(page)

    page.get_by_text("Raw", exact=True).click()
    page.get_by_text("Tail", exact=True).click()
    page.get_by_role("searchbox").fill(FORMULA)
    expect(board).to_have_count(1)
    page.reload()
    expect(board).to_have_count(1)
    expect(champion).to_contain_text(f"{test['raw']['tail']['mrr']:.3f}")

    download = export(page, "CSV")
    (record,) = csv.DictReader(download.path().read_text("utf-8-sig").splitlines())
    assert download.suggested_filename == "leaderboard-1-raw-tail.csv"
    assert (record["notes"], record["tags"]) == (f"'{FORMULA}", f"{MARKUP}, {FORMULA}")
    assert float(record["test_mrr"]) == test["raw"]["tail"]["mrr"]

    link(page, "Leaderboard").click()
    page.get_by_label("Group seeds").click()
    expect(board).to_have_text([re.compile(f"2 seedsChampion.*{re.escape(FORMULA)}.*±")])
    page.go_back()


def compare(page, service):
    page.get_by_label("Select run 2").check()
    page.get_by_label("Select run 3").check()
    button(page, "Compare 2").click()
    (challenger,) = service.get("/api/compare", run=[2, 3])["challengers"]
    expect(rows(page, "Paired tests")).to_contain_text(
        f"{abs(challenger['test']['difference']):.4f}"
    )
    expect(rows(page, "Settings that differ")).to_have_text(["seed12"])
    expect(rows(page, "Gains and losses by relation").filter(has_text=MARKUP)).to_be_visible()
    expect_to_suit_everyone(page)
    choose(page, "Add a run", "Run 1 · ComplEx")
    expect(page.get_by_text("Run 1 is cancelled")).to_be_visible()


def predict(page, service):
    link(page, "Predict").click()
    page.goto("/ask?" + urlencode({"head": "e0", "relation": MARKUP}))
    expect(page.get_by_role("note", name="No new answer is likely")).to_be_visible()
    expect(rows(page, "Predictions")).to_contain_text(["Known"] * 6)
    expect(rows(page, "Predictions")).to_have_count(6)
    button(page, "Copy link").click()
    assert "run=3" in page.evaluate("navigator.clipboard.readText()")
    button(page, "Show unlikely answers").click()
    expect(rows(page, "Predictions").filter(has_text="%")).to_have_count(4)

    page.goto("/ask?run=2")
    for part, typed, option in (("Head", "onerror", MARKUP), ("Relation", "nex", "next")):
        page.get_by_role("combobox", name=part, exact=True).fill(typed)
        expect(page.get_by_role("option")).to_have_text([re.compile(re.escape(option))])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
    page.get_by_text("100", exact=True).click()
    answers = rows(page, "Predictions")
    expected = service.get("/predict", run=2, head="e0", relation="next", k=100)["predictions"]
    names = answers.locator("a.name")
    expect(names).to_have_text([answer["label"] for answer in expected])
    expect(answers.filter(has_text="Known")).to_have_text([re.compile(re.escape(FORMULA))])
    expect(rows(page, "Nearest entities")).to_have_count(10)

    button(answers, f"Go on from {FORMULA}").click()
    button(page, "Copy link").click()
    shared = page.evaluate("navigator.clipboard.readText()")
    assert "run=2" in shared
    page.goto(shared)
    expect(page.get_by_role("combobox", name="Head", exact=True)).to_have_value(FORMULA)
    expect(answers.filter(has_text="Known").locator("a.name")).to_have_text(["e2"])
    page.get_by_role("radiogroup", name="Number of answers").get_by_text("10", exact=True).click()
    expect(answers).to_have_count(10)
    expect_to_suit_everyone(page)


def use_a_phone_and_the_dark_theme(page):
    desktop = page.viewport_size
    for name, column in (("Leaderboard", "Test MRR"), ("Runs", "Valid MRR")):
        link(page, name).click()
        page.set_viewport_size({"width": PHONE_WIDTH, "height": 2000})
        expect(page.get_by_role("columnheader", name=column)).to_be_in_viewport(ratio=0.5)
        page.set_viewport_size(desktop)
    button(page, "Dark theme").click()
    expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
    expect_to_suit_everyone(page)


def delete_the_first_run(page, service):
    expect(rows(page, "Workers")).to_contain_text("Idle")
    link(page, "Run 1").click()
    delete(page)
    expect(rows(page, "Runs")).to_have_count(2)
    assert service.http.get("/api/runs/1").status_code == 404


def train_longer_and_export(page, service):
    link(page, "Run 3").click()
    download = export(page, "Entity vectors, TSV")
    assert len(download.path().read_text().splitlines()) == 1 + 30
    button(page, "Train longer").click()
    page.get_by_role("spinbutton", name="Patience").fill("50")
    button(page, "Start run").click()
    expect(page.get_by_text("extending run 3")).to_be_visible()
    assert service.run(4)["config"].items() >= {"epochs": 10, "patience": 50}.items()


def discover(page, service):
    link(page, "Discover").click()
    page.get_by_role("combobox", name="Heads").fill("e7")
    page.keyboard.press("Enter")
    page.get_by_label("Facts").fill("30")
    button(page, "Search").click()
    expect(rows(page, "Missing facts")).to_have_count(25)
    (best,) = service.get("/api/discoveries/1/facts", limit=1)["items"]
    labels = (best["head_label"], best["relation_label"], best["tail_label"])
    assert best["head"] == "e7"
    figures = f"{best['confidence']:.1%}{best['score']:.3f}"
    expect(rows(page, "Missing facts").first).to_have_text("".join(labels) + figures + "Why?")
    expect_to_suit_everyone(page)
    delete(page)
    expect(page.get_by_text("No searches with this run yet")).to_be_visible()


def make_a_new_version(page):
    page.goto("/datasets/1")
    button(page, "Update").click()
    page.get_by_role("combobox", name="Relations to remove").fill("skips")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This would give")).to_be_visible()
    button(page, "Make version").click()
    expect(page.get_by_text("Version 2, made from version 1")).to_be_visible()
    expect(rows(page, "Relations")).to_have_count(4)
