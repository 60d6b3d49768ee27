from typing import Annotated

import typer

from modelserver.commandline import JsonFlag, show
from modelserver.errors import BadInput
from webapp.cli.startup import database


def unlock(
    username: str,
    port: Annotated[int, typer.Option(help="The server's, if EPITHET_URL is not set.")] = 8000,
    as_json: JsonFlag = False,
) -> None:
    """Print a sign-in link for staff who are locked out. It still asks for the password."""
    with database():
        from django.conf import settings
        from django.contrib.auth.models import User

        from webapp.guards.sign_in import unlock_path

        if not User.objects.filter(username=username).exists():
            database_name = settings.DATABASES["default"]["NAME"]
            raise BadInput(f"There is no account named {username!r} in {database_name}.")
        site = settings.PUBLIC_URL or f"http://localhost:{port}"
        show({"link": site + unlock_path(username)}, as_json=as_json)
