"""Training runs, from submission to results."""
