"""A service whose MAX_PAGE_SIZE is below what the app asks for. It has no worker."""

import pytest
from playwright.sync_api import expect

from kgmodels_store.runs import logs
from tests.browser.pages import button, rows
from tests.support.rows import queue_runs
from tests.support.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("small"), workers=0, max_page_size=10) as service:
        queue_runs(service.database, 28)
        yield service


@pytest.fixture
def refusals():
    return {422}


def test_lists_are_whole_and_logs_skip_no_line(page, service):
    page.goto("/runs")
    expect(rows(page, "Runs")).to_contain_text([f"Run {n}" for n in range(28, 3, -1)])
    expect(rows(page, "Runs")).to_have_count(25)
    button(page, "next page").click()
    expect(rows(page, "Runs")).to_have_count(3)

    with service.database.write() as session:
        logs.append(session, 1, *(f"line {n}." for n in range(1, 26)))
    page.goto("/runs/1")
    expect(page.get_by_role("log")).to_contain_text("line 16.")
    button(page, "Earlier").click()
    expect(page.get_by_role("log")).to_contain_text("line 15.")
    expect(page.get_by_role("alert")).to_have_count(0)
