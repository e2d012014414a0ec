import io
import os
import random
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from unittest import mock

from hypothesis import settings

from kgmodels.graph import SPLITS
from kgmodels.graph.loading import Upload, load_graph

QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)

FACTS = [(f"p{i}", "knows", f"p{(i + 1) % 8}") for i in range(8)]
FACTS += [(f"p{i}", "lives_in", f"city{i % 3}") for i in range(8)]


def links(relation, number=300, seed=0):
    chance = random.Random(f"{relation} {seed}")
    pairs = chance.sample([(a, b) for a in range(70) for b in range(a)], number)
    return [(f"e{a}", relation, f"e{b}") for a, b in pairs]


def lines(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def upload(content, name="graph.txt"):
    return Upload(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(content, name="graph.txt", **options):
    return load_graph(upload(content, name), **options)


def sides_of(graph):
    return {triple: split for split in SPLITS for triple in graph.named(split)}


def triples_of(graph):
    return set(sides_of(graph))


@contextmanager
def file_server(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with (
        HTTPServer(("127.0.0.1", 0), handler) as server,
        mock.patch.dict(os.environ, no_proxy="127.0.0.1"),
    ):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def described(graph, id_):
    """An entity's label, types and attributes."""
    names, position = graph.entities, graph.entities.ids.index(id_)
    return names.labels[position], names.types[position], names.attributes_of(position)
