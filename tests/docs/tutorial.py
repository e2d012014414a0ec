"""Following the tutorial, with any installation's commands."""

import os
import re
import subprocess

from tests.docs.pages import blocks

STEPS = blocks("tutorial.md", "sh", "python", "text")


def follow(python, environment, folder):
    """What each block after `kgmodels serve` printed. A `text` block gets the one before it."""
    assert STEPS[0] == ("sh", "kgmodels serve\n")
    path = os.pathsep.join([str(python.parent), environment["PATH"]])
    options = {"env": environment | {"PATH": path}, "cwd": folder, "text": True}
    printed = []
    for language, text in STEPS[1:]:
        if language != "text":
            command = ["sh", "-ec", text] if language == "sh" else [python, "-c", text]
            done = subprocess.run(command, capture_output=True, **options)
            assert done.returncode == 0, text + done.stderr
        printed.append(done.stdout)
    return printed


def expect_what_it_shows(outputs):
    for (language, text), output in zip(STEPS[1:], outputs, strict=True):
        if language == "text":
            assert words(text.splitlines()[0]) in map(words, output.splitlines())
    assert re.search(r"\n    Austin .*->.*its rule holds", "".join(outputs))
    assert outputs[-1].splitlines()[-1] == "United_States"


def words(line):
    """Figures differ between machines."""
    return re.sub(r"[-+]?[\d.,]*\d(e-\d+)?%?", "#", line).split()
