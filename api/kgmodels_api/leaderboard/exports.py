"""A leaderboard as CSV, Markdown or LaTeX. Whatever users typed stays text in each."""

import io
import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl

from kgmodels.prediction.table_files import write_table
from kgmodels_api.leaderboard import latex
from kgmodels_api.leaderboard.entries import Entry
from kgmodels_api.leaderboard.published import Reference
from kgmodels_api.runs.views import Figures

Format = Literal["csv", "markdown", "latex"]

METRICS = tuple(Figures.model_fields)
TEXT_HEADERS = ("Run", "Model", "Tags or source")
NUMBER_HEADERS = ("Valid MRR", "MRR", "95% interval", "MR", "Hits@1", "Hits@3", "Hits@10")
COST_HEADERS = ("Parameters", "Training (s)", "Device")
CLASSIFICATION = {"accuracy": "Accuracy", "f1": "F1", "auroc": "AUROC", "average_precision": "AP"}
ORIGINS = {"published": ", trained elsewhere", "imported": ", imported"}
CSV_HEADERS = (
    *("run", "dataset", "protocol", "side", "model", "recipe", "dim", "seeds", "valid_mrr"),
    *(f"test_{name}" for name in (*METRICS, "mrr_low", "mrr_high")),
    *("valid_mrr_deviation", *(f"test_{name}_deviation" for name in METRICS)),
    *("parameter_count", "training_seconds", "device_name", "tags", "notes", "source", "aliases"),
    "origin",
)
CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
"""What could command a terminal, stop LaTeX or reverse a line. Tabs and line feeds cannot."""


@dataclass(frozen=True)
class Sheet:
    dataset: str
    protocol: str
    side: str
    entries: list[Entry]
    references: list[Reference]
    warning: str | None = None

    @cached_property
    def classification(self) -> dict[str, str]:
        """These columns' names and headers, if the dataset has false triples."""
        return CLASSIFICATION if any(entry.classification for entry in self.entries) else {}

    @property
    def number_headers(self) -> tuple[str, ...]:
        return (*NUMBER_HEADERS, *self.classification.values(), *COST_HEADERS)

    def caption(self, shown: Callable[[str], str]) -> str:
        """The dataset's name and its warning hold users' text, and go through `shown`."""
        side = "both sides" if self.side == "both" else f"{self.side} side"
        caption = f"{shown(self.dataset)}: test results, {self.protocol}, {side}."
        if any(entry.group for entry in self.entries):
            caption += " ± is the standard deviation over seeds."
        return f"{caption} {shown(self.warning)}" if self.warning else caption


def as_csv(sheet: Sheet) -> str:
    shared = {"dataset": sheet.dataset, "protocol": sheet.protocol, "side": sheet.side}
    records = [shared | record for record in _records(sheet)]
    more = (f"test_{name}{end}" for end in ("", "_deviation") for name in sheet.classification)
    columns = {name: [record.get(name) for record in records] for name in (*CSV_HEADERS, *more)}
    table = pl.DataFrame(columns, strict=False)
    output = io.BytesIO()
    write_table(table.with_columns(pl.col(pl.String).str.replace_all(CONTROLS, " ")), output, "csv")
    # The byte order mark makes Excel read the file as UTF-8.
    return "\ufeff" + output.getvalue().decode()


def as_markdown(sheet: Sheet) -> str:
    def escape(text: str) -> str:
        return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", text)

    rule = ["---"] * len(TEXT_HEADERS) + ["--:"] * len(sheet.number_headers)
    body = [
        [*map(escape, texts), *numbers, escape(device)]
        for texts, (*numbers, device) in _printed_rows(sheet)
    ]
    table = [f"| {' | '.join(row)} |" for row in [TEXT_HEADERS + sheet.number_headers, rule, *body]]
    caption = sheet.caption(lambda text: escape(_one_line(text)))
    return "\n".join([caption, "", *table, ""])


def as_latex(sheet: Sheet) -> str:
    alignments = "l" * len(TEXT_HEADERS) + "r" * len(sheet.number_headers)
    rows = [[*texts, *numbers] for texts, numbers in _printed_rows(sheet)]
    headers = TEXT_HEADERS + sheet.number_headers
    return latex.tables(sheet.caption(_one_line), alignments, headers, rows)


WRITERS: dict[Format, tuple[Callable[[Sheet], str], str]] = {
    "csv": (as_csv, "csv"),
    "markdown": (as_markdown, "md"),
    "latex": (as_latex, "tex"),
}
"""Each with its file's suffix."""


def _records(sheet: Sheet) -> Iterator[dict[str, object]]:
    for entry in sheet.entries:
        group = entry.group
        means = [*(entry.test or ()), *(entry.classification or ())]
        deviations = [*(group.test or ()), *(group.classification or ())] if group else []
        yield {
            **dict(entry),
            "run": " ".join(map(str, group.runs)) if group else str(entry.id),
            "seeds": len(group.runs) if group else 1,
            "tags": ", ".join(entry.tags),
            "aliases": ", ".join(entry.aliases),
            "valid_mrr_deviation": group and group.valid_mrr,
            **{f"test_{name}": value for name, value in means},
            **{f"test_mrr_{end}": value for end, value in entry.interval or ()},
            **{f"test_{name}_deviation": value for name, value in deviations},
        }
    for reference in sheet.references:
        yield {
            "run": "published",
            "model": reference.model,
            "source": f"{reference.source}, {reference.url}",
            **{f"test_{name}": getattr(reference, name) for name in METRICS},
        }


def _printed_rows(sheet: Sheet) -> Iterator[tuple[list[str], list[str]]]:
    """Rounded for reading: each row's text cells, then its figures and its device."""
    for entry in sheet.entries:
        group, interval = entry.group, entry.interval
        run = f"{len(group.runs)} seeds" if group else str(entry.id)
        run += f" ({_one_line(', '.join(entry.aliases))})" if entry.aliases else ""
        model = entry.model if entry.recipe == "default" else f"{entry.model} ({entry.recipe})"
        model += " with text" * entry.reads_text
        model += f", dim {entry.dim}" if entry.dim else ""
        model += ORIGINS.get(entry.origin, "")
        mrr, *others = _metrics(entry.test, group.test if group else None)
        valid = _rounded(entry.valid_mrr, group.valid_mrr if group else None)
        bounds = f"[{interval.low:.3f}, {interval.high:.3f}]" if interval else ""
        means, deviations = entry.classification, group and group.classification
        others += (
            _rounded(getattr(means, name, None), getattr(deviations, name, None))
            for name in sheet.classification
        )
        seconds = "" if entry.training_seconds is None else f"{entry.training_seconds:,.1f}"
        others += [f"{entry.parameter_count:,}", seconds]
        others.append(_one_line(entry.device_name))
        yield [run, model, _one_line(", ".join(entry.tags))], [valid, mrr, bounds, *others]
    for reference in sheet.references:
        mrr, *others = _metrics(reference, None)
        others += [""] * (len(sheet.classification) + len(COST_HEADERS))
        yield ["published", reference.model, reference.source], ["", mrr, "", *others]


def _metrics(scores: Figures | Reference | None, deviations: Figures | None) -> list[str]:
    return [
        _rounded(
            getattr(scores, name, None), getattr(deviations, name, None), 1 if name == "mr" else 3
        )
        for name in METRICS
    ]


def _rounded(value: float | None, deviation: float | None, digits: int = 3) -> str:
    return " ± ".join(f"{part:.{digits}f}" for part in (value, deviation) if part is not None)


def _one_line(text: str) -> str:
    return " ".join(re.sub(CONTROLS, " ", text).split())
