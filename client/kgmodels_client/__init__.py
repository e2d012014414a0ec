"""The Python client of a kgmodels service."""
