import json
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

from kgmodels import load_model
from kgmodels_cli.remote import following
from kgmodels_client import waiting
from tests.support.graphs import false_file, small_files, small_triples

HOSTILE = "[bold]x[/red] \x1b]0;owned\x07\x1b[2J\u202e\x9b"
ESCAPED = r"[bold]x[/red] \x1b]0;owned\x07\x1b[2J\u202e\x9b"


def data(result):
    return json.loads(result.stdout)


def test_training_from_files_with_a_configuration(kgmodels, client):
    Path("study").mkdir()
    Path("study/loop.tsv").write_text(small_files("l")["train"])
    Path("study/run.yaml").write_text("dataset: loop.tsv\nmodel: transe\ndim: 8\nepochs: 50\n")
    words = ["-c", "study/run.yaml", "epochs=2", "confidence=false", "-m", "distmult", "--json"]
    result = kgmodels("train", *words)
    run = data(result)
    assert (run["dataset"], run["model"], run["status"]) == ("loop", "distmult", "succeeded")
    assert run["overrides"] == {"dim": 8, "epochs": 2, "confidence": False}
    assert "Epoch 2: loss" in result.stderr
    assert "these splits: train, valid, test" in kgmodels("runs", "show", run["id"]).stdout

    again = data(kgmodels("train", "study/loop.tsv", "--device", "cuda", "--detach", "--json"))
    assert (again["dataset_id"], again["status"]) == (run["dataset_id"], "queued")
    assert "cancelled" in kgmodels("cancel", again["id"]).stdout
    assert "was cancelled" in kgmodels("wait", again["id"], status=1).stderr
    assert "--with-runs" in kgmodels("datasets", "delete", "loop", status=1).stderr
    kgmodels("datasets", "delete", "loop", "--with-runs")
    assert "loop" not in kgmodels("datasets").stdout


@pytest.mark.parametrize(("brief", "told"), [(60, False), (0, True)])
def test_only_a_lasting_wait_is_explained(kgmodels, client, ring, monkeypatch, brief, told):
    monkeypatch.setattr(following, "BRIEF_WAIT_SECONDS", brief)
    run = client.runs.submit(ring, "complex", device="cuda")
    # The run stays queued until the command first pauses between two looks.
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: client.runs.cancel(run))
    monkeypatch.setattr(waiting, "time", clock)
    assert ("none is alive" in kgmodels("wait", run.id, status=1).stderr) == told
    client.runs.delete(run)


def test_the_options_for_files_reach_the_service(kgmodels, client):
    for split, text in small_files("o").items():
        Path(f"{split}.tsv").write_text(text)
    words = ["train.tsv", "--name", "turned", "--valid", "valid.tsv", "--test", "test.tsv"]
    words += ["--columns", "tail,relation,head", "--json"]
    preview = data(kgmodels("datasets", "upload", *words, "--preview"))
    assert [file["split"] for file in preview["files"]] == ["train", "valid", "test"]
    assert preview["files"][0]["first_rows"][0][::-1] == list(small_triples("o")["train"][0])
    stored = data(kgmodels("datasets", "upload", *words))
    assert (stored["name"], stored["triples"]) == ("turned", preview["triples"])
    run = data(kgmodels("train", *words, "--device", "cuda", "--detach"))
    assert run["dataset_id"] == stored["id"]
    client.runs.cancel(run["id"])
    client.datasets.delete("turned", with_runs=True)


def test_weights_and_dates_go_up_with_their_options_and_come_back(kgmodels, client):
    rows = [f"a{n % 5},to,b{n % 7},{n},2020-01-{n + 1:02}\n" for n in range(30)]
    Path("dated.csv").write_text("head,relation,tail,sure,seen\n" + "".join(rows))
    words = ["--weight-column", "sure", "--date-column", 5, "--min-weight", 2, "--undirected"]
    kgmodels("datasets", "upload", "dated.csv", *words, "--split-by", "time", "--test-size", 4)
    kgmodels("facts", "add", "b0", "to", "new", "--dataset", "dated")
    kgmodels("export", "dataset", "dated", "facts.csv")
    facts = {row[:3]: row[3:] for row in pl.read_csv("facts.csv").iter_rows()}
    assert len(facts) == 2 * (28 + 1)
    assert facts["b1", "to", "a4"] == ("test", 29, "2020-01-30")
    assert facts["new", "to", "b0"] == ("train", None, None)
    kgmodels("export", "dataset", "dated@1", "names.parquet", "--of", "entities")
    assert len(pl.read_parquet("names.parquet")) == 12
    client.datasets.delete("dated")


def test_another_graph_in_a_file_of_the_same_name_needs_replace(kgmodels, client):
    Path("edges.csv").write_text(small_files("first")["train"])
    kgmodels("datasets", "upload", "edges.csv")
    Path("edges.csv").write_text(small_files("second")["train"])
    for command in (["datasets", "upload"], ["train"]):
        assert "--replace" in kgmodels(*command, "edges.csv", status=1).stderr
    assert data(kgmodels("datasets", "upload", "edges.csv", "--replace", "--json"))["version"] == 2
    for version in ("edges@1", "edges@2"):
        client.datasets.delete(version)


def test_a_failed_run_fails_the_command(kgmodels, ring):
    words = ["ring", "model=complex", "dim=8", "optimizer=sgd", "learning_rate=1e30", "--json"]
    result = kgmodels("train", *words, status=1)
    run = data(result)
    assert run["failure"] == "diverged"
    assert f"Error: Run {run['id']} failed: {run['error']}" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train", "Name a dataset"),
        ("train rnig.csv", "no file, folder or dataset 'rnig.csv'"),
        ("train ring dim 64", "key=value"),
        ("train ring dimm=64", "Did you mean 'dim'"),
        ("train ring --columns a,b,c", "--columns goes with files"),
        ("train ring --seeds 2 --start-from 1", "cannot go together"),
        ("train umls", "could not be downloaded"),
        ("sweep ring dropout=0.5..0.1", "low must be below"),
        ("runs show 999", "`kgmodels runs` lists"),
        ("models transe --recipe paper", "--dataset NAME"),
        ("predict --head e0", "exactly two"),
        ("predict --head e0 --relation kin -o answers.txt", ".csv, .tsv or .parquet"),
        ("discover 1 --all --candidate e0", "not both"),
        ("runs --token wrong", "Set KGMODELS_TOKEN"),
        ("runs --url ftp://", "no address of a service"),
    ],
)
def test_a_mistake_ends_in_a_message(kgmodels, ring, words, message):
    result = kgmodels(*words.split(), status=1)
    assert message in result.stderr.splitlines()[-1]
    assert result.stdout == ""


def test_a_name_that_is_also_a_path_is_not_guessed(kgmodels, ring):
    Path("ring").mkdir()
    assert "ring@1 for the dataset, or ./ring" in kgmodels("train", "ring", status=1).stderr


def test_an_address_counts_wherever_it_stands(kgmodels):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = ["--url", f"http://127.0.0.1:{reserved.getsockname()[1]}"]
        for words in ([*url, "runs", "list"], ["runs", *url, "list"], ["runs", "list", *url]):
            message = kgmodels(*words, status=1).stderr
            assert f"No service answers at {url[1]}" in message
            assert "kgmodels serve" in message
    kgmodels("runs", "--tag", "first", "list", status=2)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("datasets", "ring@1"),
        ("datasets show ring", "opposite"),
        ("datasets audit ring", "inverse"),
        ("datasets names ring prev --relations", "previous"),
        ("datasets benchmark", "wn18rr"),
        ("models", "rotate"),
        ("models transe -d ring --recipe paper", "margin"),
        ("workers", "cpu"),
        ("runs -d ring --status succeeded", "8/8"),
        ("runs show {run.id}", "{run.test.mrr:.4f}"),
        ("runs curve {run.id}", "valid MRR"),
        ("runs results {run.id}", "N-N"),
        ("wait {run.id}", "{run.valid.mrr:.4f}"),
        ("logs {run.id} --tail 1", "has succeeded"),
        ("leaderboard ring --tag first", "{run.test.hits_at_10:.4f}"),
        ("predict --head e0 --relation kin --run {run.id} --explain", "train"),
        ("nearest e0 --run {run.id}", "score"),
    ],
)
def test_what_prints_data_does_so_for_people_and_for_programs(kgmodels, run, words, shown):
    words = words.format(run=run).split()
    assert shown.format(run=run) in kgmodels(*words).stdout
    assert data(kgmodels(*words, "--json"))


def test_users_text_stays_text(kgmodels, client, run):
    odd = client.runs.submit("ring", device="cuda", tags=HOSTILE, notes=f"{HOSTILE}\nsecond")
    client.runs.cancel(odd)
    for words in (["runs"], ["runs", "show", odd.id]):
        assert ESCAPED in kgmodels(*words).stdout
    result = kgmodels("runs", "show", odd.id, "--json")
    assert result.stdout.isascii()
    assert data(result)["tags"] == [HOSTILE]
    client.runs.annotate(odd, add_tags="theirs", notes="", notes_were=odd.notes)
    edit = ["--add-tag", "mine", "--remove-tag", HOSTILE, "--json"]
    assert data(kgmodels("runs", "annotate", odd.id, *edit))["tags"] == ["mine", "theirs"]
    assert data(kgmodels("runs", "annotate", odd.id, "--tag", "", "--json"))["tags"] == []


def test_an_alias_stands_for_its_run(kgmodels, run):
    kgmodels("aliases", "set", "staging", run.id)
    assert kgmodels("aliases").stdout.split()[-3:] == ["staging", "ring@1", str(run.id)]
    assert "alias" in kgmodels("runs", "delete", "staging", status=1).stderr
    kgmodels("export", "model", "ring:staging", "saved")
    reported = run.metrics["test"].model_dump(exclude_unset=True)
    assert load_model("saved").evaluate("test").metrics == reported
    kgmodels("aliases", "remove", "staging")
    moves = data(kgmodels("aliases", "history", "staging", "--json"))
    assert [move["run_id"] for move in moves] == [None, run.id]


def test_files_of_questions_and_of_answers(kgmodels, client, run):
    Path("asked.csv").write_text("head,relation,tail\ne0,next,\n,kin,e1\n")
    words = ["predict", "--queries", "asked.csv", "-k", 2, "--run", run.id, "-o", "answers.csv"]
    kgmodels(*words)
    best = [found.entity for found in client.predict(None, "kin", "e1", k=2, run=run).predictions]
    answers = pl.read_csv("answers.csv").select("head", "tail", "rank", "entity")
    assert answers.rows()[2:] == [(None, "e1", 1, best[0]), (None, "e1", 2, best[1])]
    assert "--force" in kgmodels(*words, status=1).stderr
    kgmodels(*words, "--force")

    Path("held.tsv").write_text(small_files()["test"])
    scores = data(kgmodels("score", "held.tsv", "--run", run.id, "--json"))["scores"]
    assert [score["known"] for score in scores] == ["test"] * 20
    kgmodels("leaderboard", "ring", "-o", "table.tex")
    assert "tabular" in Path("table.tex").read_text()


def test_discovered_facts_go_to_a_file(kgmodels, run):
    words = ["-n", 2, "--head", "e9", "--candidate", "e3", "-o", "found/facts.parquet"]
    kgmodels("discover", run.id, *words)
    assert pl.read_parquet("found/facts.parquet")["head", "tail"].rows() == [("e9", "e3")] * 2


def test_a_refitted_run_shows_its_confidence_and_says_when_nothing_is_likely(
    kgmodels, client, ring
):
    run = client.runs.wait(client.runs.submit(ring, "complex", dim=8, epochs=4, confidence=False))
    assert "stay held out" in kgmodels("runs", "show", run.id).stdout
    assert "were missing" in kgmodels("refit", run.id).stdout

    # The graph has every pair of kin.
    words = ["predict", "--head", "e0", "--relation", "kin", "--run", run.id]
    _, *known, verdict = kgmodels(*words).stdout.splitlines()
    assert [" yes (" in line for line in known] == [True] * 6
    assert verdict.startswith("No new answer is likely")
    header, *answers, _ = kgmodels(*words, "--unlikely").stdout.splitlines()
    assert header.split() == ["answer", "confidence", "score", "known"]
    assert len(answers) == len(data(kgmodels(*words, "--json"))["predictions"]) == 10

    Path("asked.csv").write_text("head,relation\ne0,kin\n")
    batch = kgmodels("predict", "--queries", "asked.csv", "--run", run.id).stdout
    assert "(no new answer is likely)" in batch
    Path("held.tsv").write_text(small_files()["test"])
    assert kgmodels("score", "held.tsv", "--run", run.id).stdout.count("100.0%") == 20
    client.runs.delete(run)


def test_seeds_are_one_command(kgmodels, client, run):
    words = ["ring", "-m", "complex", "dim=8", "epochs=2", "--seeds", "4,9", "--tag", "seeded"]
    assert "±" in kgmodels("train", *words, "confidence=false").stdout
    [sweep] = client.sweeps.list("ring", limit=1)
    trials = client.sweeps.frame(sweep)
    assert trials.select("seed", "status").rows() == [(4, "succeeded"), (9, "succeeded")]
    group = client.leaderboard("ring", tag="seeded", group_seeds=True).row(0, named=True)
    assert group["seeds"] == 2
    assert group["valid_mrr_sd"] == pytest.approx(trials["valid_mrr"].std())
    compared = kgmodels("compare", run.id, *trials["run"]).stdout
    assert f"against run {run.id}" in compared


def test_a_sweeps_life(kgmodels, client, ring):
    words = ["ring", "-m", "complex", "dim=8", "dropout=0,0.2", "--sampler", "grid", "--no-prune"]
    sweep = data(kgmodels("sweep", *words, "--device", "cuda", "--detach", "--json"))
    assert (sweep["spaces"], sweep["trials"]) == ({"complex": {"dropout": [0, 0.2]}}, 2)
    assert (sweep["plan"]["config"], sweep["plan"]["prune"]) == ({"dim": 8}, False)
    assert "dropout" in kgmodels("sweeps", "trials", sweep["id"]).stdout
    kgmodels("sweeps", "cancel", sweep["id"])
    assert "was cancelled" in kgmodels("sweeps", "wait", sweep["id"], status=1).stderr
    kgmodels("sweeps", "resume", sweep["id"], "--detach")
    assert "running" in kgmodels("sweeps").stdout
    client.sweeps.cancel(sweep["id"])
    kgmodels("sweeps", "delete", sweep["id"], "--with-runs")
    assert sweep["id"] not in [other.id for other in client.sweeps.list()]


def test_a_run_on_a_graph_with_false_triples_classifies_them(kgmodels, client):
    Path("truth.tsv").write_text(small_files("t")["train"])
    Path("false.tsv").write_text(false_file("next", "t"))
    words = ["truth.tsv", "--valid-size", 30, "--test-negatives", "false.tsv"]
    assert "none of the" in kgmodels("train", *words, "--test-size", 9999, status=1).stderr
    none = data(kgmodels("datasets", "upload", *words, "--test-size", 0, "--preview", "--json"))
    assert (none["triples"]["test"], none["sizes"]) == (0, {"valid": 30, "test": 0})
    assert client.datasets.upload("truth", "truth.tsv", valid_size=30).negatives.test == 0

    result = kgmodels("train", *words, "-m", "complex", "dim=8", "epochs=2", "confidence=false")
    assert "False triples: 0 for valid and 20 for test." in result.stderr
    [run] = client.runs.list("truth")
    assert (run.dataset_version, list(run.classification)) == (2, ["test"])
    found = dict(run.classification["test"])
    assert all(0 < figure <= 1 for figure in found.values())
    assert client.leaderboard("truth").select(*found).to_dicts() == [found]
    for output in (result.stdout, kgmodels("leaderboard", "truth").stdout):
        assert "AUROC" in output
        assert f"{found['auroc']:.4f}" in output
    client.datasets.delete("truth@1")
    client.datasets.delete("truth@2", with_runs=True)
