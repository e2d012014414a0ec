"""The library in this process, and in a fresh one where starting is what is timed."""

import subprocess
import sys
from statistics import median

import kgmodels
from benchmarks.common import timed
from benchmarks.features.case import BRIEF_RUN, SINGLE_QUERIES, Case, Watch
from kgmodels.config import DRGATConfig
from kgmodels.encoders.text import text_vectors


def measure(case: Case, watch: Watch) -> None:
    def python(code: str) -> None:
        subprocess.run([sys.executable, "-c", f"import kgmodels; {code}"], check=True)

    def whole_run() -> None:
        trained = kgmodels.train(graph, "complex", progress=False, **BRIEF_RUN)
        trained.evaluate("valid"), trained.evaluate("test")

    graph, files, out = case.graph, case.files, case.scratch / "saved"
    watch.once("start-up", python, "kgmodels.train")
    watch.warm("upload", kgmodels.load_graph, files)
    watch.warm("audit", kgmodels.audit, graph)
    if graph.stats.described:
        watch.warm("text vectors", text_vectors, graph, DRGATConfig(), None)
    watch.warm("a run of one epoch", whole_run)

    # This comes first, so that no first prediction pays for compiling, which is done only once.
    for name, folder in case.models.items():
        predict = kgmodels.load_model(folder).predict
        times = [timed(predict, **query)[1] for query in case.queries[:SINGLE_QUERIES]]
        watch.seconds[f"predict: {name}"] = median(times)

    model = kgmodels.load_model(case.models["complex"])
    watch.warm("checkpoint: save", model.save, out)
    watch.warm("checkpoint: load", kgmodels.load_model, out)
    for name in ("complex", "evidence"):
        code = f"kgmodels.load_model({str(case.models[name])!r}).predict(**{case.queries[0]})"
        watch.once(f"first prediction: {name}", python, code)
    watch.warm("batch prediction", model.predict_many, case.queries)
    watch.warm("batch scores", model.score, case.triples)
    watch.warm("nearest entities", model.nearest, graph.entities.ids[0])
    watch.warm("discovery", model.discover, relation=case.commonest_relation)
    watch.warm(
        "export: vectors", lambda: kgmodels.write_table(model.embeddings(), out / "v.parquet")
    )
