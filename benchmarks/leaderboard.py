"""Time a leaderboard page over 1,000 and 100,000 runs, and a long curve, on both databases.

    python -m benchmarks.leaderboard

The runs are made-up rows; the service, its databases and the requests are real.
"""

import random
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from sqlalchemy import insert, literal, select, text

from kgmodels.config import EmbeddingConfig
from kgmodels_store.tables import Epoch, GroupStanding, Run, Standing, StandingCount, Tag
from tests.support.graphs import small_files
from tests.support.servers import Postgres, Redis
from tests.support.service import Service

SIZES = (1_000, 100_000)
MODELS = ("transe", "distmult", "complex", "rescal", "rotate")
METRICS = ("mrr", "mr", "hits_at_1", "hits_at_3", "hits_at_10")
SEEDS = 5
CURVE_EPOCHS = 100_000
PAGES = {
    "first page": {},
    "page 20": {"offset": 475},
    "raw, tail, by Hits@10": {"protocol": "raw", "side": "tail", "sort": "hits_at_10"},
    "one model": {"model": "complex"},
    "a tag on 100 runs": {"tag": "kept"},
    "seeds grouped": {"group_seeds": True},
    "a search that finds 100 runs": {"search": "kept"},
    "a search that finds a fifth of them": {"search": "complex"},
}


def fill(service: Service, size: int) -> None:
    dataset_id = service.upload("ring", **small_files())["id"]
    draw = random.Random(0).random
    figures = dict.fromkeys(METRICS, 0.5)
    sides = dict.fromkeys(("both", "head", "tail"), figures)
    metrics = dict.fromkeys(("valid", "test"), dict.fromkeys(("filtered", "raw"), sides))
    numbers = range(1, size + 1)
    models = {n: MODELS[(n - 1) // SEEDS % len(MODELS)] for n in numbers}
    with service.database.write() as session:
        alike = insert(Run).values(
            dataset_id=dataset_id,
            recipe="default",
            overrides={},
            config=EmbeddingConfig().model_dump(mode="json"),
            metrics=metrics,
            status="succeeded",
            device_name="cpu",
        )
        connection = session.connection()
        connection.execute(alike, [{"id": n, "model": models[n]} for n in numbers])
        connection.execute(
            insert(Tag), [{"run_id": n, "name": "kept"} for n in numbers[:: size // 100]]
        )
        drawn = ("valid_mrr", "training_seconds", "mrr_margin", *METRICS)
        connection.execute(
            insert(Standing).values(dataset_id=dataset_id, protocol="filtered", side="both"),
            [
                {"run_id": n, "model": models[n], "parameter_count": n}
                | {"seed": n % SEEDS, "seed_group": f"{(n - 1) // SEEDS:032x}"}
                | {name: draw() for name in drawn}
                for n in numbers
            ],
        )
        kept = [
            column for column in Standing.__table__.c if column.name not in ("protocol", "side")
        ]
        for view in list(product(("filtered", "raw"), sides))[1:]:
            rows = select(*map(literal, view), *kept).filter_by(protocol="filtered", side="both")
            connection.execute(insert(Standing).from_select(["protocol", "side", *kept], rows))
        shared = [Standing.__table__.c[column.name] for column in GroupStanding.__table__.c]
        firsts = select(*shared).where(Standing.seed == 1)
        connection.execute(insert(GroupStanding).from_select([c.name for c in shared], firsts))
        each = size // len(MODELS)
        session.add_all(
            StandingCount(dataset_id=dataset_id, model=model, runs=each, groups=each // SEEDS)
            for model in MODELS
        )
    if service.database.file is None:
        with service.database.engine.connect() as connection:
            # As autovacuum would have done while that many runs came in.
            connection.execution_options(isolation_level="AUTOCOMMIT").execute(
                text("VACUUM ANALYZE")
            )


def add_long_curve(service: Service) -> None:
    valid = dict.fromkeys(METRICS, 0.5)
    epochs = [
        {"run_id": 1, "epoch": n, "loss": 1 / n, "seconds": 1, "valid": valid, "improved": False}
        for n in range(1, CURVE_EPOCHS + 1)
    ]
    with service.database.write() as session:
        session.connection().execute(insert(Epoch), epochs)


def milliseconds(services: list[Service], path: str, repeats: int, **params: object) -> list[float]:
    """Each service's median, taken in turns so that a busy moment slows them all alike."""
    times: list[list[float]] = [[] for _ in services]
    for _ in range(1 + repeats):
        for service, taken in zip(services, times, strict=True):
            start = perf_counter()
            service.http.get(path, params=params).raise_for_status()
            taken.append(1000 * (perf_counter() - start))
    return [median(taken[1:]) for taken in times]


def report(name: str, services: list[Service]) -> None:
    print(f"\n| {name} | {SIZES[0]:,} runs | {SIZES[1]:,} runs | ratio |\n|---|--:|--:|--:|")
    for page, params in PAGES.items():
        small, large = milliseconds(
            services, "/api/leaderboard", 15, dataset="ring", limit=25, **params
        )
        print(f"| {page} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} |")
    curve = services[0].get("/api/runs/1/curve")
    sent = len(curve["items"])
    (taken,) = milliseconds(services[:1], "/api/runs/1/curve", 5)
    print(f"\nA curve of {curve['total']:,} epochs comes as {sent:,}, in {taken:.0f} ms.")


def main() -> None:
    with Postgres() as postgres, Redis() as redis:

        def on_servers() -> dict[str, str]:
            return {"database_url": postgres.new_database(), "broker_url": redis.new_database()}

        for name, settings in {"SQLite": dict, "PostgreSQL": on_servers}.items():
            with TemporaryDirectory() as folder, ExitStack() as stack:
                services = [
                    stack.enter_context(Service(Path(folder, str(size)), workers=0, **settings()))
                    for size in SIZES
                ]
                for service, size in zip(services, SIZES, strict=True):
                    fill(service, size)
                add_long_curve(services[0])
                report(name, services)


if __name__ == "__main__":
    main()
