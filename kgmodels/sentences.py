"""Entities' texts, as words and as vectors from a frozen sentence-transformers model."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kgmodels.config import impossible
from kgmodels.graph import Vocabulary
from kgmodels.graph.entity_types import short_name

Vectors = NDArray[np.float32]
Encoder = Callable[[Sequence[str]], Vectors]
"""From texts to vectors of length one."""

FOLDER_VARIABLE = "KGMODELS_TEXT_MODELS"
_LONGEST_TEXT = 2000

# Scripts written without spaces (Thai, Lao, Myanmar, Khmer, kana, Han) give a word per character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")


class _WithoutSigns(dict[int, int]):
    """A table for `str.translate`. By category, as \\w cuts words at Indic scripts' vowel signs."""

    def __missing__(self, code: int) -> int:
        return self.setdefault(code, 32 if unicodedata.category(chr(code))[0] in "PS" else code)


_WITHOUT_SIGNS = _WithoutSigns()


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().translate(_WITHOUT_SIGNS))


def readable_labels(entities: Vocabulary) -> list[str]:
    """An entity with no label is read by its id: `New York` for `dbr:New_York`."""
    return [
        label if label != id_ or " " in id_ else short_name(id_).replace("_", " ")
        for id_, label in zip(entities.ids, entities.labels, strict=True)
    ]


def as_text(label: str, description: str) -> str:
    return f"{label}: {description}"[:_LONGEST_TEXT] if description else label[:_LONGEST_TEXT]


def texts_of(entities: Vocabulary) -> list[str]:
    return list(map(as_text, readable_labels(entities), entities.descriptions))


def require_extra() -> None:
    if not find_spec("sentence_transformers"):
        reason = "sentence-transformers is not installed. Get it with pip install 'kgmodels[text]'"
        raise impossible("text", reason)


@lru_cache(2)
def load_encoder(model: str, device: str | None = "cpu") -> Encoder:
    """`model` is `owner/name` on the hub, or the name of a folder that the operator offers."""
    require_extra()
    place = _place_of(model)
    from sentence_transformers import SentenceTransformer

    try:
        loaded = SentenceTransformer(place, device=device, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        reason = f"{model} could not be loaded: {str(error).partition(chr(10))[0]}"
        raise impossible("text_model", reason) from error

    def encode(texts: Sequence[str]) -> Vectors:
        found = loaded.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(found, np.float32)

    return encode


def _place_of(model: str) -> str:
    if "/" in model:
        if Path(model).exists():  # It would be read in place of the hub's.
            raise impossible("text_model", f"a folder must be in {FOLDER_VARIABLE}, not a path")
        return model
    folder = os.environ.get(FOLDER_VARIABLE)
    offered = sorted(path.name for path in Path(folder).glob("*/")) if folder else []
    if model not in offered:
        raise impossible(
            "text_model",
            f"give a hub model as owner/name, or a folder in {FOLDER_VARIABLE}, "
            f"which has: {', '.join(offered) or 'none'}",
        )
    return str(Path(folder or "", model))
