"""Turning a graph and a configuration into a trained model."""

from kgmodels.training.base import EpochReport, Progress, Training
from kgmodels.training.starting import start_training

__all__ = ["EpochReport", "Progress", "Training", "start_training"]
