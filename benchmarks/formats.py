"""Time each format's reader, and its memory, on a file and on one ten times as large.

python -m benchmarks.formats [--edges 10000]
"""

import argparse
import io
import json
import multiprocessing
import random
import resource
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyoxigraph as rdf

from kgmodels import load_graph

Edges = list[tuple[str, str, str]]


def nodes(edges: Edges) -> list[str]:
    return sorted({name for edge in edges for name in edge[::2]})


def workbook(edges: Edges) -> bytes:
    file = io.BytesIO()
    pl.DataFrame(edges, ["head", "relation", "tail"], orient="row").write_excel(file)
    return file.getvalue()


def tables(edges: Edges) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        rows = (f"{name},{name.upper()},T{name[-1]},{name[1:]}\n" for name in nodes(edges))
        archive.writestr("nodes.csv", ":ID,name,:LABEL,size:int\n" + "".join(rows))
        rows = (",".join(edge) + ",0.5\n" for edge in edges)
        archive.writestr("edges.csv", ":START_ID,:TYPE,:END_ID,weight\n" + "".join(rows))
    return file.getvalue()


def xml(root: str) -> Callable[[Edges], bytes]:
    def write(edges: Edges) -> bytes:
        body = [f'<node id="{name}" label="{name.upper()}"/>' for name in nodes(edges)]
        body += ['<edge source="{}" label="{}" target="{}"/>'.format(*edge) for edge in edges]
        return (
            f'<{root}><graph defaultedgetype="directed">{"".join(body)}</graph></{root}>'.encode()
        )

    return write


def node_link(edges: Edges) -> bytes:
    links = [dict(zip(("source", "type", "target"), edge, strict=True)) for edge in edges]
    listed = [{"id": name, "name": name.upper()} for name in nodes(edges)]
    return json.dumps({"nodes": listed, "links": links}).encode()


def statements(format: rdf.RdfFormat) -> Callable[[Edges], bytes]:
    def write(edges: Edges) -> bytes:
        text = "".join("<a:/{}> <a:/{}> <a:/{}> .\n".format(*edge) for edge in edges)
        text += "".join(f'<a:/{name}> <a:/size> "{name[1:]}" .\n' for name in nodes(edges))
        return rdf.serialize(rdf.parse(text, rdf.RdfFormat.N_TRIPLES), format=format)

    return write


def obo(edges: Edges) -> bytes:
    clauses = {name: f"\n[Term]\nid: X:{name}\nname: {name.upper()}\n" for name in nodes(edges)}
    for head, relation, tail in edges:
        clauses[head] += f"relationship: {relation} X:{tail}\n"
    return ("format-version: 1.4\n" + "".join(clauses.values())).encode()


WRITERS = {
    "Excel": workbook,
    "Nodes and edges": tables,
    "GraphML": xml("graphml"),
    "GEXF": xml("gexf"),
    "Node-link JSON": node_link,
    "RDF/XML": statements(rdf.RdfFormat.RDF_XML),
    "JSON-LD": statements(rdf.RdfFormat.JSON_LD),
    "OBO": obo,
}


def random_edges(number: int) -> Edges:
    draw = random.Random(0).randrange
    return [
        (f"n{draw(number // 5)}", f"r{draw(20)}", f"n{draw(number // 5)}") for _ in range(number)
    ]


def measure(paths: list[Path]) -> list[tuple[float, int]]:
    """Processor seconds and the process's peak memory, after a first file that warms it up."""
    figures = []
    for path in paths:
        started = time.process_time()
        load_graph(path)
        seconds = time.process_time() - started
        figures.append((seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000)
    small = parser.parse_args().edges
    graphs = [random_edges(number) for number in (100, small, 10 * small)]
    # A process that is forked from this one would begin with its peak.
    context = multiprocessing.get_context("forkserver")
    with TemporaryDirectory() as folder:
        paths = [Path(folder, str(len(edges))) for edges in graphs]
        for name, write in WRITERS.items():
            for path, edges in zip(paths, graphs, strict=True):
                path.write_bytes(write(edges))
            with ProcessPoolExecutor(1, context) as process:
                (_, idle), (once, little), (tenfold, much) = process.submit(measure, paths).result()
            print(
                f"| {name} | {tenfold:.2f} | {tenfold / once:.1f} | {(much - idle) / 1024:.0f} | "
                f"{(much - idle) / (little - idle):.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
