"""Searches over settings, whose trials are runs."""
