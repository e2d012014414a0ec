"""Models and graphs as the zips that travel to and from the service."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, TYPE_CHECKING, Any

from kgmodels.errors import KgmodelsError
from kgmodels_client.connection import Connection

if TYPE_CHECKING:
    from kgmodels.graph import Graph

FILES = ("model.json", "model.safetensors", "graph.json", "graph.safetensors")


@contextmanager
def packed_model(model: Any) -> Iterator[IO[bytes]]:
    """Of a folder, only the model's files leave the machine."""
    with TemporaryDirectory(prefix="kgmodels-") as scratch:
        if isinstance(model, str | os.PathLike):
            path = Path(model).expanduser()
        else:
            _as_ours(model).save(path := Path(scratch))
        if not path.is_file():
            if missing := [name for name in FILES if not (path / name).is_file()]:
                raise KgmodelsError(
                    f"There is no {path / missing[0]}. Name a folder that `model.save` or "
                    "`kgmodels export model` wrote."
                )
            folder, path = path, Path(scratch, "model.zip")
            with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
                for name in FILES:
                    archive.write(folder / name, name)
        with path.open("rb") as file:
            yield file


def _as_ours(model: Any) -> Any:
    if type(model).__module__.startswith("pykeen."):
        from kgmodels.importing.pykeen import from_pykeen  # Whoever has PyKEEN has PyTorch.

        return from_pykeen(model)
    if not hasattr(model, "lineage"):
        raise KgmodelsError(
            f"A {type(model).__name__} cannot be published. Give a kgmodels model, its folder, "
            "or the result of PyKEEN's pipeline. `kgmodels.import_vectors` takes other vectors."
        )
    return model


def download_graph(connection: Connection, path: str) -> "Graph":
    from kgmodels.graph import Graph

    with TemporaryFile() as packed, TemporaryDirectory(prefix="kgmodels-") as folder:
        connection.download(path, packed)
        with zipfile.ZipFile(packed) as archive:
            archive.extractall(folder)
        return Graph.load(next(Path(folder).iterdir()))
