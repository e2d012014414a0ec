"""Searching settings. Only `sampling` and `importance` import Optuna, and nothing imports torch."""
