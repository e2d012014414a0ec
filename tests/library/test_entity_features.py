"""What `evidence` and `rules` make of types, attributes and text."""

import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgmodels
from kgmodels import sentences
from kgmodels.errors import ConfigError, QueryError
from kgmodels.evidence.entity_features import feature_names
from kgmodels.evidence.mentions import Mentions
from kgmodels.graph import Graph, Vocabulary
from tests.library.helpers import quick, train, training
from tests.support.typed import typed_families

RULES = {"queries": 300, "shortlist": 40, "path_length": 2}
TEXT = {"text": "sentence-transformers"}
ITEMS, SHELVES = 400, 20


def mrr(model):
    return model.evaluate("valid").metrics["filtered"]["both"]["mrr"]


def tail_mrr(model):
    return model.evaluate("valid").metrics["filtered"]["tail"]["mrr"]


def shelves(**known):
    """Item n is on shelf n % 20, and in a shop. Only what is `known` can tell which shelf."""
    items = np.arange(ITEMS)
    on = np.stack([items, 0 * items, ITEMS + items % SHELVES], 1)
    in_shop = np.stack([items, 0 * items + 1, 0 * items + ITEMS + SHELVES], 1)
    ids = [f"e{number}" for number in range(ITEMS + SHELVES + 1)]
    splits = np.concatenate([on[60:], in_shop]), on[:60], on[:0]
    return Graph(Vocabulary(ids, **known), Vocabulary(["on", "in"]), *splits)


def per_entity(of_shelf):
    return [of_shelf(number % SHELVES) for number in range(ITEMS + SHELVES + 1)]


@pytest.mark.parametrize("name", ["evidence", "rules"])
def test_no_answer_of_a_wrong_type_comes_before_one_of_the_right_type(name):
    untrained = {"dim": 8, "epochs": 1, "learning_rate": 1e-6, "rehearsal": False, "shortlist": 20}
    model = train(typed_families(), name, **(RULES if name == "rules" else untrained))
    later = model.with_facts(add=[("e0", "r0", "newcomer")])
    for query, right in ((("e3", "r1", None), "ex:Town"), ((None, "r3", "e88"), "ex:Person")):
        answers = later.predict(*query, k=100)
        fits = [right in answer.types or not answer.types for answer in answers]
        assert fits == sorted(fits, reverse=True)
        assert len(fits) == 92
    ranks = model.evaluate("test").ranks
    np.testing.assert_array_equal(ranks[0], ranks[2])


@pytest.mark.parametrize(
    "known",
    [
        {"types": per_entity(lambda shelf: [f"kind {shelf}"])},
        {"attributes": {"colour": per_entity(lambda shelf: f"colour {shelf}")}},
        {"attributes": {"height": per_entity(lambda shelf: 10.0 * shelf)}},
    ],
    ids=["types", "category", "number"],
)
def test_the_reranker_learns_from_what_is_known_of_entities(known, tmp_path):
    model = train(shelves(**known), "rules", **RULES | {"queries": 1000})
    assert tail_mrr(model) > 0.7  # Guessing among the shelves gives 0.18.
    model.save(tmp_path)
    assert mrr(kgmodels.load_model(tmp_path)) == mrr(model)
    assert tail_mrr(model.bind(shelves())) < 0.4


def test_only_numbers_and_short_shared_texts_are_features():
    attributes = {
        "size": [float(n) if n % 2 else None for n in range(40)],
        "colour": ["red", "blue"] * 20,
        "code": [f"code {n}" for n in range(40)],
        "story": ["long " * 50, "longer " * 50] * 20,
        "planet": ["Earth"] * 40,
        "rare": [1.0, 2.0] + [None] * 38,
    }
    names = feature_names(Vocabulary([*map(str, range(40))], attributes=attributes))
    assert names == ["category:colour", "number:size"]


def test_mentions_are_of_whole_stemmed_labels_and_count_more_near_the_start():
    mentions = Mentions(["dog", "hot dog", "Hunting", "cat"], ["", "", "Dogs hunt a cat.", "dogma"])
    in_label, in_text, *_ = (kind.toarray() for kind in mentions.of(np.arange(4)))
    assert in_label[1, 0] > 0 == in_label[0, 1] == in_text[3, 0]
    assert 1 == in_text[2, 0] > in_text[2, 2] > in_text[2, 3] > 0


phrases = st.lists(st.sampled_from(["a", "b", "c", ","]), max_size=5).map(" ".join)


@quick
@given(st.lists(st.tuples(phrases, phrases), min_size=1, max_size=6))
def test_a_new_entity_has_the_mentions_that_it_would_have_in_the_graph(texts):
    mentions = Mentions(*zip(*texts, strict=True))
    inside = [kind.toarray()[0] for kind in mentions.of(np.array([0]))]
    np.testing.assert_allclose(mentions.of_new(*texts[0])[:4], inside[:4])


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The texts that a stand-in for the sentence model was given. It sums its words' vectors."""
    seen = []

    def of_word(word):
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=32)

    def encode(texts):
        seen.extend(texts)
        vectors = np.float32([sum(map(of_word, sentences.words(text))) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setattr(sentences, "find_spec", lambda _: True)
    monkeypatch.setattr(sentences, "load_encoder", lambda *_: encode)
    monkeypatch.setattr(
        "kgmodels.training.reranking.text_vectors.user_cache_path", tmp_path.joinpath
    )
    monkeypatch.setattr("kgmodels.training.reranking.text_fitting._EPOCHS", 2)
    return seen


@pytest.mark.parametrize("name", ["evidence", "rules"])
def test_text_answers_what_facts_cannot_even_for_a_new_entity(name, encoded, tmp_path):
    graph = shelves(descriptions=per_entity(lambda shelf: f"about topic{shelf} and theme{shelf}"))
    own = {"queries": 140} if name == "rules" else {"dim": 8, "epochs": 2, "rehearsal": False}
    model = train(graph, name, shortlist=40, path_length=2, refit=True, **own, **TEXT)
    assert tail_mrr(model) > 0.7
    assert len(encoded) == len(graph.entities)

    model.save(tmp_path / "model")
    loaded = kgmodels.load_model(tmp_path / "model")
    assert loaded.predict("e0", "on") == model.predict("e0", "on")
    assert len(encoded) == len(graph.entities)
    (best,) = loaded.predict("new", "on", k=1, candidates="seen", description="topic7 and theme7")
    assert (best.entity, best.confidence) == (f"e{ITEMS + 7}", None)
    later = loaded.with_facts(add=[("about topic3 and theme3", "in", f"e{ITEMS + SHELVES}")])
    assert later.predict("about topic3 and theme3", "on")[0].entity == f"e{ITEMS + 3}"


def test_only_changed_texts_are_encoded_again(encoded, graph):
    def stages(graph):
        events = training(graph, "evidence", dim=8, **TEXT).run()
        return next(events).stage, next(events).stage

    assert stages(graph) == ("encoding", "training")
    assert stages(graph) == ("training", "training")
    descriptions = ["changed"] + [""] * (len(graph.entities) - 1)
    stages(replace(graph, entities=Vocabulary(graph.entities.ids, descriptions=descriptions)))
    assert encoded[len(graph.entities) :] == ["e0: changed"]


def test_what_text_needs_is_said(graph, monkeypatch, tmp_path):
    with pytest.raises(QueryError, match="text=sentence-transformers"):
        train(graph, "complex", dim=8, epochs=1).predict("new", "r0", description="a person")
    monkeypatch.setattr(sentences, "find_spec", lambda _: True)
    for path in ("/etc", "../model", "a/../b", "https://example.org/model"):
        with pytest.raises(ConfigError, match="text_model"):
            training(graph, "rules", text_model=path, **TEXT)
    (tmp_path / "ours").mkdir()
    monkeypatch.setenv("KGMODELS_TEXT_MODELS", str(tmp_path))
    with pytest.raises(ConfigError, match="which has: ours"):
        sentences.load_encoder("theirs")
    monkeypatch.setattr(sentences, "find_spec", lambda _: None)
    with pytest.raises(ConfigError, match=r"pip install 'kgmodels\[text\]'"):
        training(graph, "rules", **TEXT)


@pytest.mark.extras
def test_a_sentence_model_from_the_operators_folder_gives_the_hubs_vectors(monkeypatch, tmp_path):
    from sentence_transformers import SentenceTransformer

    hub, texts = "sentence-transformers/all-MiniLM-L6-v2", ["a small dog", "a puppy"]
    SentenceTransformer(hub).save(str(tmp_path / "ours"))
    monkeypatch.setenv("KGMODELS_TEXT_MODELS", str(tmp_path))
    vectors = [sentences.load_encoder(name)(texts) for name in (hub, "ours")]
    np.testing.assert_allclose(*vectors, atol=1e-5)
