"""The model card: what a run is, what it learned from, and what not to expect of it."""

from pathlib import Path
from typing import Any

from modelserver.settings import ENCODER_MODELS, MODELS, shareable
from modelserver.training.config import RunConfig

HEADING = "# An Epithet model of reference"


def write_card(config: RunConfig) -> str:
    settings, training = config.settings, config.training
    shown = shareable(vars(settings))
    encoder = ENCODER_MODELS.get(settings.encoder, shown["encoder"])
    start = f"It started from the encoder `{encoder}`, whose licence and biases carry over."
    options = [
        f"| {name} | `{', '.join(value) if name == 'without' else value}` |"
        for name, value in shown.items()
        if value
    ]
    files = [
        f"| `{Path(file).name}` | `{digest}` |"
        for one in config.lineage()
        for file, digest in one.files.items()
    ]
    earlier = [
        f"It goes on from weights `{one.weights_sha256[:12]}`. That run {_reading(one.training)}"
        for one in config.ancestors
    ]
    versions = ", ".join(f"{name} {version}" for name, version in config.libraries.items())
    paragraphs = [
        HEADING,
        "Given a story, its characters' names and a description, it says who is meant. "
        f"The network is `{settings.model}`. {MODELS[settings.model]}",
        start if config.has_encoder else "",
        "```sh\nepithet evaluate THIS_FOLDER --data stories.jsonl\n```",
        "## Training",
        *earlier,
        f"This run {_reading(training)}",
        f"It got {training['validation']:.1%} of {training['validation_examples']:,} validation "
        f"expressions right (source: {training['validation_source']}). That is no test score; "
        "`epithet report` gives one, with its interval.",
        "\n".join(["| Setting | Value |", "|---|---|", *options]),
        f"Seed {settings.seed}; code version `{config.code_version}`; {versions}.",
        "\n".join(["| File | SHA-256 |", "|---|---|", *files]),
        "## Limits",
        "- It is for research on stories like those it was trained on, not for judging people.\n"
        "- It always picks a name, even for a description that fits nobody or several.\n"
        "- It never sees how names are spelt, so it cannot tell sex or origin from them.\n"
        "- It may lean on stereotypes, such as who is likely to hold a job.\n"
        "- The terms of the data that it was trained on may bind it too.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _reading(training: dict[str, Any]) -> str:
    text = "was trained on {train_examples:,} expressions"
    if training["pretrain_stories"]:
        text += (
            ", after pretraining on {pretrain_stories:,} stories with {pretrain_examples:,} more"
        )
    if training["primer_examples"]:
        text += (
            ". It also read {primer_examples:,} expressions from Epithet's primer, which a "
            "language model wrote and labelled"
        )
    return text.format_map(training) + "."
