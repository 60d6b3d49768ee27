"""The `epithet` command. Each command imports Django only when it runs, and only if it needs it."""

import modelserver.cli
from modelserver.commandline import new_app
from webapp.cli import clues, data, rehearse, serve, unlock

app = new_app("Collect stories and referring expressions, release them and train on them.")
app.command()(serve.serve)
app.command()(rehearse.rehearse)
app.command("import")(data.import_file)
app.command()(data.export)
app.command()(data.audit)
app.command()(data.migrate)
app.command()(unlock.unlock)
app.command()(clues.check_clues)
app.add_typer(modelserver.cli.app)
