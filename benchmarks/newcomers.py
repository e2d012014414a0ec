"""Withhold some entities from training, give the model half of their facts, and rank the rest.

    python -m benchmarks.newcomers [GRAPH] [--data FOLDER] [--entities N] [--settings JSON]

Beside it stands a run that is trained afresh on the same facts. Test is not read.
"""

import json
from dataclasses import replace

import numpy as np

import kgmodels
from benchmarks.common import find_graph, parser_with_data, print_table, timed
from kgmodels.graph.changes import as_facts, with_entities

MOST_RANKED = 2000


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("graph", nargs="?", default="fb15k-237")
    parser.add_argument("--entities", type=int, default=500)
    parser.add_argument("--settings", type=json.loads, default={})
    options = parser.parse_args()
    graph, random = find_graph(options.graph, options.data), np.random.default_rng(0)
    is_new = np.zeros(len(graph.entities), bool)
    is_new[random.choice(np.flatnonzero(~graph.unseen), options.entities, replace=False)] = True
    theirs = is_new[graph.train[:, ::2]].any(1)
    given, asked = np.array_split(random.permutation(graph.train[theirs]), 2)
    before = replace(
        graph,
        train=graph.train[~theirs],
        valid=graph.valid[~is_new[graph.valid[:, ::2]].any(1)],
        test=graph.test[:0],
    )
    after = replace(before, train=np.concatenate([before.train, given]))
    asked = asked[~after.unseen[asked[:, ::2]].any(1)]
    # Those that are not ranked are still filtered out, as valid is.
    measured = replace(
        after, test=asked[:MOST_RANKED], valid=np.concatenate([after.valid, asked[MOST_RANKED:]])
    )

    settings = {"confidence": False, "progress": False, **options.settings}
    earlier = kgmodels.train(with_entities(before, ~is_new), **settings)
    live, seconds = timed(earlier.with_facts, as_facts(graph, given))
    afresh, training = timed(kgmodels.train, after, **settings)
    lines = []
    for name, model, time in (("live", live, seconds), ("afresh", afresh, training)):
        ranks = model.bind(measured).evaluate("test").ranks[0]
        are_answers = is_new[measured.test[:, ::2]].T
        figures = (
            (1 / ranks).mean(),
            (1 / ranks[~are_answers]).mean(),
            (1 / ranks[are_answers]).mean(),
        )
        lines.append([name, *(f"{figure:.3f}" for figure in figures), f"{time:.1f} s"])
    print_table(["", "MRR", "asked about", "as the answer", "time"], lines)


if __name__ == "__main__":
    main()
