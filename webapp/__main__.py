from webapp.cli import app

app(prog_name="epithet")
