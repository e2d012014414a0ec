"""Results that others published on public benchmarks: test split, filtered, both sides.

A benchmark is recognised by `Graph.fingerprint`, so a renamed copy gets these rows and an edited
graph under the benchmark's name does not.
"""

from pydantic import BaseModel


class Reference(BaseModel):
    model: str
    source: str
    url: str
    mrr: float
    mr: float | None
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


class Benchmark(BaseModel):
    name: str
    references: list[Reference]


LIBKGE = "LibKGE", "https://github.com/uma-pi1/kge"
ROTATE = "Sun et al. 2019", "https://github.com/DeepGraphLearning/KnowledgeGraphEmbedding"
NBFNET = "Zhu et al. 2021", "https://github.com/DeepGraphLearning/NBFNet"
CONVE = "Dettmers et al. 2018", "https://github.com/TimDettmers/ConvE"


def _result(
    model: str, source: tuple[str, str], *figures: float, mr: float | None = None
) -> Reference:
    named = dict(zip(("mrr", "hits_at_1", "hits_at_3", "hits_at_10"), figures, strict=True))
    return Reference(model=model, source=source[0], url=source[1], mr=mr, **named)


BENCHMARKS = {
    "923a66fcae0428118f858e3a91eb08394f1cd53af339c344e0c8aa196aa5a43a": Benchmark(
        name="FB15k-237",
        references=[
            _result("NBFNet", NBFNET, 0.415, 0.321, 0.454, 0.599, mr=114),
            _result("RESCAL", LIBKGE, 0.356, 0.263, 0.393, 0.541),
            _result("ComplEx", LIBKGE, 0.348, 0.253, 0.384, 0.536),
            _result("DistMult", LIBKGE, 0.343, 0.250, 0.378, 0.531),
            _result("RotatE", ROTATE, 0.337, 0.241, 0.375, 0.533, mr=177),
            _result("TransE", LIBKGE, 0.313, 0.221, 0.347, 0.497),
        ],
    ),
    "00a1f88821b86db118bf7eaf174245bb07f0b224a6308c26d9ee0a7c90b59fe3": Benchmark(
        name="WN18RR",
        references=[
            _result("NBFNet", NBFNET, 0.551, 0.497, 0.573, 0.666, mr=636),
            _result("RotatE", ROTATE, 0.477, 0.428, 0.492, 0.571, mr=3340),
            _result("ComplEx", LIBKGE, 0.475, 0.438, 0.490, 0.547),
            _result("RESCAL", LIBKGE, 0.467, 0.439, 0.480, 0.517),
            _result("DistMult", LIBKGE, 0.452, 0.413, 0.466, 0.530),
            _result("TransE", LIBKGE, 0.228, 0.053, 0.368, 0.520),
        ],
    ),
    "aae21b99dcd96a7f161589301d90f6ab9317a657672da1f632103976eb5130f8": Benchmark(
        name="FB15k",
        references=[
            _result("DistMult", LIBKGE, 0.841, 0.806, 0.863, 0.903),
            _result("ComplEx", LIBKGE, 0.838, 0.807, 0.856, 0.893),
            _result("RotatE", ROTATE, 0.797, 0.746, 0.830, 0.884, mr=40),
            _result("TransE", LIBKGE, 0.676, 0.542, 0.787, 0.875),
            _result("RESCAL", LIBKGE, 0.644, 0.544, 0.708, 0.824),
        ],
    ),
    "2230b4331261313303e5dae78fd1ec290bcbad8705fc4a10664ff016ede247f9": Benchmark(
        name="CoDEx-S",
        references=[
            _result("ComplEx", LIBKGE, 0.465, 0.372, 0.5038, 0.646),
            _result("ConvE", LIBKGE, 0.444, 0.343, 0.4926, 0.635),
            _result("RESCAL", LIBKGE, 0.404, 0.293, 0.4494, 0.623),
            _result("TransE", LIBKGE, 0.354, 0.219, 0.4218, 0.634),
        ],
    ),
    "c7dab647c75ceb0964b1da5537838e242b5e99c2d1943bbbfc7ca78933fd93af": Benchmark(
        name="UMLS", references=[_result("ConvE", CONVE, 0.94, 0.92, 0.97, 0.99)]
    ),
}
