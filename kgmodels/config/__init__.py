"""Run settings. The REST schema and the browser's form derive from these; torch is not needed."""

from kgmodels.config.combined import EnsembleConfig, EvidenceConfig
from kgmodels.config.embedding import EmbeddingConfig, RotatEConfig, TransEConfig
from kgmodels.config.encoders import DRGATConfig, EncoderConfig, RGCNConfig
from kgmodels.config.run import RunConfig, impossible

__all__ = [
    "DRGATConfig",
    "EmbeddingConfig",
    "EncoderConfig",
    "EnsembleConfig",
    "EvidenceConfig",
    "RGCNConfig",
    "RotatEConfig",
    "RunConfig",
    "TransEConfig",
    "impossible",
]
