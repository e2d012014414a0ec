"""Tables that any LaTeX engine compiles, and that fit the page.

A table shrinks to the text's width, and goes on in a new one every 35 rows. Under pdfLaTeX, a
letter that it lacks loses its accents or is shown by its number. XeLaTeX and LuaLaTeX get every
name as it is.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

ROWS_PER_TABLE = 35
"""A float cannot break across pages."""
LONGEST_CELL = 40

ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)
# pdfLaTeX stops at any other character, unless the document loads a font for it.
UNKNOWN_TO_PDFLATEX = re.compile(
    "[^ -~À-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž\u2013\u2014\u2018\u2019\u201c\u201d…]+"
)
HEADER = (
    r"% Needs \usepackage{booktabs,graphicx}. \anyscript{text}{stand-in} gives pdfLaTeX the",
    r"% stand-in. XeLaTeX and LuaLaTeX get the text, and need a font that has its letters.",
    r"\providecommand{\anyscript}[2]{\ifdefined\Umathchar#1\else#2\fi}",
)


def tables(
    caption: str, alignments: str, header: Sequence[str], rows: Sequence[Sequence[str]]
) -> str:
    def table(caption: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
        yield from (
            r"\begin{table*}",
            r"\centering\small\tabcolsep=4pt",
            rf"\caption{{{escape(caption)}}}",
        )
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield rf"\begin{{tabular}}{{{alignments}}}"
        yield from (r"\toprule", _line(header), r"\midrule", *map(_line, rows), r"\bottomrule")
        yield from (r"\end{tabular}}", r"\end{table*}")

    lines = [*HEADER, *table(caption, rows[:ROWS_PER_TABLE])]
    for start in range(ROWS_PER_TABLE, len(rows), ROWS_PER_TABLE):
        # LaTeX holds only a few dozen floats that it has not yet placed.
        lines += [r"\clearpage", *table("Continued.", rows[start : start + ROWS_PER_TABLE])]
    return "\n".join([*lines, ""])


def escape(text: str) -> str:
    def either(found: re.Match[str]) -> str:
        return rf"\anyscript{{{found[0]}}}{{{''.join(map(_stand_in, found[0]))}}}"

    return UNKNOWN_TO_PDFLATEX.sub(either, unicodedata.normalize("NFC", text).translate(ESCAPES))


def _stand_in(character: str) -> str:
    """A Latin letter without its accents, or else the character's number."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() and base.isalpha() else f"[U+{ord(character):04X}]"


def _line(cells: Sequence[str]) -> str:
    short = (cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…" for cell in cells)
    return " & ".join(map(escape, short)) + r" \\"
