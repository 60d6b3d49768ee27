"""The model commands. PyTorch is imported only once a command needs it."""

from pathlib import Path
from typing import Annotated

import typer

from modelserver.analysis.summary import summarise
from modelserver.commandline import JsonFlag, new_app, require_model_packages, show
from modelserver.progress import Progress
from modelserver.report_commands import compare, report
from modelserver.settings import (
    ABLATIONS,
    DEFAULT_ENCODER,
    DEFAULT_MODEL,
    ENCODERS,
    MAX_SEED,
    MODELS,
    TASKS,
    Device,
    TrainingSettings,
    require_task,
)
from modelserver.tasks.splits import read_for_scoring, read_for_training

app = new_app("Train and score models of reference.")

DATA_HELP = "A release, a folder of JSON Lines files, or one such file."
TaskOption = Annotated[str, typer.Option(help=f"One of: {', '.join(TASKS)}.")]
DeviceOption = Annotated[Device, typer.Option(help="auto takes a GPU when there is one.")]


@app.command()
def train(
    task: TaskOption,
    data: Annotated[list[Path], typer.Option(help=f"{DATA_HELP} May be repeated.")],
    out: Annotated[Path, typer.Option(help="The folder that receives the run.")],
    pretrain: Annotated[
        list[Path] | None, typer.Option(help="Data to train on first. May be repeated.")
    ] = None,
    model: Annotated[str, typer.Option(help=f"One of: {', '.join(MODELS)}.")] = DEFAULT_MODEL,
    encoder: Annotated[
        str,
        typer.Option(
            envvar="EPITHET_ENCODER",
            help=f"One of: {', '.join(ENCODERS)}; or a Hugging Face model's name or folder.",
        ),
    ] = DEFAULT_ENCODER,
    without: Annotated[
        list[str] | None,
        typer.Option(help=f"Leave a part out: {', '.join(ABLATIONS)}. May be repeated."),
    ] = None,
    share: Annotated[float, typer.Option(help="Train on this share of the stories.")] = 1.0,
    start_from: Annotated[
        Path | None, typer.Option(help="Go on from this run's network and weights.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Train for exactly this many epochs.")
    ] = None,
    batch: Annotated[int | None, typer.Option(min=1, help="Stories in one step.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=MAX_SEED)] = 0,
    device: DeviceOption = Device.AUTO,
    as_json: JsonFlag = False,
) -> None:
    """Train a model, never on validation or test data."""
    settings = TrainingSettings(
        task=task,
        model=model,
        encoder=encoder,
        without=tuple(sorted(set(without or ()))),
        share=share,
        start_from=str(start_from.resolve()) if start_from else None,
        epochs=epochs,
        batch=batch,
        seed=seed,
        device=device,
    )
    with Progress() as progress:
        progress.announce(0, "reading the data")
        stories = read_for_training(data, pretrain or [], seed=seed)
        require_model_packages()
        from modelserver.training.train import train_run

        result = train_run(stories, settings, out, progress)
    show(result, as_json=as_json)


@app.command()
def evaluate(
    run: Annotated[Path, typer.Argument(help="A folder made by train.")],
    data: Annotated[Path, typer.Option(help=DATA_HELP)],
    device: DeviceOption = Device.AUTO,
    as_json: JsonFlag = False,
) -> None:
    """Score a run, and the shortcuts beside it, on a file or on a folder's held-out split."""
    split, records = read_for_scoring(data)
    require_model_packages()
    from modelserver.training.evaluate import evaluate_run

    show({"split": split, **evaluate_run(run, records, device)}, as_json=as_json)


@app.command()
def inspect(
    path: Annotated[Path, typer.Argument(help=DATA_HELP)],
    task: TaskOption,
    as_json: JsonFlag = False,
) -> None:
    """Show what a task's reader finds in a file or folder."""
    require_task(task)
    show(summarise(path), as_json=as_json)


@app.command()
def benchmark(device: DeviceOption = Device.AUTO, as_json: JsonFlag = False) -> None:
    """Check that the paths of the entity library's recurrence agree, and time them."""
    require_model_packages(["torch"])
    from modelserver.benchmark.run import run_benchmark

    show(run_benchmark(device), as_json=as_json)


app.command()(report)
app.command()(compare)
