"""Run settings. The REST schema and the browser's form derive from these; torch is not needed."""

from kgmodels.config.combined import EnsembleConfig, EvidenceConfig, PathConfig, RulesConfig
from kgmodels.config.embedding import EmbeddingConfig, RotatEConfig, TransEConfig
from kgmodels.config.encoders import (
    DRGATConfig,
    EncoderConfig,
    MatrixEncoderConfig,
    RGCNConfig,
    models_named,
)
from kgmodels.config.run import DEFAULT_MODEL, RunConfig, impossible
from kgmodels.config.training import TrainingConfig

__all__ = [
    "DEFAULT_MODEL",
    "DRGATConfig",
    "EmbeddingConfig",
    "EncoderConfig",
    "EnsembleConfig",
    "EvidenceConfig",
    "MatrixEncoderConfig",
    "PathConfig",
    "RGCNConfig",
    "RotatEConfig",
    "RulesConfig",
    "RunConfig",
    "TrainingConfig",
    "TransEConfig",
    "impossible",
    "models_named",
]
