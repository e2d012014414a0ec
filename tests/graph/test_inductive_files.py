"""Datasets whose test is predicted from another graph than train."""

from dataclasses import replace

import pytest

from kgmodels import audit, load_graph, update_graph
from kgmodels.errors import GraphError
from kgmodels.graph.changes import as_facts
from tests.graph.helpers import lines, links, read, zipped

SEEN = links("r")
UNSEEN = [(f"new {head}", relation, f"new {tail}") for head, relation, tail in links("r", seed=1)]
GRAIL = {
    "v1/train.txt": SEEN[20:],
    "v1/valid.txt": SEEN[:10],
    "v1/test.txt": SEEN[10:20],
    "v1_ind/train.txt": UNSEEN[20:],
    "v1_ind/valid.txt": UNSEEN[:10],
    "v1_ind/test.txt": UNSEEN[10:20],
}


def parts(graph):
    return [set(as_facts(graph, graph.arrays[n])) for n in ("train", "valid", "inference", "test")]


def test_grails_folders_are_read_as_they_are(tmp_path):
    for name, facts in GRAIL.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(lines(facts))
    packed = zipped({f"data/{name}": lines(facts) for name, facts in GRAIL.items()})
    for graph in (load_graph(tmp_path), load_graph(tmp_path / "v1"), read(packed)):
        assert parts(graph) == list(map(set, (SEEN[20:], SEEN[:10], UNSEEN[20:], UNSEEN[:20])))
        assert "v1/test.txt" in graph.notes[0]
    assert [graph.predicted_from(split) for split in ("valid", "test")] == ["train", "inference"]
    assert (audit(graph).warning, audit(graph).unseen.entities) == (None, 0)
    assert replace(graph, inference=graph.inference[1:]).fingerprint != graph.fingerprint


def test_ilpcs_valid_belongs_to_the_inference_graph():
    files = {"train": SEEN, "inference": UNSEEN[20:]}
    files |= {"inference_validation": UNSEEN[:10], "inference_test": UNSEEN[10:21]}
    graph = read(zipped({f"{name}.txt": lines(facts) for name, facts in files.items()}))
    assert parts(graph) == list(map(set, (SEEN, UNSEEN[:10], UNSEEN[20:], UNSEEN[10:20])))
    assert graph.predicted_from("valid") == "inference"


def test_missing_splits_are_drawn_from_what_only_the_inference_graph_has():
    train, valid, inference, test = parts(load_graph(SEEN, inference=SEEN + UNSEEN))
    assert (train, len(valid), len(test)) == (set(SEEN), 30, 30)
    assert inference == set(SEEN + UNSEEN) - valid - test
    with pytest.raises(GraphError, match="that inference lacks"):
        load_graph(SEEN[5:], test=SEEN[:5], inference=UNSEEN)


def test_the_audit_compares_test_with_the_inference_graph():
    mirrors = [fact[::-1] for fact in UNSEEN]
    graph = load_graph(SEEN, test=mirrors[:9], inference=UNSEEN + mirrors[9:])
    assert audit(graph).given_away["symmetric"] == 1


def test_an_update_changes_the_inference_graph():
    graph = load_graph(SEEN, test=UNSEEN[:9], inference=UNSEEN[9:200])
    train, valid, _, test = parts(graph)
    both = graph.named("train")[0]
    updated = update_graph(graph, [*UNSEEN[200:], both], UNSEEN[9:10])
    assert parts(updated) == [train, valid, {*UNSEEN[10:], both}, test]
    assert "taken for one entity" in " ".join(load_graph(SEEN, inference=[*UNSEEN, both]).notes)
