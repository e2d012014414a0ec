from kgmodels_client.connection import Resource
from kgmodels_client.references import DatasetRef, address
from kgmodels_client.schemas import Retraining

PATH = "/api/datasets/{}/retraining"


class Retrainings(Resource):
    """`client.retraining`: training a dataset's champion again as its facts change."""

    def set(self, dataset: DatasetRef, after: float, *, promote: bool = True) -> Retraining:
        """`after` counts facts added or removed, or below 1 is a share of all facts.

        With `promote`, the new run becomes the champion if it is better.
        """
        path, body = address(PATH, dataset), {"after": after, "promote": promote}
        return self._connection.send(Retraining, "PUT", path, body=body, repeatable=True)

    def get(self, dataset: DatasetRef) -> Retraining:
        return self._connection.get(Retraining, address(PATH, dataset))

    def remove(self, dataset: DatasetRef) -> None:
        self._connection.json("DELETE", address(PATH, dataset), repeatable=True)
