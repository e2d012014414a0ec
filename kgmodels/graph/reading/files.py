"""Getting at the bytes of files, folders and archives, within a size limit."""

import gzip
import io
import math
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.wording import some

Opener = Callable[[], IO[bytes] | None]

SPLIT_NAME = r"(?:.*[-_. ])?(?:{})(?:[-_ ](?:triples|edges|set|data))?"
NEGATIVES_NAME = SPLIT_NAME.format("(?:{0})[-_. ]negatives?|negatives?[-_. ](?:{0})")
NEGATIVES_NAME += r"(?=$|\.(?:txt|tsv|csv|parquet|nt|ttl)$)"  # Not the arrays that some ship.
FILE_NAMES = {
    # These come first, since `negative_test` would also pass for a test split.
    "valid_negatives": NEGATIVES_NAME.format("valid|validation|val|dev"),
    "test_negatives": NEGATIVES_NAME.format("test|testing"),
    "train": SPLIT_NAME.format("train|training"),
    "valid": SPLIT_NAME.format("valid|validation|val|dev"),
    "test": SPLIT_NAME.format("test|testing"),
    # Benchmarks often ship an `entities.dict` or `entities.txt` that only numbers the ids.
    "entities": r"entities(?=\.(?:tsv|csv|parquet))",
    **{f"{name}2id": f"{name}2id" for name in ("train", "valid", "test", "entity", "relation")},
}
IGNORED = re.compile(r"(^|/)(\.[^/]|__MACOSX/|(readme|licen[cs]e)[^/]*$)", re.IGNORECASE)
UNREADABLE = {".xlsx", ".xls", ".ods", ".json", ".jsonl", ".jsonld", ".xml", ".rdf", ".owl"}
UNREADABLE |= {".graphml", ".pdf", ".bz2", ".xz", ".zst", ".7z", ".rar"}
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
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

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
        with _unpacking(name):
            most = math.inf if self.limit is None else self.limit - self.spent
            data = _read_past(opener() or io.BytesIO(), most, size)
            if data.startswith(b"\x1f\x8b") and len(data) <= most:
                data = _read_past(gzip.GzipFile(fileobj=io.BytesIO(data)), most)
        self.spend(len(data), name)
        file = File(name, data)
        if file.suffix in UNREADABLE:
            raise GraphError(
                f"{name}: {file.suffix} files cannot be read. Save it as CSV, TSV, Parquet, "
                "N-Triples or Turtle; gzip, zip and tar are fine."
            )
        return file


def open_files(source: str | Path | Upload, size_limit: SizeLimit) -> dict[str, File]:
    """The files that a source holds, by role. A lone file stands for train."""
    if isinstance(source, Upload):
        file = size_limit.read(source.name, lambda: source.file)
    elif (path := Path(source).expanduser()).is_dir():
        paths = {child.name: child for child in sorted(path.iterdir()) if child.is_file()}
        roles = _roles(path.resolve().name, list(paths))
        return {role: _read_path(paths[name], size_limit) for role, name in roles.items()}
    else:
        file = _read_path(path, size_limit)
    members = _members(file)
    if members is None:
        return {"train2id" if file.name.startswith("train2id.") else "train": file}
    size_limit.spent -= len(file.data)  # Its members count instead.
    roles = _roles(file.name, list(members))
    return {role: size_limit.read(name, members[name]) for role, name in roles.items()}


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


def _read_path(path: Path, size_limit: SizeLimit) -> File:
    if not path.exists():
        raise GraphError(f"There is no file or folder {path}.")
    with _unpacking(path.name), path.open("rb") as stream:
        return size_limit.read(path.name, lambda: stream, path.stat().st_size)


def _members(file: File) -> dict[str, Opener] | None:
    with _unpacking(file.name):
        if file.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            archive = zipfile.ZipFile(io.BytesIO(file.data))
            names = [name for name in archive.namelist() if not name.endswith("/")]
            return {name: partial(archive.open, name) for name in names}
        if file.data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.data[:257]:
            tar = tarfile.TarFile(fileobj=io.BytesIO(file.data))
            return {entry.name: partial(tar.extractfile, entry) for entry in tar if entry.isfile()}
    return None


def _roles(container: str, names: list[str]) -> dict[str, str]:
    names = [name for name in names if not IGNORED.search(name)]
    roles: dict[str, str] = {}
    for role, pattern in FILE_NAMES.items():
        stems = {name: PurePosixPath(name.lower().removesuffix(".gz")).name for name in names}
        free = [name for name in names if name not in roles.values()]
        found = [name for name in free if re.fullmatch(pattern + r"(\.\w+)?", stems[name])]
        found = [name for name in found if stems[name].split(".")[0] == role] or found
        if len(found) > 1:
            raise GraphError(f"{container} holds several {role} files: {some(found)}. Keep one.")
        if found:
            roles[role] = found[0]
    if "train" not in roles and "train2id" not in roles:
        others = [name for name in names if name not in roles.values()]
        if len(names) == 1:
            return {"train": names[0]}
        if len(others) != 1:
            raise GraphError(
                f"{container} holds no train file, only {some(names) or 'nothing'}. "
                "Name the splits train, valid and test, as in train.tsv."
            )
        roles["train"] = others[0]
    return roles


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, zipfile.BadZipFile, tarfile.TarError) as error:
        reason = getattr(error, "strerror", None) or error
        raise GraphError(f"{name} cannot be opened: {reason}.") from error
