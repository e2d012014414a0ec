"""Settings of the models that encode entities from their neighbours."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from kgmodels.config.embedding import TransEConfig
from kgmodels.config.run import Count, Share, Weight, impossible


def models_named(model: str, settings: Mapping[str, object]) -> set[str]:
    """The models that must be installed to train or open a run with these settings."""
    return {model, str(settings.get("decoder", model))}


class EncoderConfig(TransEConfig):
    """Settings of a model whose entity vectors come from passing messages over the graph."""

    decoder: str = "distmult"
    """The scoring model that reads the encoded vectors, such as `distmult` or `complex`."""
    layers: int = Field(1, ge=1, le=8)
    """Rounds of message passing."""
    edge_dropout: Share = 0.0
    """Share of facts that carry no message in a training step."""
    self_dropout: Share = 0.0
    """Share of entities whose own vector is left out of a layer in a training step."""
    message_facts: Count | None = None
    """Sample about this many facts to carry each step's messages; empty uses the whole graph."""
    hide_targets: bool = True
    """Keep the facts that a step predicts from carrying its messages."""
    clip_norm: Weight = 1.0
    """The greatest gradient norm; 0 does not clip."""

    @model_validator(mode="after")
    def _check_encoder(self) -> Self:
        if self.normalize_entities:
            raise impossible("normalize_entities", "encoded vectors cannot be rescaled; unset it")
        return self


class MatrixEncoderConfig(EncoderConfig):
    """Settings of an encoder that has a matrix for each relation's messages."""

    decomposition: Literal["block", "basis"] = "block"
    """Each relation's matrix is block-diagonal, or a mix of shared bases."""
    blocks: Count = 4
    """Number of diagonal blocks; it must divide dim."""
    bases: int = Field(8, ge=1, le=4096)
    """Number of shared bases."""

    @property
    def block_size(self) -> int:
        return self.dim // (self.blocks if self.decomposition == "block" else 1)

    @model_validator(mode="after")
    def _check_blocks(self) -> Self:
        if self.decomposition == "block" and self.dim % self.blocks:
            raise impossible("blocks", f"must divide dim, and {self.dim} / {self.blocks} does not")
        return self

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        implied = super().implied_by(overrides, recipe)
        dim, blocks = overrides.get("dim"), cls._usual(recipe)["blocks"]
        if isinstance(dim, int) and isinstance(blocks, int):
            implied["blocks"] = max(count for count in range(1, blocks + 1) if dim % count == 0)
        return implied


class RGCNConfig(MatrixEncoderConfig):
    """Settings of R-GCN."""

    normalizer: Literal["relation", "degree"] = "degree"
    """Divide a message by the entity's neighbours in that relation, or by all its neighbours."""


class DRGATConfig(MatrixEncoderConfig):
    """Settings of DR-GAT."""

    text: Literal["doc2vec", "sentence-transformers", "none"] = "doc2vec"
    """How descriptions become input vectors. `sentence-transformers` needs the `text` extra."""
    text_dim: int = Field(100, ge=1, le=4096)
    """Size of the Doc2Vec vectors."""
    text_epochs: int = Field(20, ge=1, le=1000)
    """Doc2Vec's passes over the descriptions."""
    learned_inputs: bool = True
    """Add a learned vector to every entity's text vector, not only where text is missing."""
    attention: bool = True
    """Weigh a relation's neighbours by attention; otherwise equally."""
