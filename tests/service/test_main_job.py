"""Upload, train, rank and predict, over HTTP, on both deployments."""

import pytest

from kgmodels.contract import families
from tests.support.graphs import QUESTION, small_files, small_triples
from tests.support.service import ok, refusal


@pytest.fixture(scope="module")
def service(service):
    service.upload("ring", **small_files())
    return service


@pytest.fixture(scope="module")
def runs(service):
    """A good run, then a poor one."""
    good = service.submit("ring", "complex", dim=16, epochs=20, seed=1, patience=0)
    poor = service.submit("ring", "distmult", dim=2, epochs=1, learning_rate=1e-6)
    return service.wait(good), service.wait(poor)


def mrr_from_predictions(service, run_id, filtered):
    ranks = []
    for head, relation, tail in small_triples()["test"]:
        for given, answer in (({"head": head}, tail), ({"tail": tail}, head)):
            found = service.get("/predict", run=run_id, relation=relation, k=50_000, **given)
            scores = {
                p["entity"]: p["score"]
                for p in found["predictions"]
                if not (filtered and p["known"]) or p["entity"] == answer
            }
            true_score = scores.pop(answer)
            above = sum(score > true_score for score in scores.values())
            level = sum(score == true_score for score in scores.values())
            ranks.append(1 + above + level / 2)
    return sum(1 / rank for rank in ranks) / len(ranks)


def test_a_run_keeps_its_whole_record(service, runs):
    run = runs[0]
    assert (run["epoch"], run["progress"], run["attempt"], run["error"]) == (20, 1, 1, None)
    assert run["config"]["dim"] == 16
    assert "learning_rate" in run["config"]
    assert run["device_name"].startswith("cpu")
    assert run["versions"]["torch"]
    assert run["parameter_count"] >= 30 * 16
    assert run["training_seconds"] > 0
    assert run["created_at"] <= run["started_at"] <= run["finished_at"]

    curve = service.get(f"/api/runs/{run['id']}/curve")["items"]
    assert [point["epoch"] for point in curve] == list(range(1, 21))
    assert curve[-1]["loss"] < curve[0]["loss"]
    best = curve[run["best_epoch"] - 1]["valid"]["mrr"]
    assert best == max(point["valid"]["mrr"] for point in curve if point["valid"])
    *_, result, status = service.log(run["id"])
    assert (result[:17], status) == ("Filtered test MRR", "The run has succeeded.")

    results = service.get(f"/api/runs/{run['id']}/results/test")
    for parts in (results["per_relation"], results["per_kind"]):
        weighted = sum(p["triples"] * p["metrics"]["raw"]["tail"]["mrr"] for p in parts) / 20
        assert weighted == pytest.approx(run["metrics"]["test"]["raw"]["tail"]["mrr"])


def test_the_leaderboard_puts_the_better_run_first_and_it_answers(service, runs):
    board = service.get("/api/leaderboard", dataset="ring")
    assert [(row["id"], row["model"]) for row in board["items"]] == [
        (runs[0]["id"], "complex"),
        (runs[1]["id"], "distmult"),
    ]
    assert board["total"] == 2
    answer = service.get("/predict", **QUESTION)
    assert answer["run"] == runs[0]["id"]
    scores = [prediction["score"] for prediction in answer["predictions"]]
    assert len(scores) == 10
    assert scores == sorted(scores, reverse=True)


def test_known_facts_carry_their_split_and_novel_leaves_them_out(service, runs):
    for split, triples in small_triples().items():
        head, relation, tail = triples[0]
        for asked, answer in (
            ({"head": head, "relation": relation}, tail),
            ({"tail": tail, "relation": relation}, head),
            ({"head": head, "tail": tail}, relation),
        ):
            found = service.get("/predict", k=100, **asked)["predictions"]
            assert {p["entity"]: p["known"] for p in found}[answer] == split
            novel = service.get("/predict", k=100, novel=True, **asked)["predictions"]
            assert novel == [p for p in found if not p["known"]]


def test_a_champion_answers_from_the_next_request_on(service, runs):
    good, poor = (run["id"] for run in runs)
    alias = "/api/datasets/ring/aliases/champion"
    assert service.get("/predict", **QUESTION)["run"] == good
    ok(service.http.put(alias, json={"run": poor}))
    assert service.get("/predict", **QUESTION)["run"] == poor
    assert service.get("/predict", run="champion", **QUESTION)["run"] == poor
    assert "champion" in refusal(service.http.delete(f"/api/runs/{poor}"), 409)
    ok(service.http.delete(alias))
    assert service.get("/predict", **QUESTION)["run"] == good
    assert [move["run_id"] for move in service.get(f"{alias}/history")["items"]] == [None, poor]


def test_an_ensemble_outlives_its_members_and_a_deleted_run_stops_answering(service, runs):
    service.upload("other", **small_files("x"))
    members = [service.submit("other", dim=4, epochs=2, seed=seed) for seed in (1, 2)]
    question = {"head": "x0", "relation": "next"}
    service.wait(members[1])
    assert service.get("/predict", **question)["run"] in members
    ensemble = service.submit("other", "ensemble", members=members)
    service.wait(ensemble)
    before = service.get("/predict", run=ensemble, **question)
    for member in members:
        service.get("/predict", run=member, **question)
        ok(service.http.delete(f"/api/runs/{member}"))
        refusal(service.http.get("/predict", params={"run": member, **question}), 404)
    assert service.get("/predict", **question) == before | {"chosen_by": "leader"}
    assert service.get("/api/leaderboard", dataset="other")["total"] == 1
    ok(service.http.delete("/api/datasets/other", params={"with_runs": True}))
    refusal(service.http.get("/predict", params=question), 404)


def test_a_diverged_run_fails_at_once_and_says_why(service):
    run_id = service.submit("ring", dim=4, optimizer="sgd", learning_rate=1e30, init_scale=1e9)
    run = service.wait(run_id, "failed")
    assert (run["failure"], run["attempt"], run["metrics"]) == ("diverged", 1, None)
    assert "learning_rate" in run["error"]
    assert any("diverged" in line for line in run["log_tail"])


@pytest.mark.usual_deployment("postgres")
def test_ranks_from_predict_give_the_reported_mrr_also_after_a_restart(service, runs):
    run = runs[0]
    protocols = ("filtered", "raw")
    reported = [run["metrics"]["test"][protocol]["both"]["mrr"] for protocol in protocols]

    def worked_out():
        return [mrr_from_predictions(service, run["id"], p == "filtered") for p in protocols]

    assert worked_out() == pytest.approx(reported)
    service.stop()
    service.start()
    assert worked_out() == pytest.approx(reported)
    assert "Traceback" not in service.server.output


@pytest.mark.usual_deployment("sqlite")
def test_an_inductive_dataset_gets_rules_and_answers_from_its_live_inference_graph(service):
    def as_file(split, prefix):
        rows = families().named(split)
        return "".join(f"{prefix}{h}\t{r}\t{prefix}{t}\n" for h, r, t in rows).encode()

    parts = {split: as_file(split, "new-") for split in ("valid", "test")}
    parts |= {"train": as_file("train", "old-"), "inference": as_file("train", "new-")}
    assert service.upload("strangers", **parts)["default_model"] == "rules"
    body = {"dataset": "strangers", "config": {"queries": 500, "confidence": False}}
    run = service.wait(ok(service.http.post("/api/runs", json=body))["id"])
    assert run["model"] == "rules"
    assert run["metrics"]["test"]["filtered"]["both"]["mrr"] > 0.9

    exported = {"model": service.http.get(f"/api/runs/{run['id']}/model").content}
    sent = service.http.post("/api/runs/publish", data={"dataset": "strangers"}, files=exported)
    published = service.wait(ok(sent)["id"])
    assert published["metrics"] == run["metrics"]
    assert published["parameter_count"] == run["parameter_count"] > 0

    born = [{"head": "baby", "relation": "r0", "tail": kin} for kin in ("new-e0", "new-e1")]
    ok(service.http.post("/api/datasets/strangers/facts", json={"add": born}))
    found = service.get("/predict", dataset="strangers", head="baby", relation="r1", k=1000)
    assert found["predictions"][0]["entity"] == "new-e80"
    assert not [answer for answer in found["predictions"] if answer["entity"].startswith("old-")]
    refused = service.wait(service.submit("strangers", "complex"), "failed")
    assert (refused["attempt"], "Train rules" in refused["error"]) == (1, True)
