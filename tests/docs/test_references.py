import re
import shlex
import sys

import pytest
import torch
import typer

import kgmodels.models
from kgmodels import contract
from kgmodels.catalogue import catalogue
from kgmodels_cli.main import app
from kgmodels_cli.remote.configuration import read_request
from kgmodels_cli.remote.training import RUN_FIELDS, SWEEP_FIELDS
from kgmodels_client import Client
from scripts import routes_reference, settings_reference
from tests.docs.pages import DOCS, PAGES, anchors, blocks


def rows(page):
    """The words in backticks in each table row of a page."""
    lines = (DOCS / page).read_text(encoding="utf-8").splitlines()
    return [re.findall(r"`([\w.-]+)", line) for line in lines if line.startswith("| `")]


def test_the_settings_reference_is_current():
    written = settings_reference.PAGE.read_text(encoding="utf-8")
    assert written == settings_reference.reference(), "Run `make settings`."


def test_the_routes_reference_is_current():
    written = routes_reference.PAGE.read_text(encoding="utf-8")
    assert written == routes_reference.reference(), "Run `make routes`."


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken


def test_the_examples_use_commands_and_options_that_exist():
    root = typer.main.get_command(app)
    scripts = "".join(text for page in PAGES for _, text in blocks(page, "sh"))
    examples = re.findall(r"(?m)^kgmodels (.+)", scripts)
    assert examples
    for example in examples:
        command, words = root, shlex.split(example, comments=True)
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("-")} <= known, example


def test_the_clients_page_lists_its_methods():
    client = Client("127.0.0.1:0")
    listed = {
        owner: set(names) for owner, *names in rows("client.md") if owner.startswith("client")
    }
    parts = {f"client.{name}": part for name, part in vars(client).items() if name[0] != "_"}
    del parts["client.url"]
    assert listed == {
        owner: {name for name in dir(type(part)) if name[0] != "_"} - {"close"}
        for owner, part in (parts | {"client": client}).items()
    }


def test_the_command_lines_page_lists_its_commands_and_fields(tmp_path):
    text, table = (DOCS / "cli.md").read_text(encoding="utf-8"), rows("cli.md")
    for name, command in typer.main.get_command(app).commands.items():
        assert f"`{name}" in text
        if name != "token":
            words = {word for row in table if row[0] == name for word in row}
            assert getattr(command, "commands", {}).keys() - {"list"} <= words
    fields = {row[0]: set(row[1:]) for row in table if "recipe" in row}
    assert fields == {"train": RUN_FIELDS, "sweep": SWEEP_FIELDS}
    for language, example in blocks("cli.md", "yaml", "toml"):
        (file := tmp_path / f"example.{language}").write_text(example)
        assert read_request(file, [], SWEEP_FIELDS)["config"]["dim"] == 128


@pytest.fixture
def added_model(tmp_path, monkeypatch):
    [source] = [text for _, text in blocks("adding-a-model.md", "python") if "QuatE" in text]
    (tmp_path / "quate.py").write_text(source, encoding="utf-8")
    monkeypatch.setattr(kgmodels.models, "__path__", [*kgmodels.models.__path__, str(tmp_path)])
    catalogue.cache_clear()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield "quate"
    torch.set_num_threads(threads)
    sys.modules.pop("kgmodels.models.quate", None)
    catalogue.cache_clear()


def test_the_model_that_the_docs_add_meets_the_contract(added_model, tmp_path):
    given = added_model, torch.device("cpu")
    contract.test_its_score_is_the_same_however_it_is_asked(*given)
    contract.test_its_score_reads_an_encoder(*given)
    contract.test_it_learns_and_answers_alike_after_a_reload_and_under_other_numbers(
        *given, tmp_path / "saved"
    )
