from modelserver.cli import app

app(prog_name="python -m modelserver")
