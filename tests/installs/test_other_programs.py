"""kgmodels beside programs that are too large or too rare to ask of every developer."""

import os
import subprocess
import sys

import pytest
from sqlalchemy import make_url

from kgmodels_api.leaderboard import latex
from tests.support.graphs import QUESTION, small_files
from tests.support.processes import Program, free_port, until
from tests.support.programs import require
from tests.support.service import Service

pytestmark = pytest.mark.installs


def test_the_service_works_through_pgbouncer(postgres, tmp_path):
    url, port = make_url(postgres.new_database(encoding="SQL_ASCII")), free_port()
    (postgres.folder / "users").write_text(f'"{url.username}" "{url.password}"\n')
    (postgres.folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={url.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "pool_mode = transaction\nauth_type = scram-sha-256\nauth_file = users\n"
    )
    options = {"cwd": postgres.folder, "user": "nobody" if os.geteuid() == 0 else None}
    pooler = Program([require("pgbouncer"), "pgbouncer.ini"], tmp_path / "pooler.log", **options)
    pooled = url.set(port=port).render_as_string(hide_password=False)
    pooler.start()
    try:
        until(lambda: "listening" in pooler.output or not pooler.running)
        with Service(tmp_path, database_url=pooled) as service:
            service.upload("北京", **small_files())
            service.wait(service.submit("北京", dim=4, epochs=2))
            assert service.get("/predict", **QUESTION)["dataset"] == "北京"
            assert service.get("/api/leaderboard", dataset="北京", search="compl")["total"] == 1
            assert "Traceback" not in service.server.output
    finally:
        pooler.kill_all()


def test_pdflatex_sets_any_name_within_the_page(tmp_path):
    every = "".join(filter(str.isprintable, map(chr, range(sys.maxunicode))))
    known = latex.UNKNOWN_TO_PDFLATEX.sub("", every)
    names = [*known, "Dąbrowa Việt 北京 αβ 😀 ±", "long" * 99]
    rows = [["7", name, *["0.345 ± 0.002"] * 12] for name in names]
    table = latex.tables("São Paulo, 北京", "ll" + "r" * 12, ["Header"] * 14, rows)
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{table}\\end{{document}}", encoding="utf-8")
    command = [require("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "Float too large" not in done.stdout
