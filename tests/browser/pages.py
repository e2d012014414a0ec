"""Finding things on a page the way a user of a screen reader would."""

import re
from pathlib import Path

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
PHONE_WIDTH, TABLET_WIDTH = 320, 1024
FRONTEND = Path(__file__).parents[2] / "frontend"
AXE = FRONTEND / "node_modules/axe-core/axe.min.js"
SERIOUS_VIOLATIONS = """async (runOnly) => (
        await axe.run({ resultTypes: ["violations"], ...(runOnly && { runOnly }) })
    ).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""

RETURN_TO_THE_TAB = """async () => {
    dispatchEvent(new Event("visibilitychange"));
    for (const _ of [1, 2]) await fetch("/healthz");
}"""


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
    """Delete what the page shows. It is prompted to refresh just when that would meet a 404."""

    def answer_late(route):
        if route.request.method != "DELETE":
            return route.fallback()
        answer = route.fetch()
        page.evaluate(RETURN_TO_THE_TAB)
        return route.fulfill(response=answer)

    button(page, "Delete").click()
    page.route("**/api/*/*", answer_late)
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page.get_by_role("dialog"), "Delete").click()
    page.unroute("**/api/*/*", answer_late)


def export(page, entry):
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name=entry).click()
    return download.value


def app_routes():
    """The address of each of the app's pages, with 1 for every id."""
    source = (FRONTEND / "src/shell/App.tsx").read_text(encoding="utf-8")
    paths = re.findall(r'<Route\s+(?:index|path="([^"]+)")', source)
    assert len(paths) == len(re.findall(r"<Route\s", source))
    return [f"/{re.sub(r':[^/]+', '1', path)}" for path in paths]


def open_in_app(page, address):
    """As the browser's Back button does, without loading the app again."""
    expect(page.get_by_role("banner")).to_be_visible()
    page.evaluate("address => history.pushState(null, '', address)", address)
    page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")


def serious_violations(page, rules=None):
    """What axe finds once the page has loaded, by all its rules or by those listed."""
    expect(page.get_by_role("status", name="Loading")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    return page.evaluate(SERIOUS_VIOLATIONS, rules)


def expect_to_suit_everyone(page):
    """The page, as it is now, passes axe and fits small screens."""
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    violations = serious_violations(page)
    assert not violations, violations
    desktop = page.viewport_size
    for width in (TABLET_WIDTH, PHONE_WIDTH):
        page.set_viewport_size({"width": width, "height": 760})
        expect(page.locator("html")).to_have_js_property("scrollWidth", width)
        expect(page.get_by_role("banner").get_by_role("button").last).to_be_in_viewport(ratio=1)
    page.set_viewport_size(desktop)
