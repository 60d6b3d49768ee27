"""What the pages call the things that report.json names by key."""

from collections.abc import Mapping
from typing import Any

SHORTCUTS = {
    "most_mentioned": "Most mentioned name",
    "nearest_name": "Nearest name",
    "word_overlap": "Word overlap",
}
KINDS = {"baseline": "Baseline networks", "ablation": "Ablations", "other": "Other runs"}
PEOPLE = {
    "sample": "Strangers, on a random sample",
    "live": "Live partners",
    "replay": "First guessers of stored clues",
    "hidden": "Without the story",
}
DIVISIONS = {
    "overlap": "Content words shared with the story",
    "story_length": "Words in the story",
    "expression_length": "Words in the expression",
    "mode": "Mode: live against replay",
    "kind": "Kind of expression",
    "solved_without_story": "People solved it without the story",
    "hard": "Marked as hard",
}
ERRORS = {
    "sure": "The model was sure",
    "shortcut": "A shortcut was right",
    "no_shortcut": "Every shortcut failed",
    "no_overlap": "No word from the story",
    "unnamed": "The story never names the target",
}
MENTIONS = {
    "pronouns": "Pronouns",
    "phrases": "Noun phrases",
    "not_last_name": "Both, where the last name is wrong",
}
_TRAINING = {
    "train_examples": "training expressions",
    "pretrain_examples": "pretraining expressions",
    "primer_examples": "expressions of the primer (model-written)",
    "validation_examples": "validation expressions",
    "epochs": "epochs trained",
    "seconds": "seconds of training",
}


def facts(report: Mapping[str, Any]) -> dict[str, str]:
    """How a run was made and scored, for a table."""
    run, data = report["run"], report["data"]
    trained = run["training"]
    return {
        **{name.replace("_", " "): plain(value) for name, value in run["settings"].items()},
        **{label: f"{trained[key]:,.0f}" for key, label in _TRAINING.items() if key in trained},
        "code version": plain(run["code_version"]),
        "checksum of the training files": run["data_sha256"][:12],
        "scored on": f"{data['name']} ({data['split']}, {data['fingerprint'][:12]})",
    }


def plain(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "nothing"
    return "not set" if value is None else str(value)
