"""The `kgmodels` command."""
