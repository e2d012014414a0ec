"""Health, metrics and workers."""
