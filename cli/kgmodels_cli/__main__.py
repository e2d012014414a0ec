from kgmodels_cli.main import app

app(prog_name="kgmodels")
