"""Real PyKEEN models and pipelines. It is imported late, since it is an extra."""

import numpy as np
import pytest
import torch

import kgmodels
from kgmodels.errors import ConfigError
from kgmodels_client import Client, ServiceError
from tests.support.graphs import small_triples
from tests.support.processes import until
from tests.support.service import Service

pytestmark = [pytest.mark.extras, pytest.mark.filterwarnings("ignore")]


def run_pipeline(graph, model, inverses=False, **options):
    from pykeen.pipeline import pipeline
    from pykeen.triples import TriplesFactory

    # Backwards, so that PyKEEN's numbers are not ours.
    numbers = {
        f"{kind}_to_id": {name: number for number, name in enumerate(reversed(names.ids))}
        for kind, names in (("entity", graph.entities), ("relation", graph.relations))
    }
    training, validation, testing = (
        TriplesFactory.from_labeled_triples(
            np.array(graph.named(split)), create_inverse_triples=inverses, **numbers
        )
        for split in ("train", "valid", "test")
    )
    usual = {"epochs": 4, "model_kwargs": {"embedding_dim": 8}, "use_tqdm": False, "random_seed": 1}
    return pipeline(
        training=training, validation=validation, testing=testing, model=model, **usual | options
    )


def their_ranks(result, graph):
    """Raw, of each test triple's head and then of its tail."""
    entity, relation = result.training.entity_to_id, result.training.relation_to_id
    triples = torch.tensor([[entity[h], relation[r], entity[t]] for h, r, t in graph.named("test")])
    ranks = []
    for side, column in (("head", 0), ("tail", 2)):
        scores = result.model.predict(triples, side)
        ranks.append((scores >= scores.gather(1, triples[:, column, None])).sum(1))
    return torch.stack(ranks).numpy()


@pytest.fixture(scope="module")
def ring():
    return kgmodels.load_graph(**small_triples())


@pytest.mark.parametrize("inverses", [False, True])
@pytest.mark.parametrize("name", ["TransE", "DistMult", "ComplEx", "RotatE"])
def test_every_rank_equals_pykeens(name, inverses, ring):
    result = run_pipeline(ring, name, inverses)
    ours = kgmodels.from_pykeen(result, graph=ring).evaluate()
    np.testing.assert_array_equal(ours.ranks[1], their_ranks(result, ring))
    assert ours.metrics["filtered"]["both"]["mrr"] == pytest.approx(result.get_metric("mrr"))


def test_another_score_is_refused(ring):
    with pytest.raises(ConfigError, match="A HolE cannot be imported"):
        kgmodels.from_pykeen(run_pipeline(ring, "HolE", epochs=1))


def test_a_pipeline_logs_live_and_its_model_is_then_served(tmp_path):
    from pykeen.training.callbacks import TrainingCallback

    with Service(tmp_path) as service, Client(service.url) as client:
        graph = client.datasets.graph(client.datasets.upload("ring", **small_triples()))
        tracker = client.runs.pykeen_tracker("ring")

        class LookIn(TrainingCallback):
            def post_epoch(self, epoch, epoch_loss, **_):
                if epoch == 2:
                    until(lambda: [r for r in client.runs.list(status="running") if r.epoch])

        class Crash(TrainingCallback):
            def post_epoch(self, epoch, epoch_loss, **_):
                raise ZeroDivisionError

        stopping = {"frequency": 2, "patience": 9, "best_model_path": tmp_path / "best"}
        result = run_pipeline(
            graph,
            "RotatE",
            result_tracker=tracker,
            training_kwargs={"callbacks": LookIn()},
            stopper="early",
            stopper_kwargs=stopping,
        )
        logged = client.runs.wait(tracker.run.id)
        assert (logged.origin, logged.model, logged.epoch) == ("self_reported", "rotate", 4)
        assert logged.config.items() >= {"model_kwargs.embedding_dim": 8, "epochs": 4}.items()
        curve = client.runs.epochs(logged)
        assert [epoch.loss for epoch in curve] == result.losses
        assert [e.epoch for e in curve if "valid_mrr" in (e.reported or ())] == [2, 4]
        with pytest.raises(ServiceError, match="self-reported"):
            client.predict(head="e0", relation="next", run=logged)

        run = client.runs.publish(result, "ring")
        assert (run.origin, run.test.mrr) == (
            "imported",
            pytest.approx(logged.reported["test_mrr"]),
        )
        served = [scored.rank for scored in client.score(graph.named("test")).scores]
        assert served == their_ranks(result, graph)[1].tolist()

        # PyKEEN tells its tracker nothing of this, and the process lives on.
        with pytest.raises(ZeroDivisionError):
            run_pipeline(
                graph, "TransE", result_tracker=tracker, training_kwargs={"callbacks": Crash()}
            )
        service.wait(until(lambda: tracker.run.id), "failed")
