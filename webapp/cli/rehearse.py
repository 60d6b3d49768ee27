import signal
from typing import Annotated, Literal

import typer

from modelserver.commandline import JsonFlag, show
from webapp.cli.data import StudyName
from webapp.cli.startup import allow_many_sockets, database


def rehearse(
    study: StudyName,
    players: Annotated[int, typer.Option(min=1, max=10_000, help="Bots at once.")],
    stories: Annotated[int, typer.Option(min=0, max=1_000_000, help="Stories to write.")],
    think: Annotated[float, typer.Option(min=0, help="Mean seconds for each step.")] = 0,
    drop: Annotated[float, typer.Option(min=0, max=1, help="The share that drops out.")] = 0,
    bots: Annotated[
        Literal["reader", "blind"], typer.Option(help="Blind bots ignore what a clue means.")
    ] = "reader",
    solo: Annotated[float, typer.Option(min=0, max=1, help="The share that plays alone.")] = 0,
    cheat: Annotated[
        float, typer.Option(min=0, max=1, help="The share of reader bots that cheats at play.")
    ] = 0,
    accuracy: Annotated[
        tuple[float, float], typer.Option(min=0.25, max=1, help="The range of honest hit rates.")
    ] = (0.85, 0.99),
    url: Annotated[str | None, typer.Option(help="A running server on this database.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the bots, but not the server.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Let bots write and play a study through the real pages and sockets."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its server stops too
    allow_many_sockets()
    with database():
        from webapp.rehearsal import run

        plan = run.Plan(players, stories, think, drop, bots == "blind", solo, seed, cheat, accuracy)
        result = run.rehearse(slug=study, plan=plan, url=url and url.rstrip("/"))
    show(result, as_json=as_json)
    raise typer.Exit(bool(result["errors"] or result["lost"]))
