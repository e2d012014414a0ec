"""Submitting, following and scheduling sweeps."""
