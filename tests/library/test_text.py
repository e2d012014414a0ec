import sys
from dataclasses import replace

import numpy as np
import pytest

from kgmodels.config import DRGATConfig
from kgmodels.encoders import text
from kgmodels.errors import ConfigError
from kgmodels.graph import Vocabulary
from tests.library.helpers import train


class Cache(dict):
    put = dict.__setitem__


def described(graph, descriptions):
    filled = [*descriptions, *[""] * (len(graph.entities) - len(descriptions))]
    return replace(graph, entities=Vocabulary(graph.entities.ids, descriptions=filled))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The Nile, in EGYPT.", ["the", "nile", "in", "egypt"]),
        ("北京是首都。BJ", ["北", "京", "是", "首", "都", "bj"]),
        ("भारत की राजधानी", ["भारत", "की", "राजधानी"]),
    ],
)
def test_words_in_any_script(sentence, expected):
    assert text.words(sentence) == expected


def test_doc2vec_repeats_groups_like_texts_and_is_computed_once(graph, monkeypatch):
    random = np.random.default_rng(0)
    topics = ["河流水湖海洋江波浪潮", "山峰岩石岭崖坡谷丘峡"]
    graph = described(graph, ["".join(random.choice(list(topics[n % 2]), 60)) for n in range(80)])
    config, cache = DRGATConfig(text_dim=16, text_epochs=40), Cache()
    vectors = text.text_vectors(graph, config, cache)

    np.testing.assert_array_equal(vectors, text.text_vectors(graph, config, None))
    assert not vectors[80:].any()
    assert (vectors[2:80:2] @ vectors[0]).mean() > (vectors[1:80:2] @ vectors[0]).mean() + 0.1
    monkeypatch.delattr(text, "_doc2vec")
    np.testing.assert_array_equal(vectors, text.text_vectors(graph, config, cache))


def test_without_gensim_doc2vec_names_the_other_choices(graph, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models.doc2vec", None)
    with pytest.raises(ConfigError, match="Choose sentence-transformers or none"):
        text.text_vectors(described(graph, ["a river"]), DRGATConfig(), None)


def test_text_alone_can_carry_a_model_and_missing_text_is_learned(graph):
    graph = described(graph, [f"family{n // 5} " * 20 + "?" for n in range(80)])
    model = train(graph, "drgat", dim=32, epochs=10, learned_inputs=False, text_epochs=100)
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.4


@pytest.mark.extras
def test_sentence_transformers_give_meaning(graph):
    graph = described(graph, ["a small dog", "a puppy", "the national debt"])
    vectors = text.text_vectors(graph, DRGATConfig(text="sentence-transformers"), None)
    assert vectors.shape == (len(graph.entities), 384)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    model = train(graph, "drgat", dim=16, epochs=5, text="sentence-transformers")
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.2
