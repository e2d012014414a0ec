"""An exported model, in the place of a service's runs."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from kgmodels.errors import CheckpointError
from kgmodels.graph import Graph
from kgmodels.model import TrainedModel, load_model
from kgmodels_api.state.answering import Access, Answering, index_names
from kgmodels_store.datasets import pending
from kgmodels_store.errors import NotFoundError
from kgmodels_store.serving.serving import Candidate
from kgmodels_store.settings import Settings

SOURCE_FILE = "run.json"


class Source(BaseModel):
    """The run that a folder was exported from, by which its answers can be traced."""

    run: int
    dataset: str
    dataset_version: int

    def write(self, folder: Path) -> None:
        (folder / SOURCE_FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / SOURCE_FILE).read_bytes())
        except FileNotFoundError:  # The library saved it.
            return cls(run=0, dataset=folder.resolve().name, dataset_version=0)
        except ValidationError:
            raise CheckpointError(f"{folder / SOURCE_FILE} is damaged. Delete it.") from None


class OneModel(Answering):
    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__(settings)
        self._model, source = load_model(folder), Source.read(folder)
        name, version = source.dataset, source.dataset_version
        self._chosen = Candidate(
            source.run, 0, 0, name, version, "id", pending.State(0, name, version)
        )
        self._access = Access(
            bool(settings.token or settings.require_token), self._operators_rights()
        )
        # The first question compiles and builds what every later one uses.
        graph = self._model.graph
        index_names(graph)
        self._model.predict(graph.entities.ids[0], graph.relations.ids[0], novel=True)

    async def access(self) -> Access:
        return self._access

    async def candidates(self, run: str | None, dataset: str | None) -> list[Candidate]:
        only = self._chosen
        names = None, only.dataset, f"{only.dataset}@{only.dataset_version}"
        if run not in (None, str(only.run)) or dataset not in names:
            raise NotFoundError(
                f"This server has one model, run {only.run} of {only.dataset}. "
                "Leave out run and dataset."
            )
        return [only]

    async def model_of(self, chosen: Candidate) -> TrainedModel:
        return self._model

    async def graph_of(self, facts: pending.State) -> Graph:
        return self._model.graph
