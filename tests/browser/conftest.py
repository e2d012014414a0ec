import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import require

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 90_000  # Generous: it only ends a hang.


@pytest.fixture(scope="module")
def chromium():
    path = require("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def refusals():
    """The statuses and network errors that a test means to provoke. Chromium logs each."""
    return set()


@pytest.fixture
def page(chromium, service, refusals):
    """A page that fails its test on a console error, a dialog or a request to another host."""
    context = chromium.new_context(
        base_url=service.url,
        viewport={"width": 1360, "height": 900},
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE_MS)
    page, faults = context.new_page(), []

    def on_console(message):
        meant = any(re.search(f"(status of |net::){one}", message.text) for one in refusals)
        if message.type == "error" and not meant:
            faults.append(f"{message.text} {message.location['url']}")

    def on_request(request):
        if not request.url.startswith((service.url, "data:", "blob:")):
            faults.append(f"a request for {request.url}")

    page.on("console", on_console)
    page.on("request", on_request)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    context.close()
    assert faults == []
