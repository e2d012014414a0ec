"""Uploading, listing and exploring graphs."""
