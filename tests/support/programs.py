"""Programs that some tests need, and that pip cannot install."""

import os
import shutil
from pathlib import Path

import pytest

DEBIAN_PACKAGES = {"initdb": "postgresql", "pdflatex": "texlive-latex-recommended"}


def require(program: str) -> str:
    """The program's path. Without it the test is skipped, which CI counts as a failure."""
    # Debian keeps PostgreSQL's server programs off the PATH.
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    found = shutil.which(program, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if found is None:
        pytest.skip(f"Needs {program}: apt-get install {DEBIAN_PACKAGES.get(program, program)}")
    return found
