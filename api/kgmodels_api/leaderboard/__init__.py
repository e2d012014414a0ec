"""Ranking and comparing runs, beside published results."""
