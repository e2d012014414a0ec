"""Getting at the bytes of files, folders and archives, within a size limit."""

import gzip
import io
import math
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.reading import layouts
from kgmodels.graph.wording import some

Opener = Callable[[], IO[bytes] | None]

UNREADABLE = {".pdf", ".bz2", ".xz", ".zst", ".7z", ".rar"}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
PEEKED_BYTES = 2**15
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error)


@dataclass(frozen=True)
class Upload:
    """An open file, and the name by which messages call it."""

    name: str
    file: BinaryIO


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return layouts.path_of(self.name).suffix

    @property
    def is_workbook(self) -> bool:
        if not self.data.startswith(b"PK\x03\x04"):
            return self.data.startswith(OLD_WORKBOOK)
        with unpacking(self.name), zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return not WORKBOOK_PARTS.isdisjoint(archive.namelist())

    def text(self) -> str:
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = len(error.object[: error.start + 1].splitlines())
            raise GraphError(
                f"{self.name}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
            ) from None
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if (position := text.find("\0")) >= 0:
            line = text.count("\n", 0, position) + 1
            raise GraphError(
                f"{self.name}, line {line}: there is a NUL character. Save the file as UTF-8 text."
            )
        return text


class SizeLimit:
    """The unpacked bytes that all the files of one graph may still take."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self.spent = 0

    def spend(self, size: int, name: str) -> None:
        self.spent += size
        if self.limit is not None and self.spent > self.limit:
            raise TooLargeError(
                f"{name} takes the graph over the limit of {self.limit:,} bytes, unpacked. "
                "Send less, or raise `max_bytes`."
            )

    def read(self, name: str, opener: Opener, size: int = 0) -> File:
        """A file's content, through gzip if it is packed. Knowing its `size` saves a copy."""
        name = _shown(name)
        with unpacking(name):
            most = math.inf if self.limit is None else self.limit - self.spent
            data = _read_past(opener() or io.BytesIO(), most, size)
            if data.startswith(b"\x1f\x8b") and len(data) <= most:
                data = _read_past(gzip.GzipFile(fileobj=io.BytesIO(data)), most)
        self.spend(len(data), name)
        file = File(name, data)
        if file.suffix in UNREADABLE:
            raise GraphError(
                f"{name}: {file.suffix} files cannot be read. Save it as CSV, TSV, Parquet "
                "or Turtle, for example; gzip, zip and tar are fine."
            )
        return file


@dataclass(frozen=True)
class Layout:
    """Which members of a folder or an archive make the graph."""

    roles: dict[str, list[str]]
    headers: dict[str, str]
    """For a member whose header is another member, that one."""
    notes: list[str]

    @classmethod
    def of(cls, container: str, members: Mapping[str, Opener]) -> "Layout":
        names = [name for name in members if not layouts.IGNORED.search(name)]
        headers = layouts.header_files(names)
        names = sorted(set(names).difference(headers.values()))
        roles = layouts.roles_of(
            container, names, lambda name: _first_rows(name, members[headers.get(name, name)])
        )
        if not roles.keys() & {"train", "train2id"} and len(roles.get("entities", [])) < len(names):
            roles = {}
        if not roles:
            raise GraphError(
                f"{container} holds no train file, only {some(names) or 'nothing'}. Name the "
                "splits train, valid and test, as in train.tsv, or the tables nodes and edges."
            )
        used = {name for found in roles.values() for name in found}
        unread = [_shown(name) for name in names if name not in used]
        notes = [f"{container}: did not read {some(unread, 20)}."] * bool(unread)
        return cls(roles, {name: headers[name] for name in headers.keys() & used}, notes)

    @property
    def used(self) -> list[str]:
        names = [name for found in self.roles.values() for name in found]
        return list(dict.fromkeys([*names, *self.headers.values()]))


def open_files(
    source: str | os.PathLike[str] | Upload, size_limit: SizeLimit, notes: list[str]
) -> dict[str, list[File]]:
    """The files that a source holds, by role. A lone file stands for train."""
    if not isinstance(source, Upload) and (path := Path(source).expanduser()).is_dir():
        paths, layout = folder_layout(path)
        files = {name: _read_path(paths[name], size_limit, name) for name in layout.used}
    else:
        if isinstance(source, Upload):
            file = size_limit.read(source.name, lambda: source.file)
        else:
            file = _read_path(path, size_limit, path.name)
        members = None if file.is_workbook else _members(file)
        if members is None:
            return {"train2id" if file.name.startswith("train2id.") else "train": [file]}
        size_limit.spent -= len(file.data)  # Its members count instead.
        layout = Layout.of(file.name, members)
        files = {name: size_limit.read(name, members[name]) for name in layout.used}
    notes += layout.notes
    for name, header in layout.headers.items():
        size_limit.spend(len(files[header].data), name)
        files[name] = File(files[name].name, files[header].data.rstrip() + b"\n" + files[name].data)
    return {role: [files[name] for name in names] for role, names in layout.roles.items()}


def folder_layout(folder: Path) -> tuple[dict[str, Path], Layout]:
    """A folder's own files, or those of GraIL's two folders if it has them or is the first."""
    folder = folder.resolve()
    with unpacking(folder.name):
        paths = {path.name: path for path in sorted(folder.iterdir()) if path.is_file()}
        has_train = any("train" in name.lower() for name in paths)
        seen = [folder] if has_train else sorted(folder.iterdir())
        pairs = [(path, Path(f"{path}{layouts.UNSEEN}")) for path in seen if path.is_dir()]
        if both := [path for pair in pairs if pair[1].is_dir() for path in pair]:
            inner = (path for parent in both for path in sorted(parent.iterdir()))
            paths = {f"{path.parent.name}/{path.name}": path for path in inner if path.is_file()}
    openers: dict[str, Opener] = {name: partial(io.FileIO, path) for name, path in paths.items()}
    return paths, Layout.of(folder.name, openers)


def _first_rows(name: str, opener: Opener) -> list[list[str]]:
    """A few lines, each cut at every usual separator: enough to recognise a header."""
    with unpacking(_shown(name)), opener() or io.BytesIO() as stream:
        data = stream.read(PEEKED_BYTES)
        if data.startswith(b"\x1f\x8b"):
            data = zlib.decompressobj(wbits=31).decompress(data, PEEKED_BYTES)
    lines = data.decode("utf-8-sig", "replace").splitlines()[:5]
    return [[cell.strip(' "') for cell in re.split("[\t,;]", line)] for line in lines]


def _read_past(stream: IO[bytes] | gzip.GzipFile, most: float, size: int = 0) -> bytes:
    """All of it, or a little over `most` bytes. One `read(most)` would reserve that many."""
    data = io.BytesIO(stream.read(int(min(size, most))))
    data.seek(0, io.SEEK_END)
    while data.tell() <= most and (chunk := stream.read(2**20)):
        data.write(chunk)
    return data.getvalue()


def _shown(name: str) -> str:
    """A name from an upload or an archive ends up in notes, so it must be short, plain text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name[-200:])


def _read_path(path: Path, size_limit: SizeLimit, name: str) -> File:
    if not path.exists():
        raise GraphError(f"There is no file or folder {path}.")
    with unpacking(path.name), path.open("rb") as stream:
        return size_limit.read(name, lambda: stream, path.stat().st_size)


def _members(file: File) -> dict[str, Opener] | None:
    with unpacking(file.name):
        if file.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            archive = zipfile.ZipFile(io.BytesIO(file.data))
            names = [name for name in archive.namelist() if not name.endswith("/")]
            return {name: partial(archive.open, name) for name in names}
        if file.data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.data[:257]:
            tar = tarfile.TarFile(fileobj=io.BytesIO(file.data))
            return {entry.name: partial(tar.extractfile, entry) for entry in tar if entry.isfile()}
    return None


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, zipfile.BadZipFile, tarfile.TarError) as error:
        reason = getattr(error, "strerror", None) or error
        raise GraphError(f"{name} cannot be opened: {reason}.") from error
