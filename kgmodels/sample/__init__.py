"""A small real graph of countries and cities, from GeoNames. README.md here gives the credit."""

from pathlib import Path

from kgmodels.graph import Graph

SAMPLE_FOLDER = Path(__file__).parent


def sample_graph() -> Graph:
    # Imported here so that asking for the folder does not load Polars.
    from kgmodels.graph.loading import load_graph

    return load_graph(SAMPLE_FOLDER)
