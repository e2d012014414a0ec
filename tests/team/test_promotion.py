import numpy as np
import pytest

import kgmodels
from kgmodels.errors import QueryError
from kgmodels.promotion import Contest, _keeping_numbers
from tests.support.service import ok, refusal


@pytest.fixture
def champion(name):
    return f"/api/datasets/{name}/aliases/champion"


def promote(http, champion, run):
    return http.put(champion, json={"run": run, "if_better": True})


def test_only_a_better_run_is_promoted_by_the_test_that_compare_makes(http, champion, stored):
    poor, good, twin = stored("poor", 1), stored("good", 1), stored("good", 1)
    assert "verdict" not in ok(promote(http, champion, poor))  # There is nothing to beat.
    verdict = ok(promote(http, champion, good))["verdict"]
    compared = ok(http.get("/api/compare", params={"run": [poor, good], "split": "valid"}))
    assert verdict["test"] == compared["challengers"][0]["test"]
    assert (verdict["better"], verdict["triples"]) == (True, 20)

    assert "is within noise of" in refusal(promote(http, champion, twin), 409)
    answer = promote(http, champion, poor)
    assert "is worse than" in refusal(answer, 409)
    figures = answer.json()["verdict"]
    assert (figures["mrr"], figures["present_mrr"]) == (verdict["present_mrr"], verdict["mrr"])
    moves = ok(http.get(f"{champion}/history"))["items"]
    assert [(move["run_id"], move["how"]) for move in moves] == [(good, "promoted"), (poor, "set")]


def test_across_versions_both_rank_on_the_newer_one(http, champion, stored):
    old, new_poor, new_good = stored("good", 1), stored("poor", 2), stored("good", 2)
    ok(http.put(champion, json={"run": old}))
    refusal(promote(http, champion, new_poor), 409)
    preview = ok(http.get(f"{champion}/preview", params={"run": new_good}))
    verdict, relations = preview["verdict"], {r["relation"]: r for r in preview["relations"]}
    assert (verdict["dataset_version"], verdict["triples"], preview["asked"]) == (2, 24, 48)
    # The old model ranks the old triples about as it did, and can say nothing of the new relation.
    own = ok(http.get(f"/api/runs/{old}"))["metrics"]["valid"]["filtered"]["both"]["mrr"]
    assert verdict["present_mrr"] * 24 / 20 == pytest.approx(own, rel=0.2)
    assert relations["twin"]["baseline_mrr"] == 0 < relations["twin"]["mrr"]
    changed = preview["changed_answers"]
    assert [q["relation"] for q in changed if q["present_answer"] is None] == ["twin"] * 8
    for question in changed:
        for side in ("present_", ""):
            is_right = question[f"{side}answer"] == question["held_out"]
            assert is_right == (question[f"{side}rank"] == 1)


def test_triples_that_either_was_trained_on_do_not_count(saved):
    models = [kgmodels.load_model(saved[quality, 1]) for quality in ("good", "poor")]
    train, valid = (models[0].graph.named(split) for split in ("train", "valid"))

    def resplit(held_out):
        return kgmodels.load_graph(train=train[30:], valid=train[:30] + held_out, test=valid[-1:])

    contest = Contest(*models, resplit(valid[:5]))
    assert sorted(contest.graph.named("valid")) == sorted(valid[:5])
    with pytest.raises(QueryError, match="0 of 30"):
        Contest(*models, resplit([]))


def test_entities_keep_the_numbers_that_decide_their_folds():
    assert _keeping_numbers(np.array([-1, 0, 7, 3, 1])).tolist() == [1, 4, 0, 3, 2]


def test_each_rollback_goes_one_step_further_back(http, champion, stored):
    first, second, third, never = (stored("poor", version) for version in (1, 1, 2, 2))
    for run in (first, second, third):
        ok(http.put(champion, json={"run": run}))

    def roll_back(**body):
        return http.post(f"{champion}/rollback", json=body)

    assert [ok(roll_back())["run_id"] for _ in range(2)] == [second, first]
    assert "no earlier champion" in refusal(roll_back(), 409)
    assert "never been" in refusal(roll_back(to=never), 409)
    assert ok(roll_back(to=third))["run_id"] == third
    ok(http.delete(champion))
    assert ok(roll_back())["run_id"] == third
    ok(http.delete(f"/api/runs/{first}"))
    assert f"run {first} before" in refusal(roll_back(), 409)
