"""A saved model's files, out of an uploaded zip."""

import lzma
import shutil
import zlib
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from kgmodels.errors import ConfigError, TooLargeError
from kgmodels_store.settings import Settings

FILES = ("model.json", "model.safetensors", "graph.json", "graph.safetensors")
# What a byte of JSON may take once it is parsed into Python's objects.
BYTES_PER_JSON_BYTE = 25
REMEDY = "Send a zip of the folder that `model.save` or `kgmodels export model` writes."


def unpack_model(file: IO[bytes], folder: Path, settings: Settings) -> None:
    """Only files of these names are read, and no name in the zip becomes a path."""
    try:
        with ZipFile(file) as archive:
            entries = {PurePosixPath(entry.filename): entry for entry in archive.infolist()}
            homes = [path.parent for path in entries if path.name == FILES[0]]
            if len(homes) != 1:
                raise ConfigError(f"The zip has {len(homes)} files called {FILES[0]}. {REMEDY}")
            if missing := [name for name in FILES if homes[0] / name not in entries]:
                raise ConfigError(f"The zip lacks {missing[0]}. {REMEDY}")
            wanted = {name: entries[homes[0] / name] for name in FILES}
            # Reading stops at the size that an entry states.
            _check_sizes({name: entry.file_size for name, entry in wanted.items()}, settings)
            for name, entry in wanted.items():
                with archive.open(entry) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise ConfigError(f"The model is no readable zip ({error}). {REMEDY}") from None


def _check_sizes(sizes: dict[str, int], settings: Settings) -> None:
    if (total := sum(sizes.values())) > settings.max_upload_bytes:
        raise TooLargeError(
            f"Unpacked, the model has {total:,} bytes, and the limit is "
            f"{settings.max_upload_bytes:,}. Send less, or raise KGMODELS_MAX_UPLOAD_BYTES."
        )
    text = sum(size for name, size in sizes.items() if name.endswith(".json"))
    if text * BYTES_PER_JSON_BYTE > settings.max_read_bytes:
        raise TooLargeError(
            f"Reading the model's names may take over {settings.max_read_bytes:,} bytes of "
            "memory. Send less, or raise KGMODELS_MAX_READ_BYTES."
        )
