"""Graphs as numbered triples. Importing this needs only NumPy; `loading` reads users' files."""

from kgmodels.graph.graph import HELD_OUT, ROLES, SPLITS, Graph, GraphStats, Split, Triples
from kgmodels.graph.vocabulary import Vocabulary

__all__ = ["HELD_OUT", "ROLES", "SPLITS", "Graph", "GraphStats", "Split", "Triples", "Vocabulary"]
