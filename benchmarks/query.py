"""Questions of several steps, generated from a test split: the default model beside plain ComplEx.

    python -m benchmarks.query [GRAPH] [--data FOLDER] [--questions N] [--model FOLDER …]

As in Ren and Leskovec 2020, a question is drawn from all of a graph's facts, and kept if it has an
answer that needs a test fact. Each such answer is ranked among the entities that are no answer.
A rank past 100 counts as zero. `--model` measures saved models of that graph and trains none.
"""

from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean, median

import kgmodels
from benchmarks.common import find_graph, parser_with_data, print_table, timed
from kgmodels.graph import Graph
from kgmodels.model import TrainedModel

DEPTH = MOST_ANSWERS = 100
TIMED = 11
# Each pair is a condition, from a variable to another or, if None, to an entity.
SHAPES = {
    "two steps": [("?x", "?y"), ("?y", None)],
    "two conditions": [("?x", None), ("?x", None)],
    "three conditions": [("?x", None), ("?x", None), ("?x", None)],
    "chain, then intersection": [("?x", "?y"), ("?y", None), ("?x", None)],
    "intersection, then chain": [("?x", "?y"), ("?y", None), ("?y", None)],
}

Step = tuple[str, str, bool, str]
"""A variable, a relation, whether it leads away from the variable, and the other end."""
Question = tuple[list[Step], set[str], set[str]]
"""Its steps, all of its answers, and those that need a test fact."""


class Facts:
    def __init__(self, facts: list[tuple[str, str, str]]) -> None:
        self.edges, self.sources = defaultdict(list), defaultdict(set)
        for head, relation, tail in facts:
            for near, outward, far in ((head, True, tail), (tail, False, head)):
                self.edges[near].append((relation, outward, far))
                self.sources[relation, outward, far].add(near)

    def answers(self, steps: list[Step], name: str = "?x") -> set[str]:
        meeting = [
            set().union(*(self.sources[relation, outward, e] for e in self.answers(steps, far)))
            for near, relation, outward, far in steps
            if near == name
        ]
        return set.intersection(*meeting) if meeting else {name}


def generate(graph: Graph, count: int) -> dict[str, list[Question]]:
    earlier = graph.named("train") + graph.named("valid")
    before, every, random = Facts(earlier), Facts(earlier + graph.named("test")), Random(0)
    entities, questions = sorted(every.edges), {}
    for name, shape in SHAPES.items():
        found: dict[frozenset[Step], Question] = {}
        for _ in range(1000 * count):
            values, steps = {"?x": random.choice(entities)}, []
            for near, far in shape:
                relation, outward, values[far] = random.choice(every.edges[values[near]])
                steps.append((near, relation, outward, far or values[far]))
            kinds = {(near, relation, outward) for near, relation, outward, _ in steps}
            turns_back = shape[0][1] and ("?y", steps[0][1], not steps[0][2]) in kinds
            if len(set(steps)) < len(steps) or turns_back:
                continue
            answers = every.answers(steps)
            if len(answers) <= MOST_ANSWERS and (hard := answers - before.answers(steps)):
                found[frozenset(steps)] = steps, answers, hard
            if len(found) == count:
                break
        questions[name] = list(found.values())
    return questions


def measure(model: TrainedModel, questions: list[Question]) -> str:
    """The MRR, and the median time of asking for ten answers."""
    means, seconds = [], []
    for steps, answers, hard in questions:
        where = [(a, r, b) if outward else (b, r, a) for a, r, outward, b in steps]
        rank, total = 1, 0.0
        for answer in model.query("?x", where, DEPTH + len(answers), novel=True):
            total += (answer.entity in hard and rank <= DEPTH) / rank
            rank += answer.entity not in answers
        means.append(total / len(hard))
        if len(seconds) < TIMED:
            seconds.append(timed(model.query, "?x", where, novel=True)[1])
    return f"{fmean(means):.3f} in {1000 * median(seconds):.0f} ms"


def prediction_time(model: TrainedModel) -> str:
    asked = model.graph.named("test")[:100]
    return f"{1000 * median(timed(model.predict, *fact[:2])[1] for fact in asked):.1f} ms"


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("graph", nargs="?", default="fb15k-237")
    parser.add_argument("--questions", type=int, default=500, help="of each shape")
    parser.add_argument("--model", type=Path, action="append", default=[])
    options = parser.parse_args()
    models = {folder.name: kgmodels.load_model(folder) for folder in options.model}
    if not models:
        graph = find_graph(options.graph, options.data)
        plain = kgmodels.train(graph, "complex", refit=False)
        models = {"default": kgmodels.train(graph, refit=False), "ComplEx": plain}
        models["ComplEx, no confidence"] = TrainedModel(plain.module)
    questions = generate(next(iter(models.values())).graph, options.questions)
    rows = [
        [name, str(len(some)), *(measure(model, some) for model in models.values())]
        for name, some in questions.items()
        if some
    ]
    rows.append(["one prediction", "", *map(prediction_time, models.values())])
    print_table(["shape", "questions", *models], rows)


if __name__ == "__main__":
    main()
