import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import MARKUP, button, choose, delete, expect_to_suit_everyone, link, rows
from tests.support.graphs import small_files
from tests.support.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("sweeps")) as service:
        service.upload("ring", **small_files())
        yield service


@pytest.fixture
def refusals():
    return {422}


def fill_in(page, **fields):
    page.goto("/sweeps/new")
    page.get_by_role("combobox", name="Models", exact=True).press("Backspace")
    choose(page, "Models", "ComplEx")
    page.keyboard.press("Escape")
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)


def test_a_sweep_is_started_read_and_its_best_run_named(page, service):
    fill_in(page, Name=MARKUP, dim="8, 9", epochs="16")
    expect(page.get_by_text("must be a multiple of 2")).to_be_visible()
    page.get_by_label("dim", exact=True).fill("8")
    expect(page.get_by_text("30 trials")).to_be_visible()
    page.get_by_role("combobox", name="Models", exact=True).press("Enter")
    labels = page.get_by_role("region", name="Settings").locator("label")
    offered = labels.all_inner_texts()
    page.get_by_label("learning_rate", exact=True).fill("0.2, 0.25, 0.3, 0.35, 1e-6, 1e-7")
    choose(page, "Sampler", "Grid")
    expect(page.get_by_text("6 trials")).to_be_visible()
    expect(labels).to_have_text(offered)
    assert service.get("/api/sweeps")["total"] == 0
    expect_to_suit_everyone(page)
    button(page, "Start sweep").click()

    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(button(page, "Delete")).to_be_visible()
    sweep = service.get("/api/sweeps/1")
    pruned, (best,) = sweep["counts"]["pruned"], sweep["best"]["runs"]
    assert pruned >= 2
    expect(rows(page, "Trials").filter(has_text="Pruned")).to_have_count(pruned)
    expect(rows(page, "Trials").first).to_contain_text(f"{sweep['best']['valid_mrr']:.3f}")
    expect(page.get_by_role("region", name="What mattered")).to_contain_text("learning_rate100%")
    expect(page.get_by_role("img", name="Validation MRR by trial")).to_contain_text("Best so far")
    lines = page.get_by_role("img", name="Parallel coordinates")
    expect(lines.locator("[stroke-width='3']")).to_have_count(1)
    expect(lines.locator("[stroke-width='1.3']")).to_have_count(5)
    expect_to_suit_everyone(page)

    link(page, "Best run").click()
    page.get_by_role("combobox", name="Aliases").fill("staging")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Aliases")).to_contain_text(f"staging: run {best}")
    page.goto("/runs/staging")
    expect(page).to_have_url(re.compile(f"/runs/{best}$"))
    page.goto("/compare?runs=staging,6")
    expect(rows(page, "Settings that differ")).to_contain_text("learning_rate")

    link(page, "Leaderboard").click()
    expect(rows(page, "Leaderboard").filter(has_text="staging")).to_contain_text(f"Run {best}")
    link(page, f"{pruned} pruned trials").click()
    expect(rows(page, "Runs")).to_contain_text(["Pruned"] * pruned)
    link(page, "Sweeps").click()
    expect_to_suit_everyone(page)


def test_seeds_are_averaged_and_a_sweep_is_cancelled(page, service):
    fill_in(page, Seeds="2", dim="4", epochs="1")
    button(page, "Start sweep").click()
    expect(rows(page, "Configurations")).to_contain_text("±")
    expect(button(page, "Delete")).to_be_visible()
    link(page, "Best run").click()
    expect(page.get_by_role("heading", name="Run ")).to_be_visible()
    delete(page)
    expect(page.get_by_role("heading", name="Runs", exact=True)).to_be_visible()
    link(page, "sweep 2").click()
    expect(rows(page, "Configurations")).to_contain_text(re.compile("21 run deleted.*±"))

    fill_in(page, dim="4", epochs="1000000")
    button(page, re.compile(r"All \d+ settings")).click()
    page.get_by_label("patience", exact=True).fill("0")
    button(page, "Start sweep").click()
    expect(rows(page, "Trials").filter(has_text="Running")).to_have_count(1)
    button(page, "Cancel").click()
    expect(button(page, "Delete")).to_be_visible()
    expect(rows(page, "Trials").filter(has_not_text="Cancelled")).to_have_count(0)
    expect(button(page, "Resume")).to_be_visible()
