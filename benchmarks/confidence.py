"""Take facts out of a graph, give it the default model as one file, and see what is found again.

    python -m benchmarks.confidence [FILE] [--gaps] [--seed N]

Without FILE it takes the shipped sample. It removes a tenth of the facts, as confidence assumes.
With --gaps it removes 30 mirrors, and 12 continents of countries with three neighbours or more.
"""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import kgmodels
from benchmarks.common import parser_with_data, print_table, timed
from kgmodels.graph import SPLITS
from kgmodels.model import TrainedModel

Fact = tuple[str, str, str]
BANDS = (0.1, 0.3), (0.3, 0.7), (0.7, 1.0)
MOST_ASKED = 2000


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes):,} of {len(outcomes):,}"


def on_known_facts(model: TrainedModel, facts: list[Fact]) -> list[list[str]]:
    """`facts` come in a random order."""
    answers = defaultdict(set)
    for head, relation, tail in facts:
        answers[head, relation, None].add(tail)
        answers[None, relation, tail].add(head)
    asked = list(answers)[:MOST_ASKED]
    lead = [
        {answer.entity for answer in model.predict(*query, k=len(answers[query]))} == answers[query]
        for query in asked
    ]
    lines = [["questions whose facts all rank first", share(lead)]]
    for relation in model.graph.relations.ids:
        for side, open_end in (("tail", 2), ("head", 0)):
            asked = [query for query in answers if query[1] == relation and not query[open_end]]
            if np.mean([len(answers[query]) == 1 for query in asked]) > 0.97:
                found = model.predict_many(asked[:MOST_ASKED], novel=True)
                second = [any(answer.confidence > 0.5 for answer in some) for some in found]
                lines.append([f"a second {side} of {relation} above 50%", share(second)])
    return lines


def by_band(model: TrainedModel, removed: list[Fact]) -> list[list[str]]:
    table, gone = model.discover(5 * len(removed)), set(removed)
    found = table.select("head", "relation", "tail", "confidence").rows()
    return [
        [
            f"removed, among those given {low:.0%} to {high:.0%}",
            share([row[:3] in gone for row in found if low < row[3] <= high]),
        ]
        for low, high in BANDS
    ]


def on_gaps(model: TrainedModel, mirrors: list[Fact], continents: list[Fact]) -> list[list[str]]:
    near = [t in [a.entity for a in model.predict(h, r, k=2, novel=True)] for h, r, t in mirrors]
    lines = [["mirrors among the two best new answers", share(near)]]
    if continents:
        best = model.discover(20, "continent").select("head", "relation", "tail").rows()
        lines.append(["continents in a discovery of 20", share([f in best for f in continents])])
    return lines


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--gaps", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    graph = kgmodels.load_graph(options.file) if options.file else kgmodels.sample_graph()
    ordered = sorted(fact for split in SPLITS for fact in graph.named(split))
    facts = [ordered[row] for row in np.random.default_rng(options.seed).permutation(len(ordered))]
    neighbours, held = Counter(h for h, r, _ in facts if r == "borders"), set(facts)
    mirrors = [fact for fact in facts if fact[0] < fact[2] and fact[::-1] in held][:30]
    continents = [f for f in facts if f[1] == "continent" and neighbours[f[0]] >= 3][:12]
    removed = mirrors + continents if options.gaps else facts[: len(facts) // 10]
    held -= set(removed)

    graph = kgmodels.load_graph(sorted(held))
    measured, training = timed(kgmodels.train, graph, refit=False, confidence=False)
    model, refitting = timed(kgmodels.refit, measured)
    lines = on_known_facts(model, [fact for fact in facts if fact in held])
    lines += on_gaps(model, mirrors, continents) if options.gaps else by_band(model, removed)
    lines += [["training", f"{training:.1f} s"], ["refit and confidence", f"{refitting:.1f} s"]]
    print_table(["check", "result"], lines)


if __name__ == "__main__":
    main()
