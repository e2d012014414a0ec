import csv
from pathlib import Path
from typing import Annotated

import typer

from kgmodels_cli import terminal

app = typer.Typer()


@app.command()
def sample(file: Annotated[Path, typer.Argument(help="A new CSV file.")]) -> None:
    """Write a small graph to try things on: countries and cities, from GeoNames (CC BY 4.0)."""
    from kgmodels.graph import SPLITS
    from kgmodels.sample import SAMPLE_FOLDER

    texts = [(SAMPLE_FOLDER / f"{split}.tsv").read_text(encoding="utf-8") for split in SPLITS]
    triples = sorted(line.split("\t") for text in texts for line in text.splitlines())
    try:
        with file.open("x", encoding="utf-8", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows(
                [("head", "relation", "tail"), *triples]
            )
    except OSError as error:
        terminal.fail(f"{file} cannot be written: {error.strerror}.")
    terminal.show([f"Wrote {len(triples):,} triples to {file}."])
