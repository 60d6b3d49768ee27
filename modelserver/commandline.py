"""What every command shares: `--json`, progress on standard error, errors without a traceback."""

import json
import sys
from collections.abc import Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from modelserver.errors import BadInput

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


class Commands(TyperGroup):
    input_errors: tuple[type[Exception], ...] = (BadInput, OSError)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except self.input_errors as error:
            say(f"Error: {error}")
            raise typer.Exit(1) from None


def new_app(summary: str, group: type[Commands] = Commands) -> typer.Typer:
    return typer.Typer(
        cls=group,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show(result: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result), flush=True)
        return
    for key, value in result.items():
        print(f"{key}: {round(value, 4) if isinstance(value, float) else value}", flush=True)
