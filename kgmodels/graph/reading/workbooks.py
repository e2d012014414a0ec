"""Excel and OpenDocument workbooks. Their sheets have roles as the files of a folder do."""

import io
import re
import zipfile

import fastexcel

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.reading.files import File, SizeLimit, unpacking
from kgmodels.graph.reading.layouts import roles_of
from kgmodels.graph.reading.tables import Table, frame_table
from kgmodels.graph.wording import quote, some

MOST_CELLS = 50_000_000
"""The parser makes room for every cell between a sheet's corners, however few are filled."""
FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>""")


def sheets_by_role(file: File, size_limit: SizeLimit, notes: list[str]) -> dict[str, list[Table]]:
    """Where neither names nor headers tell, the first sheet holds the triples."""
    sheets = _sheets(file, size_limit)
    # Numbered as if they were files, so that a sheet's own dots and slashes mean nothing.
    names = {f"{at}/{re.sub(r'[./]', ' ', name)}": name for at, name in enumerate(sheets)}
    roles = roles_of(file.name, list(names), lambda name: sheets[names[name]].top())
    taken = {name for found in roles.values() for name in found}
    if "train" not in roles:
        free = [name for name in names if name not in taken][:1]
        roles = roles | {"train": free} if free else {"train": list(names)[:1]}
        taken = {name for found in roles.values() for name in found}
    if unread := [sheet for name, sheet in names.items() if name not in taken]:
        notes.append(
            f"{file.name}: did not read the sheet{'s' * (len(unread) > 1)} {some(unread)}."
        )
    return {role: [sheets[names[name]] for name in found] for role, found in roles.items()}


def _sheets(file: File, size_limit: SizeLimit) -> dict[str, Table]:
    if file.data.startswith(b"PK"):
        _measure(file, size_limit)
    try:
        book = fastexcel.read_excel(file.data)
        sheets = {}
        for name in book.sheet_names:
            frame = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            size_limit.spend(int(frame.estimated_size()), file.name)
            filled = [at for at, column in enumerate(frame) if (column != "").any()]
            if filled:
                title = file.name + f", sheet {quote(name)}" * (len(book.sheet_names) > 1)
                table = frame_table(title, "workbook", frame[:, filled[0] : filled[-1] + 1])
                sheets[name], table.names = table, None
    except fastexcel.FastExcelError as error:
        reason = str(error).splitlines()[0][:200]
        raise GraphError(f"{file.name} cannot be read as a workbook: {reason}") from error
    if not sheets:
        raise GraphError(f"{file.name} holds no triples: its sheets are empty.")
    return sheets


def _measure(file: File, size_limit: SizeLimit) -> None:
    """A workbook is a zip of XML, which counts against the limit before the parser unpacks it."""
    size_limit.spent -= len(file.data)
    with unpacking(file.name), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        size_limit.spend(sum(entry.file_size for entry in archive.infolist()), file.name)
        for entry in archive.infolist():
            if entry.filename.endswith(".xml") and _span(archive.read(entry)) > MOST_CELLS:
                raise TooLargeError(
                    f"{file.name} has a sheet that spans over {MOST_CELLS:,} cells. Remove any "
                    "stray cell far from the table, or save the sheet as CSV."
                )


def _span(sheet: bytes) -> int:
    rows, letters = 0, set()
    for cell in FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    places = (sum((code - 64) * 26**at for at, code in enumerate(name[::-1])) for name in letters)
    return rows * max(places, default=0)
