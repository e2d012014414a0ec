"""Submitting and following runs, and the models that they can train."""
