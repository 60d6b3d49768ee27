"""What every command shares: `--json`, progress on standard error, errors without a traceback."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from modelserver.errors import BadInput

MODEL_PACKAGES = ("torch", "safetensors", "transformers", "peft", "sklearn")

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


def require_model_packages(packages: Sequence[str] = MODEL_PACKAGES) -> None:
    """Call it before importing PyTorch."""
    # By default an idle thread spins for so long that training stalls on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    if missing := [package for package in packages if not find_spec(package)]:
        raise BadInput(
            f"This command needs PyTorch and its companions, and finds no {', '.join(missing)}. "
            "Run `make install`, or `pip install '.[model]'` in Epithet's folder."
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
