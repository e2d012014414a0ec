"""The ranking protocol. Importing this package does not import torch."""

from kgmodels.evaluation.metrics import Evaluation

__all__ = ["Evaluation"]
