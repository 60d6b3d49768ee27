"""What every command shares: `--json`, progress on standard error, errors without a traceback."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from modelserver.errors import BadInput

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (BadInput, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                say(f"Error: {error.filename}: {error.strerror}.")
            else:
                say(f"Error: {error}")
            raise typer.Exit(1) from None


def new_app(summary: str) -> typer.Typer:
    return typer.Typer(
        cls=Commands,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def is_leader() -> bool:
    """Of the processes that torchrun starts, only the first reports and writes."""
    return os.environ.get("RANK", "0") == "0"


def show(result: Mapping[str, Any], *, as_json: bool) -> None:
    if not is_leader():
        return
    if as_json:
        print(json.dumps(result), flush=True)
        return
    for key, value in result.items():
        print(f"{key}: {_plain(value)}", flush=True)


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return "(" + ", ".join(f"{key} {_plain(inner)}" for key, inner in value.items()) + ")"
    if isinstance(value, list) and not value:
        return "none"
    return "none" if value is None else str(round(value, 4) if isinstance(value, float) else value)
