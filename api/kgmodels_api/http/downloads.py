"""Files that are made for one response."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

from fastapi.responses import StreamingResponse

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "parquet": "application/vnd.apache.parquet",
    "md": "text/markdown",
    "tex": "text/x-tex",
    "nt": "application/n-triples",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}
CHUNK_BYTES = 2**20


def documented(*formats: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {MEDIA_TYPES[format]: {} for format in formats}}}


def download(stem: str, format: str, write: Callable[[IO[bytes]], object]) -> StreamingResponse:
    """The file has no name on disk, so it is gone once closed, even if the client walks away."""
    file = TemporaryFile()  # noqa: SIM115
    write(file)
    size = file.seek(0, 2)
    file.seek(0)

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    headers = {
        "Content-Disposition": f'attachment; filename="{stem}.{format}"',
        "Content-Length": str(size),
    }
    return StreamingResponse(chunks(), media_type=MEDIA_TYPES[format], headers=headers)


def download_folder(stem: str, folder: Path) -> StreamingResponse:
    def write(file: IO[bytes]) -> None:
        with ZipFile(file, "w") as archive:
            for path in sorted(folder.iterdir()):
                # Without the time of unpacking, one folder always gives the same bytes.
                entry = ZipInfo(f"{stem}/{path.name}")
                with path.open("rb") as source, archive.open(entry, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(source, copy)

    return download(stem, "zip", write)
