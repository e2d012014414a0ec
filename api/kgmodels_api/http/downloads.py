"""Files that are made for one response."""

from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any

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
