"""A model's rules, searched by the words that they are stated in."""

import re

import numpy as np

from kgmodels.errors import QueryError
from kgmodels.explanations import Rule, relation_in_words
from kgmodels.ranker import HasRules, Ranker, require

MOST_WORDS = 24
# What every rule's text has, so that a whole one can be pasted.
_FILLERS = {"if", "then", "and", *"xyabcde"}


def find_rules(
    ranker: Ranker, search: str, relation: str | None, limit: int, offset: int = 0
) -> tuple[list[Rule], int]:
    """A page of the rules that mention every word, most confident first, and how many there are."""
    source, relations = require(ranker, HasRules), ranker.graph.relations
    words = set(re.findall(r"[^\W_]+", search.casefold())) - _FILLERS
    if limit < 1:
        raise QueryError(f"k must be at least 1, not {limit}.")
    if len(words) > MOST_WORDS:
        raise QueryError(f"Search for at most {MOST_WORDS} words.")
    texts = [relation_in_words(label).casefold() for label in relations.labels]
    mentions = [np.array([word in text for text in texts]) for word in words]
    implied = None if relation is None else relations.index(relation, "relation")
    found, total = source.rules(implied, mentions, slice(offset, offset + limit))
    return [rule.named(ranker.graph) for rule in found], total
