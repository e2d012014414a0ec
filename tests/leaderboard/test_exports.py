import csv
import io
import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kgmodels_api.leaderboard.entries import Entry, SeedGroup
from kgmodels_api.leaderboard.exports import Sheet, as_csv, as_latex, as_markdown
from kgmodels_api.leaderboard.published import BENCHMARKS
from kgmodels_api.runs.views import Figures

FIGURES = Figures(mrr=0.34567, mr=201.26, hits_at_1=0.25, hits_at_3=0.38, hits_at_10=0.54)
ENTRY = Entry(
    id=7,
    model="complex",
    recipe="default",
    dim=64,
    valid_mrr=0.35,
    test=FIGURES,
    interval={"low": 0.34, "high": 0.351},
    group=None,
    parameter_count=1000,
    training_seconds=12.5,
    device_name="cpu",
    tags=[],
    notes="",
    champion=False,
)
REFERENCE = next(iter(BENCHMARKS.values())).references[0]

awkward = given(st.text("=+-@\t\r\n ,;\"'|\\<>&%$#_{}~^`*[]()!aé1", min_size=1))
quick = settings(max_examples=150, derandomize=True, deadline=None)


def sheet_with(text):
    entry = ENTRY.model_copy(update={"tags": [text], "notes": text})
    return Sheet(text, "filtered", "both", [entry], [], warning=text)


@quick
@awkward
@example("=1+1")
@example("x;=1+1")
def test_csv_keeps_text_whole_and_starts_no_formula(text):
    (record,) = csv.DictReader(io.StringIO(as_csv(sheet_with(text)), newline=""))
    for cell in (record["dataset"], record["tags"], record["notes"]):
        assert cell.replace("'", "") == text.replace("'", "").replace("\r", " ")
        assert not any(part.lstrip().startswith(tuple("=+-@")) for part in cell.split(";"))


@pytest.mark.parametrize("export", [as_csv, as_markdown, as_latex])
def test_no_control_character_is_exported(export):
    text = "a\x1b[2Jb\x07\x7f\x9b\u202e"
    exported = export(replace(sheet_with(text), warning=text))
    assert exported.removeprefix("\ufeff").replace("\n", "").isprintable()


@quick
@awkward
@example("<img src=x onerror=alert(1)>")
def test_markdown_renders_text_as_text(text):
    tokens = MarkdownIt("commonmark").enable("table").parse(as_markdown(sheet_with(text)))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    _caption, *cells = ("".join(child.content for child in children) for children in inlines)
    assert cells[13:17] == ["7", "complex, dim 64", " ".join(text.split()), "0.350"]


@quick
@awkward
@example(r"\input{secret} & 50%")
def test_latex_gains_no_command_column_or_comment(text):
    def skeleton(latex):
        return re.findall(r"[\\{}&%$#_~^\n]", re.sub(r"\\text\w+\{\}|\\[&%$#_{}]", "", latex))

    assert skeleton(as_latex(sheet_with(text))) == skeleton(as_latex(sheet_with("plain")))


@pytest.mark.parametrize("export", [as_markdown, as_latex])
def test_the_printed_tables_have_the_screens_columns(export):
    entry = ENTRY.model_copy(update={"aliases": ["champion", "staging"]})
    text = export(Sheet("fb", "filtered", "both", [entry], [REFERENCE]))
    rows = [re.split(" [|&] ", line.strip("|\\ ")) for line in text.splitlines() if "MRR" in line]
    assert rows[0][-3:] == ["Parameters", "Training (s)", "Device"]
    assert re.search(r"7 \(champion, staging\).* 1,000 . 12.5 . cpu", text.replace("\\", ""))


def test_latex_has_stand_ins_for_what_pdflatex_lacks_and_splits_long_tables():
    assert r"São D\anyscript{ą}{a}b \anyscript{北}{[U+5317]}" in as_latex(sheet_with("São Dąb 北"))
    long = as_latex(Sheet("fb", "filtered", "both", [ENTRY] * 71, []))
    assert [part.count("complex") for part in long.split(r"\resizebox")] == [0, 35, 35, 1]


def test_groups_and_published_rows_are_marked():
    deviations = Figures(mrr=0.002, mr=3, hits_at_1=0.001, hits_at_3=0.001, hits_at_10=0.004)
    group = SeedGroup(runs=[7, 9], valid_mrr=0.003, test=deviations)
    entry = ENTRY.model_copy(update={"group": group, "interval": None})
    sheet = Sheet("fb", "filtered", "both", [entry], [REFERENCE])
    assert r"2 seeds & complex, dim 64 &  & 0.350 $\pm$ 0.003 & 0.346 $\pm$ 0.002" in as_latex(
        sheet
    )
    assert "| published | NBFNet | Zhu et al\\. 2021 |  | 0.415 |" in as_markdown(sheet)
    ours, theirs = csv.DictReader(as_csv(sheet).removeprefix("\ufeff").splitlines())
    assert (ours["run"], ours["test_mrr"], ours["test_mrr_deviation"]) == (
        "7 9",
        "0.34567",
        "0.002",
    )
    assert REFERENCE.url in theirs["source"]
