"""Searching settings. `plan` and `spaces` need neither Optuna nor torch."""
