import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, *languages):
    """A page's fenced blocks in these languages, in order, as (language, text)."""
    found = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"))
    return [(language, text) for language, text in found if language in languages]


def anchors(page):
    """What a link may name in a page: its headings, as GitHub spells them."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
