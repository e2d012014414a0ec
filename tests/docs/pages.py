import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, *languages):
    """A page's fenced blocks in these languages, in order, as (language, text)."""
    found = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"))
    return [(language, text) for language, text in found if language in languages]
