"""Encoding a graph's texts. Each is encoded once, and then found again by its hash."""

import hashlib
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import torch
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors.numpy import load, save

from kgmodels import sentences
from kgmodels.config import PathConfig
from kgmodels.evidence.text_model import TextModel, TextNetwork
from kgmodels.training.base import Progress, Setup

_TEXTS_AT_ONCE = 256
_HASH_BYTES = 16
_FILES_KEPT = 4


@dataclass(frozen=True)
class FolderCache:
    """What the library uses where no service keeps the vectors: those of the latest few graphs."""

    folder: Path

    def related(self, key: str) -> list[bytes]:
        return [path.read_bytes() for path in self._files(key)]

    def put(self, key: str, value: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self.folder, delete=False) as file:
            file.write(value)
        Path(file.name).replace(self.folder / f"{key}.{_hash(value).hex()}")
        for path in self._files(key)[_FILES_KEPT:]:
            path.unlink(missing_ok=True)

    def _files(self, key: str) -> list[Path]:
        return sorted(self.folder.glob(f"{key}.*"), key=lambda path: -path.stat().st_mtime_ns)


def read_texts(
    setup: Setup, config: PathConfig, epoch: int
) -> Generator[Progress, None, TextModel | None]:
    """A text model that has the graph's vectors and has learned nothing yet, if one is wanted."""
    if config.text == "none":
        return None
    graph, key = setup.graph, f"texts-{_hash(config.text_model.encode()).hex()}"
    cache = setup.cache or FolderCache(user_cache_path("kgmodels") / "texts")
    texts = sentences.texts_of(graph.entities)
    hashes = [_hash(text.encode()) for text in texts]
    known: dict[bytes, NDArray[np.float16]] = {}
    for stored in map(load, cache.related(key)):
        known |= dict(zip(map(bytes, stored["hashes"]), stored["vectors"], strict=True))

    # Texts of like length waste the least on padding.
    new = sorted({t for t, hash_ in zip(texts, hashes, strict=True) if hash_ not in known})
    new.sort(key=len)
    done, total = 0, sum(map(len, new))
    for start in range(0, len(new), _TEXTS_AT_ONCE):
        yield Progress(epoch, done / max(1, total), "encoding")
        some = new[start : start + _TEXTS_AT_ONCE]
        found = sentences.load_encoder(config.text_model, str(setup.device))(some)
        known |= {_hash(t.encode()): v for t, v in zip(some, found.astype(np.float16), strict=True)}
        done += sum(map(len, some))
    vectors = np.stack([known[hash_] for hash_ in hashes])
    if new:
        packed = np.frombuffer(b"".join(hashes), np.uint8).reshape(-1, _HASH_BYTES)
        cache.put(key, save({"hashes": packed, "vectors": vectors}))
    network = TextNetwork(vectors.shape[1], 2 * len(graph.relations))
    return TextModel(config.text_model, graph.entities, torch.from_numpy(vectors), network)


def _hash(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_HASH_BYTES).digest()
