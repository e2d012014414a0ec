"""Vectors of entities' descriptions."""

import io
from typing import Protocol

import numpy as np

from kgmodels.config import DRGATConfig, impossible
from kgmodels.config.combined import SENTENCE_MODEL
from kgmodels.graph import Graph
from kgmodels.sentences import Vectors, load_encoder, words


class Cache(Protocol):
    """Keeps what depends only on one graph, such as text vectors, from run to run."""

    def get(self, key: str, /) -> bytes | None: ...

    def put(self, key: str, value: bytes, /) -> None: ...

    def related(self, key: str, /) -> list[bytes]:
        """What is kept under this key for this graph, and for others that may resemble it."""


def text_vectors(graph: Graph, config: DRGATConfig, cache: Cache | None) -> Vectors:
    """[entities, width] vectors of length one, and zeros where there is no description."""
    texts = graph.entities.descriptions
    if config.text == "none" or not graph.stats.described:
        return np.zeros((len(texts), 1), np.float32)
    # The run's seed is no part of the key: repeats of a run share their text vectors.
    is_doc2vec = config.text == "doc2vec"
    key = f"doc2vec-{config.text_dim}-{config.text_epochs}" if is_doc2vec else SENTENCE_MODEL
    if cache is not None and (stored := cache.get(key)):
        return np.asarray(np.load(io.BytesIO(stored)))

    described = [index for index, text in enumerate(texts) if text]
    chosen = [texts[index] for index in described]
    found = _doc2vec(chosen, config) if is_doc2vec else load_encoder(SENTENCE_MODEL, None)(chosen)
    vectors = np.zeros((len(texts), found.shape[1]), np.float32)
    vectors[described] = found / np.linalg.norm(found, axis=1, keepdims=True).clip(min=1e-12)
    if cache is not None:
        np.save(buffer := io.BytesIO(), vectors)
        cache.put(key, buffer.getvalue())
    return vectors


def _doc2vec(texts: list[str], config: DRGATConfig) -> Vectors:
    try:
        from gensim.models.doc2vec import Doc2Vec, TaggedDocument
    except ImportError:
        reason = (
            "doc2vec needs gensim, which comes with kgmodels up to Python 3.13. "
            "Choose sentence-transformers or none, or install gensim"
        )
        raise impossible("text", reason) from None

    documents = [TaggedDocument(words(text) or [text], [index]) for index, text in enumerate(texts)]
    # More than one worker would make the result depend on thread timing.
    model = Doc2Vec(
        documents,
        dm=1,
        vector_size=config.text_dim,
        epochs=config.text_epochs,
        min_count=1,
        seed=0,
        workers=1,
    )
    vectors: Vectors = model.dv.vectors
    # Doc2Vec's vectors share a large common part that says nothing about any one of them.
    return np.asarray(vectors - vectors.mean(0), np.float32)
