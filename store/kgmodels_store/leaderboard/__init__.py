"""The ranking of succeeded runs."""
