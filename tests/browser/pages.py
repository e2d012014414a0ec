"""Finding things on a page the way a user of a screen reader would."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
PHONE_WIDTH = 380


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def rows(page, table):
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def drop(page, **files):
    page.get_by_label("Graph files").set_input_files(
        [
            {"name": f"{name}.tsv", "mimeType": "text/plain", "buffer": text.encode()}
            for name, text in files.items()
        ]
    )


def delete(page):
    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()


def export(page, entry):
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name=entry).click()
    return download.value


def expect_to_fit_a_phone(page, *paths):
    desktop = page.viewport_size
    page.set_viewport_size({"width": PHONE_WIDTH, "height": 760})
    for path in paths:
        page.goto(path)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH, path
    page.set_viewport_size(desktop)
