import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Literal, Unpack

from kgmodels.errors import KgmodelsError
from kgmodels.prediction.shortlist_formats import format_of
from kgmodels_client.connection import Resource
from kgmodels_client.records import Discovery, Predictions, QueryAnswers
from kgmodels_client.references import DatasetRef, RunRef, address, key
from kgmodels_client.views import View

Target = str | os.PathLike[str]
Vectors = Literal["entities", "relations", "inverse_relations"]

VECTOR_FORMATS = {".parquet": "parquet", ".tsv": "tsv"}
TABLE_FORMATS = {".csv": "csv", **VECTOR_FORMATS}
LEADERBOARD_FORMATS = {".csv": "csv", ".md": "markdown", ".tex": "latex"}


class Exports(Resource):
    """`client.export`: files for use without the service. Each appears whole or not at all."""

    def model(self, run: RunRef, folder: Target) -> Path:
        """Write a new folder that `kgmodels.load_model` opens."""
        folder = Path(folder).expanduser()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise KgmodelsError(f"{folder} exists already. Name a new or empty folder.")
        with _draft_of(folder) as draft, TemporaryFile(dir=draft.parent) as packed:
            self._connection.download(address("/api/runs/{}/model", run), packed)
            draft.mkdir()
            with zipfile.ZipFile(packed) as archive:
                for name in archive.namelist():
                    with (draft / PurePosixPath(name).name).open("wb") as file:
                        shutil.copyfileobj(archive.open(name), file)
        return folder

    def embeddings(self, run: RunRef, file: Target, of: Vectors = "entities") -> Path:
        """Write each `id`, `label` and `vector` to a .parquet or .tsv file."""
        return self._save(address("/api/runs/{}/embeddings", run), file, VECTOR_FORMATS, of=of)

    def dataset(
        self, dataset: DatasetRef, file: Target, of: Literal["triples", "entities"] = "triples"
    ) -> Path:
        """Write a graph's triples, or its entities, to a .csv, .tsv or .parquet file."""
        return self._save(address("/api/datasets/{}/export", dataset), file, TABLE_FORMATS, of=of)

    def leaderboard(self, dataset: DatasetRef, file: Target, **view: Unpack[View]) -> Path:
        """Write a .csv, .md or .tex table, with published results if it is a public benchmark."""
        path = "/api/leaderboard/export"
        return self._save(path, file, LEADERBOARD_FORMATS, dataset=key(dataset), **view)

    def shortlist(self, found: Predictions | QueryAnswers | Discovery, file: Target) -> Path:
        """Write what `predict`, `query` or an ended discovery found, with types, paths and reviews.

        The file is .csv, .tsv, .parquet or .xlsx. A .nt file, or a .zip for Neo4j's import, holds
        only the new facts.
        """
        file = Path(file).expanduser()
        format, body = format_of(file), getattr(found, "_shortlist", None)
        if isinstance(found, Discovery):
            body = {"discovery": found.id}
        if not body:
            raise KgmodelsError("Give what predict, query or discoveries.submit returned.")
        with _draft_of(file) as draft, draft.open("wb") as stream:
            self._connection.download("/predict/shortlist", stream, body=body, format=format)
        return file

    def _save(self, path: str, file: Target, formats: dict[str, str], **query: object) -> Path:
        file = Path(file).expanduser()
        if (format := formats.get(file.suffix.lower())) is None:
            raise KgmodelsError(f"The name {file.name!r} must end in {' or '.join(formats)}.")
        with _draft_of(file) as draft, draft.open("wb") as stream:
            self._connection.download(path, stream, format=format, **query)
        return file


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """A path that takes the target's place if all goes well."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".kgmodels-", dir=target.parent) as folder:
        draft = Path(folder) / "draft"
        yield draft
        if draft.is_dir() and target.is_dir():  # It may be someone's working folder, so it stays.
            for file in list(draft.iterdir()):
                file.replace(target / file.name)
        else:
            draft.replace(target)
