"""Configuration files, key=value words and files of queries."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import ConfigError, GraphError
from kgmodels_cli.remote.configuration import read_request
from kgmodels_cli.remote.query_files import read_queries
from kgmodels_cli.remote.training import RUN_FIELDS, SWEEP_FIELDS
from kgmodels_cli.terminal import inert
from tests.library.helpers import quick

YAML = """\
model: complex
tags: [1.10, no]
notes: 2024-01-02
dim: 064
learning_rate: 1e-3
reciprocal: False
text: none
path_length:
"""
TOML = """\
model = "complex"
tags = ["1.10", "no"]
notes = 2024-01-02
[config]
dim = 64
learning_rate = 1e-3
reciprocal = false
text = "none"
path_length = "null"
"""
WORDS = "model=complex tags=1.10,no notes=2024-01-02 dim=64 learning_rate=.001 reciprocal=false"
REQUEST = {
    "model": "complex",
    "tags": ["1.10", "no"],
    "notes": "2024-01-02",
    "config": {"dim": 64, "learning_rate": 0.001, "reciprocal": False}
    | {"text": "none", "path_length": None},
}


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(("name", "text"), [("run.yml", YAML), ("run.TOML", TOML)])
def test_files_and_words_mean_the_same(saved, name, text):
    for file in (
        saved(name, text),
        saved(f"windows-{name}", text.replace("\n", "\r\n"), "utf-8-sig"),
    ):
        assert read_request(file, [], RUN_FIELDS) == REQUEST
    assert read_request(None, [*WORDS.split(), "text=none", "path_length="], RUN_FIELDS) == REQUEST


@quick
@given(st.one_of(st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False)))
def test_a_value_keeps_its_type_however_it_is_written(saved, value):
    text = json.dumps(value)
    files = saved("a.yaml", f"x: {text}"), saved("a.toml", f"x = {text}")
    requests = [read_request(file, [], ()) for file in files] + [
        read_request(None, [f"x={text}"], ())
    ]
    assert [repr(request["config"]["x"]) for request in requests] == [repr(value)] * 3


def test_options_outrank_words_and_words_the_file(saved):
    file = saved("a.yaml", "model: a\nrecipe: a\ndevice: a\ndim: 1\nepochs: 1")
    request = read_request(
        file, ["model=b", "recipe=b", "dim=2"], RUN_FIELDS, model="c", device=None
    )
    assert request == {
        "model": "c",
        "recipe": "b",
        "device": "a",
        "config": {"dim": 2, "epochs": 1},
    }


def test_a_sweeps_words_fix_or_search_whatever_the_file_did(saved):
    file = saved("a.yaml", "dropout: 0.1\nspace:\n  dim: [8, 16]\n  margin: 1..4")
    words = "dim=32 dropout=0,0.2 learning_rate=1e-2..1:log members=[3,champion] model=a,b seeds=3"
    assert read_request(file, words.split(), SWEEP_FIELDS, prune=False) == {
        "model": ["a", "b"],
        "seeds": 3,
        "prune": False,
        "config": {"dim": 32, "members": [3, "champion"]},
        "space": {
            "margin": {"low": 1, "high": 4, "log": False},
            "dropout": [0, 0.2],
            "learning_rate": {"low": 0.01, "high": 1, "log": True},
        },
    }


def test_a_path_is_relative_to_the_file_that_names_it(saved):
    graph = saved("graph.csv", "")
    assert read_request(saved("a.yaml", "dataset: graph.csv"), [], RUN_FIELDS)["dataset"] == str(
        graph
    )
    assert read_request(saved("a.yaml", "dataset: 1e3"), [], RUN_FIELDS)["dataset"] == "1e3"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "dim: 8\nepochs: 1\ndim: 16", "line 3.*dim is set twice"),
        ("a.yaml", "dim: 8\nconfig: {dim: 16}", "sets dim twice"),
        ("a.yaml", "config:\n\tdim: 8", "line 2"),
        ("a.yaml", "config: 8", "settings by name"),
        ("a.yaml", "dim = 8", r"\.toml"),
        ("a.yaml", "", "must hold"),
        ("a.toml", "", "must hold"),
        ("a.toml", "dim: 8", "line 1"),
    ],
)
def test_a_doubtful_file_is_refused(saved, name, text, message):
    with pytest.raises(ConfigError, match=message):
        read_request(saved(name, text), [], RUN_FIELDS)


def test_a_file_that_cannot_be_read_says_why(saved):
    with pytest.raises(ConfigError, match="UTF-8"):
        read_request(saved("a.yaml", YAML, "utf-16"), [], RUN_FIELDS)
    with pytest.raises(ConfigError, match="cannot be opened"):
        read_request(Path("/no/such.yaml"), [], RUN_FIELDS)


@pytest.mark.parametrize(
    "text",
    [
        "head,relation,tail\nNA,r,\n,r,007\n",
        "\ufeffMy questions\r\n\r\nTail;Why;Relation; Head\r\n?;x;r;NA\r\n;;;\r\n007;;r;?\r\n",
        "head\trelation\ttail\nNA\tr\nhead\trelation\ttail\n\tr\t007",
    ],
)
def test_queries_as_people_save_them(saved, text):
    assert read_queries(saved("q.csv", text)).rows() == [("NA", "r", None), (None, "r", "007")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,r\nb,r\n", "needs a header"),
        ("head,relation,tail\na,r,\na,r,b\n", "line 3: give two"),
        ("head,relation\nParis, Texas,r\n", "line 2: expected 2 fields"),
    ],
)
def test_doubtful_queries_are_refused(saved, text, message):
    with pytest.raises(GraphError, match=message):
        read_queries(saved("q.csv", text))


@quick
@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_text_can_act_on_a_terminal(text):
    shown = inert(text)
    assert len(f"[{shown}]".splitlines()) == 1
    assert not any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in shown)
    assert shown == text or not text.isprintable()
