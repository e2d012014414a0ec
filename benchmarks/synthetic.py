"""Write a seeded graph with learnable structure and skewed degrees, as a TSV file.

    python -m benchmarks.synthetic FILE [--size 0.1]

Size 1 is 1,000,000 entities and 10,000,000 triples. Every size has 500 relations.

Entities live in towns, and towns in regions. A relation links entities of two kinds in one way:

    local     within a town
    distant   to the town a fixed number further on in the region
    hub       to the one entity that the whole region shares, like a nationality
    inverse   another relation, backwards
    chain     two other relations, one after the other

Embeddings can learn the first three. Only paths tell the last two exactly.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from kgmodels.graph import Triples
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.queries import Ids

ENTITIES, TRIPLES, RELATIONS = 1_000_000, 10_000_000, 500

KINDS, TOWN, TOWNS_PER_REGION = 4, 200, 25
LOCAL, DISTANT, HUB, INVERSE, CHAIN = range(5)
# By relation, from the most frequent on, over and over.
WAYS = (LOCAL, LOCAL, HUB, LOCAL, DISTANT, LOCAL, DISTANT, INVERSE, CHAIN, CHAIN)


def zipf(count: int, offset: float) -> np.ndarray:
    weights = 1 / (np.arange(count) + offset)
    return weights / weights.sum()


class World:
    """Entity `town * TOWN + rank * KINDS + kind` is the more popular the lower its rank."""

    def __init__(self, entities: int, relations: int, seed: int) -> None:
        self.chance = chance = np.random.default_rng(seed)
        self.entities, self.towns = entities, -(-entities // TOWN)
        self.way = np.resize(WAYS, relations)
        self.share = zipf(relations, 10)
        self.head_kind, self.tail_kind = chance.integers(KINDS, size=(2, relations))
        self.step = chance.integers(1, TOWNS_PER_REGION, relations) * (self.way == DISTANT)
        activity = chance.lognormal(0, 0.5, self.towns)
        self.activity = activity / activity.sum()
        # Regions share hubs unevenly, so the largest is linked to a fixed share of the graph.
        regions = -(-self.towns // TOWNS_PER_REGION)
        hubs = chance.choice(entities, 4 * regions, replace=False)
        self.hub = chance.choice(hubs, (relations, regions), p=zipf(len(hubs), 1))

    def relations(self, count: int, of: Ids) -> Ids:
        return self.chance.choice(of, count, p=self.share[of] / self.share[of].sum())

    def members(self, towns: Ids, kinds: Ids, evenness: float) -> Ids:
        ranks = self.chance.choice(TOWN // KINDS, len(towns), p=zipf(TOWN // KINDS, evenness))
        return (towns * TOWN + ranks * KINDS + kinds) % self.entities

    def completed(self, heads: Ids, relations: Ids) -> Triples:
        regions, places = np.divmod(heads // TOWN, TOWNS_PER_REGION)
        first = regions * TOWNS_PER_REGION
        size = np.minimum(TOWNS_PER_REGION, self.towns - first)
        towns = first + (places + self.step[relations]) % size
        tails = self.members(towns, self.tail_kind[relations], evenness=0.5)
        tails = np.where(self.way[relations] == HUB, self.hub[relations, regions], tails)
        return np.stack([heads, relations, tails], 1)

    def drawn(self, count: int) -> Triples:
        relations = self.relations(count, np.flatnonzero(self.way <= HUB))
        towns = self.chance.choice(self.towns, count, p=self.activity)
        return self.completed(self.members(towns, self.head_kind[relations], 5), relations)

    def one_for_each_entity(self) -> Triples:
        relations = np.empty(self.entities, np.int64)
        for kind in range(KINDS):
            fitting = np.flatnonzero((self.way <= HUB) & (self.head_kind == kind))
            relations[kind::KINDS] = self.relations(len(relations[kind::KINDS]), fitting)
        return self.completed(np.arange(self.entities), relations)

    def derived(self, facts: Triples, triples: int) -> list[Triples]:
        """Each inverse and chain holds throughout for some heads, and for no others."""
        table = pl.DataFrame(facts, ["head", "relation", "tail"], orient="row")
        parts = table.partition_by("relation", as_dict=True, include_key=False)
        sources = np.array(sorted(r for (r,) in parts if self.way[r] < HUB))
        turn, found = self.chance.permutation(self.entities), []
        for relation in np.flatnonzero(self.way > HUB):
            (first,) = self.relations(1, sources)
            if self.way[relation] == INVERSE:
                pairs = parts[first,].select("tail", "head").to_numpy()
            else:
                joining = sources[self.head_kind[sources] == self.tail_kind[first]]
                onward = parts[self.relations(1, joining)[0],].rename({"tail": "end"})
                chains = parts[first,].join(
                    onward, left_on="tail", right_on="head", maintain_order="left_right"
                )
                pairs = chains.select("head", "end").to_numpy()
            order = np.argsort(turn[pairs[:, 0]], kind="stable")
            kept = pairs[order[: round(self.share[relation] * triples)]]
            found.append(np.insert(kept, 1, relation, axis=1))
        return found


def generate(size: float = 1.0, seed: int = 0) -> pl.DataFrame:
    """Distinct triples in random order, under names that say nothing of the structure."""
    entities, triples = round(size * ENTITIES), round(size * TRIPLES)
    world, keys = World(entities, RELATIONS, seed), TripleKeys(entities, RELATIONS)

    def filled(parts: list[Triples], count: int) -> Triples:
        distinct = keys.distinct(np.concatenate(parts))
        while missing := count - len(distinct):
            more = keys.distinct(world.drawn(missing + 1000))
            new = world.chance.permutation(more[~among(more, distinct)])[:missing]
            distinct = np.sort(np.concatenate([distinct, new]))
        return keys.triples(distinct)

    facts = filled(
        [world.one_for_each_entity()], int(triples * world.share[world.way <= HUB].sum())
    )
    heads, relations, tails = filled([facts, *world.derived(facts, triples)], triples).T
    names = "e" + pl.Series(world.chance.permutation(entities)).cast(pl.String)
    relation_names = pl.Series([f"r{relation}" for relation in range(RELATIONS)])
    order = world.chance.permutation(triples)
    return pl.DataFrame(
        {
            "head": names[heads[order]],
            "relation": relation_names[relations[order]],
            "tail": names[tails[order]],
        }
    )


def write(path: Path, size: float = 1.0, seed: int = 0) -> None:
    generate(size, seed).write_csv(path, separator="\t", include_header=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--size", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    write(options.file, options.size, options.seed)


if __name__ == "__main__":
    main()
