"""A reader: takes orders on standard input and replies on standard output. It needs no PyTorch."""

import os
import sys
import threading
import traceback
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from kgmodels.errors import KgmodelsError
from kgmodels.graph import ROLES, Graph
from kgmodels.graph.loading import Upload, build_graph
from kgmodels.graph.reading.sources import Reading, read_sources
from kgmodels.graph.saved import SavedGraph
from kgmodels.graph.updating import build_update
from kgmodels_api.reader.messages import (
    PREVIEW_RELATIONS,
    PREVIEW_ROWS,
    Failure,
    FilePreview,
    Order,
    Result,
)
from kgmodels_store.processes import take_stdin


def main() -> None:
    with suppress(OSError):  # If Linux runs out of memory, it should end this process first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    warnings.simplefilter("ignore", UserWarning)  # The audit carries them to the user.
    orders: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[take_stdin(), orders], daemon=True).start()
    while True:
        reply = _attempt(Order.model_validate_json(orders.get()))
        sys.stdout.buffer.write(reply.model_dump_json().encode() + b"\n")
        sys.stdout.buffer.flush()


def _listen(stream: IO[bytes], orders: SimpleQueue[bytes]) -> None:
    for line in stream:
        orders.put(line)
    os._exit(0)  # The API is gone, and with it the watch on this process's memory.


def _attempt(order: Order) -> Result | Failure:
    try:
        with ExitStack() as opened:
            files = {
                role: Upload(name, opened.enter_context(path.open("rb")))
                for role, (name, path) in order.files.items()
            }
            graph, previews = _read(order, files)
        return Result(
            graph=SavedGraph.of(graph, order.target),
            files=previews,
            relation_ids=graph.relations.ids[:PREVIEW_RELATIONS],
        )
    except MemoryError:
        return Failure(error="MemoryError", message="")
    except Exception as error:
        if not isinstance(error, KgmodelsError):
            traceback.print_exc()
        return Failure(error=type(error).__name__, message=str(error))


def _read(order: Order, files: dict[str, Upload]) -> tuple[Graph, list[FilePreview]]:
    earlier = Graph.load(order.earlier) if order.earlier else None
    options = order.edges.continuing(earlier) if earlier else order.edges
    limits = order.max_bytes, order.max_name_length
    reading = read_sources(files, order.columns, *limits, earlier, options)
    if earlier:
        unwanted = order.remove_entities, order.remove_relations
        return build_update(earlier, reading, *unwanted, order.seed), _previews(reading)
    return build_graph(reading, order.hold_out, order.sizes, order.seed), _previews(reading)


def _previews(reading: Reading) -> list[FilePreview]:
    return [
        FilePreview(
            split=split,
            name=facts.name,
            format=facts.format,
            columns=facts.columns,
            rows=len(facts.triples),
            first_rows=facts.triples.select(ROLES).head(PREVIEW_ROWS).rows(),
        )
        for split, facts in reading.files
    ]


main()
