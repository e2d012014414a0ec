"""Graphs as numbered triples. Importing this needs only NumPy; `loading` reads users' files."""

from kgmodels.graph.graph import ROLES, SPLITS, Graph, GraphStats, Split, Triples
from kgmodels.graph.vocabulary import Vocabulary

__all__ = ["ROLES", "SPLITS", "Graph", "GraphStats", "Split", "Triples", "Vocabulary"]
