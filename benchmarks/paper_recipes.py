"""Take full-batch steps of the encoders' `paper` recipes on FB15k-237, and print time and memory.

    python -m benchmarks.paper_recipes [--data FOLDER]

It fails if a process's peak reaches 8 GB.
"""

import sys

from benchmarks.common import find_graph, parser_with_data, print_table
from benchmarks.trials import apart

MOST_BYTES = 8e9


def main() -> None:
    graph = find_graph("fb15k-237", parser_with_data(__doc__).parse_args().data)
    steps = {name: apart("ours", "paper_step", graph, name) for name in ("rgcn", "drgat")}
    print_table(
        ["model", "a step", "peak"],
        [[name, f"{s.seconds:.1f} s", f"{s.peak_bytes / 1e9:.1f} GB"] for name, s in steps.items()],
    )
    sys.exit(any(step.peak_bytes >= MOST_BYTES for step in steps.values()))


if __name__ == "__main__":
    main()
