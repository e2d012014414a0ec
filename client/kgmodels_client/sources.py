"""Files, folders, data frames and lists, as the parts of an upload. The service reads them."""

import csv
import io
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from kgmodels.errors import GraphError

if TYPE_CHECKING:
    import polars as pl

Source: TypeAlias = "str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | Iterable[Any]"
"""A file, folder or archive; a data frame; a NetworkX graph; or rows such as a list of triples."""
Columns = str | Iterable[str | int] | Mapping[str, str | int]
"""The head, relation and tail columns, by name or position: in that order, or by role."""

Part = tuple[str, IO[bytes] | bytes]


@contextmanager
def parts(sources: Mapping[str, "Source | None"]) -> Iterator[dict[str, Part]]:
    with ExitStack() as files:
        yield {
            role: _on_disk(Path(source).expanduser(), files)
            if isinstance(source, str | os.PathLike)
            else _in_memory(role, source)
            for role, source in sources.items()
            if source is not None
        }


def columns_field(columns: Columns | None) -> str | None:
    """The form takes the columns as one line of CSV."""
    if columns is None or isinstance(columns, str):
        return columns
    from kgmodels.graph.reading.headers import parse_columns

    names = parse_columns(columns if isinstance(columns, Mapping) else list(columns))
    return _as_csv([names or ()]).strip()


def _on_disk(path: Path, files: ExitStack) -> Part:
    if not path.exists():
        raise GraphError(f"There is no file or folder {path}.")
    if path.is_dir():
        return f"{path.resolve().name}.zip", _graph_files(path)
    # A request states its length first, which a pipe's is not known until it is read.
    return path.name, files.enter_context(path.open("rb")) if path.is_file() else path.read_bytes()


def _graph_files(folder: Path) -> bytes:
    """Only the files that make the graph leave the machine."""
    from kgmodels.graph.reading.files import folder_layout, unpacking

    packed, (paths, layout) = io.BytesIO(), folder_layout(folder)
    with zipfile.ZipFile(packed, "w") as archive, unpacking(folder.name):
        for name in layout.used:
            archive.writestr(name, paths[name].read_bytes())
    return packed.getvalue()


def unsent(sources: Iterable["Source | None"]) -> list[str]:
    """Notes that name the files which stay behind in folders, since the service never sees them."""
    paths = [Path(path).expanduser() for path in sources if isinstance(path, str | os.PathLike)]
    if not (folders := [path for path in paths if path.is_dir()]):
        return []
    from kgmodels.graph.reading.files import folder_layout

    return [note for folder in folders for note in folder_layout(folder)[1].notes]


def _in_memory(role: str, data: Any) -> Part:
    import polars as pl

    from kgmodels.graph.reading.networkx_graphs import is_networkx, node_link_json
    from kgmodels.graph.reading.tables import python_table

    if is_networkx(data):
        return f"{role}.json", node_link_json(data)
    if not isinstance(data, pl.DataFrame | pl.LazyFrame):
        table = python_table(role, data)
        if table.names is None:
            cells, spans = table.cells.to_list(), table.rows.select("start", "width").iter_rows()
            return f"{role}.csv", _as_csv(cells[at : at + width] for at, width in spans).encode()
        data = table.select({f"_{at}": at for at in range(len(table.names))}).drop("line")
        data.columns = table.names
    packed = io.BytesIO()
    data.lazy().collect().write_parquet(packed)
    return f"{role}.parquet", packed.getvalue()


def _as_csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
