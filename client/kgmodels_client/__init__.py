"""The Python client of a kgmodels service.

client = Client("http://127.0.0.1:8000")
dataset = client.datasets.upload("people", "triples.csv")
client.runs.wait(client.runs.submit(dataset))
client.predict(head="Ada", relation="knows", explain=True)
"""

from kgmodels_client.client import Client
from kgmodels_client.errors import (
    NotSucceededError,
    RunError,
    ServiceError,
    UnavailableError,
    WaitTimeoutError,
)
from kgmodels_client.records import Dataset, Run, Sweep
from kgmodels_client.schemas import Range

__all__ = [
    "Client",
    "Dataset",
    "NotSucceededError",
    "Range",
    "Run",
    "RunError",
    "ServiceError",
    "Sweep",
    "UnavailableError",
    "WaitTimeoutError",
]
