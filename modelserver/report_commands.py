"""The report commands. They import what draws and what measures only when they run."""

from pathlib import Path
from typing import Annotated

import typer

from modelserver.commandline import JsonFlag, require_model_packages, show
from modelserver.errors import BadInput
from modelserver.progress import Progress
from modelserver.settings import Device


def report(
    run: Annotated[Path, typer.Argument(help="A folder made by train.")],
    data: Annotated[Path, typer.Option(help="What to score, as for evaluate.")],
    coreference: Annotated[
        Path | None, typer.Option(help="LitBank's CoNLL files, to test what the slots hold.")
    ] = None,
    beside: Annotated[
        list[Path] | None, typer.Option(help="Another run to score beside it. May be repeated.")
    ] = None,
    thorough: Annotated[
        bool,
        typer.Option(
            "--thorough", help="Train baselines, ablations and smaller shares of the data too."
        ),
    ] = False,
    name: Annotated[str, typer.Option(help="What the page calls the run, if not its folder.")] = "",
    device: Annotated[Device, typer.Option(help="auto takes a GPU if there is one.")] = Device.AUTO,
    as_json: JsonFlag = False,
) -> None:
    """Write report.html and report.json into a run's folder."""
    require_model_packages()
    from modelserver.report.build import build_report
    from modelserver.report.stored import DATA, PAGE, save_report

    with Progress() as progress:
        made = build_report(
            run,
            data,
            coreference,
            beside or [],
            thorough=thorough,
            device=device,
            progress=progress,
        )
        made["run"]["name"] = name or made["run"]["name"]
        save_report(made, run)
        progress.announce(1, f"wrote {run / PAGE}")
    result = {
        "page": str(run / PAGE),
        "report": str(run / DATA),
        "examples": made["data"]["examples"],
        "accuracy": made["accuracy"]["value"],
        "interval": [round(made["accuracy"][end], 4) for end in ("low", "high")],
    }
    show(result, as_json=as_json)


def compare(
    runs: Annotated[list[Path], typer.Argument(help="Folders of runs that have a report.")],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")],
    as_json: JsonFlag = False,
) -> None:
    """Put the reports of several runs side by side, in one HTML file."""
    from modelserver.report import render_comparison
    from modelserver.report.stored import load_reports

    if out.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--out takes the name of an .html file, and {out} is none.")
    reports = load_reports(runs)
    if len(reports) < 2:
        raise BadInput("Name at least two different runs.")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(render_comparison(reports), encoding="utf-8")
    accuracies = {label: one["accuracy"]["value"] for label, one in reports.items()}
    show({"page": str(out), "accuracy": accuracies}, as_json=as_json)
