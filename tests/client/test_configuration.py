"""Configuration files and key=value words."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import ConfigError
from kgmodels_cli.remote.configuration import read_request
from kgmodels_cli.remote.training import RUN_FIELDS, SWEEP_FIELDS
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


def test_a_word_can_empty_the_space_but_not_be_one(saved):
    file = saved("a.yaml", "space: {dim: [8, 16]}")
    request = read_request(file, ["space=", "dim=8", "dropout=0,0.2"], SWEEP_FIELDS)
    assert request == {"config": {"dim": 8}, "space": {"dropout": [0, 0.2]}}
    with pytest.raises(ConfigError, match="settings by name"):
        read_request(file, ["space=wide", "dim=8"], SWEEP_FIELDS)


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
        ("a.yaml", "config: []", "settings by name"),
        ("a.yaml", "space: []", "settings by name"),
        ("a.toml", "space = false", "settings by name"),
        ("a.yaml", "dim = 8", r"\.toml"),
        ("a.yaml", "", "must hold"),
        ("a.toml", "", "must hold"),
        ("a.toml", "dim: 8", "line 1"),
    ],
)
def test_a_doubtful_file_is_refused(saved, name, text, message):
    with pytest.raises(ConfigError, match=message):
        read_request(saved(name, text), ["epochs=2"], SWEEP_FIELDS)


def test_a_file_that_cannot_be_read_says_why(saved):
    with pytest.raises(ConfigError, match="UTF-8"):
        read_request(saved("a.yaml", YAML, "utf-16"), [], RUN_FIELDS)
    with pytest.raises(ConfigError, match="cannot be opened"):
        read_request(Path("/no/such.yaml"), [], RUN_FIELDS)
