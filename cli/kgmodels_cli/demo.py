"""`kgmodels demo`: do through the client what a new user would do first."""

from urllib.parse import urlencode

from kgmodels.errors import KgmodelsError
from kgmodels.sample import SAMPLE_FOLDER
from kgmodels_cli import terminal
from kgmodels_client import Client, Run

DATASET = "countries"
HEAD, RELATION, K = "France", "continent", 3


def run_demo(url: str, token: str | None) -> None:
    try:
        with Client(url, token) as client:
            run = _trained(client)
            answer = client.predict(HEAD, RELATION, k=K, dataset=DATASET)
    except KgmodelsError as error:
        terminal.say(f"The demo failed. {error}")
        return
    query = urlencode({"head": HEAD, "relation": RELATION, "k": K, "dataset": DATASET})
    if test := run.test:
        terminal.show([f"Filtered test MRR {test.mrr:.3f}, Hits@10 {test.hits_at_10:.3f}.", ""])
    terminal.show(
        [
            "The continent of France is a fact that was held out:",
            f"  curl '{url}/predict?{query}'",
            *(f"  {found.score:8.2f}  {found.label}" for found in answer.predictions),
            "",
            f"The leaderboard is at {url}. Ctrl-C stops the service.",
        ]
    )


def _trained(client: Client) -> Run:
    if DATASET not in {dataset.name for dataset in client.datasets.list()}:
        client.datasets.upload(DATASET, SAMPLE_FOLDER)
    earlier = client.runs.list(DATASET, status=["queued", "running", "succeeded"])
    run = earlier[-1] if earlier else client.runs.submit(DATASET)
    if not run.ended:
        terminal.show([f"Training {run.model} on a graph of countries and cities..."])
    return client.runs.wait(run)
