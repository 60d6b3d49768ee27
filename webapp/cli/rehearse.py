import math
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
    hints: Annotated[
        int, typer.Option(min=0, max=100, help="Hint requests while a bot types a clue.")
    ] = 1,
    arrivals: Annotated[
        float, typer.Option(min=0, help="Mean seconds between players' arrivals; 0 is all at once.")
    ] = 0,
    drop: Annotated[float, typer.Option(min=0, max=1, help="The share that drops out.")] = 0,
    bots: Annotated[
        Literal["reader", "blind"], typer.Option(help="Blind bots ignore what a clue means.")
    ] = "reader",
    solo: Annotated[float, typer.Option(min=0, max=1, help="The share that plays alone.")] = 0,
    cheat: Annotated[
        float, typer.Option(min=0, max=1, help="The share of writers and readers that cheats.")
    ] = 0,
    accuracy: Annotated[
        tuple[float, float], typer.Option(min=0.25, max=1, help="The range of honest hit rates.")
    ] = (0.85, 0.99),
    recruiter: Annotated[
        Literal["open", "external", "stand_in"] | None,
        typer.Option(help="By default the study's own, which for a new one is open."),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(min=0, max=10**8, help="The cap, as in 250.50.")
    ] = None,
    faults: Annotated[bool, typer.Option("--faults", help="Make the stand-in fail.")] = False,
    pay: Annotated[
        bool, typer.Option("--pay", help="Close and pay a study that was made beforehand, too.")
    ] = False,
    url: Annotated[str | None, typer.Option(help="A running server on this database.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the bots, but not the server.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Let bots write and play a study through the real pages and sockets."""
    if not all(map(math.isfinite, [think, arrivals, drop, solo, cheat, budget or 0, *accuracy])):
        raise typer.BadParameter("Times, shares and the budget must be finite numbers.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its server stops too
    allow_many_sockets()
    with database():
        from webapp.rehearsal import run
        from webapp.rehearsal.plan import Plan

        plan = Plan(
            players=players,
            stories=stories,
            think=think,
            hints=hints,
            arrivals=arrivals,
            drop=drop,
            blind=bots == "blind",
            solo=solo,
            seed=seed,
            cheat=cheat,
            accuracy=accuracy,
            recruiter=recruiter,
            budget=None if budget is None else round(100 * budget),
            faults=faults,
            pay=pay,
        )
        result = run.rehearse(slug=study, plan=plan, url=url and url.rstrip("/"))
    show(result, as_json=as_json)
    raise typer.Exit(run.has_failed(result))
