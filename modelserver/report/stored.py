"""A report on disk: report.json and report.html in its run's folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modelserver.errors import BadInput
from modelserver.report.pages import FORMAT, render_report
from modelserver.training.layout import CONFIG

DATA, PAGE = "report.json", "report.html"


def save_report(report: dict[str, Any], folder: Path) -> None:
    contents = {DATA: json.dumps(report, allow_nan=False), PAGE: render_report(report)}
    for name, content in contents.items():
        (draft := folder / f".{name}").write_text(content, encoding="utf-8")
        draft.replace(folder / name)


def load_reports(folders: Sequence[Path]) -> dict[str, Any]:
    """By the folder's name, or by its path where names repeat."""
    names = [folder.resolve().name for folder in folders]
    labels = names if len(set(names)) == len(names) else map(str, folders)
    return {label: _load(folder) for label, folder in zip(labels, folders, strict=True)}


def _load(folder: Path) -> dict[str, Any]:
    remedy = f"make one with `epithet report {folder} --data PATH`"
    if not (folder / DATA).is_file():
        raise BadInput(f"{folder} has no report; {remedy}.")
    try:
        report = json.loads((folder / DATA).read_bytes())
        is_current = report["format"] == FORMAT
        weights = report["run"]["weights_sha256"]
    except (ValueError, KeyError, TypeError):
        is_current = False
    if not is_current:
        raise BadInput(f"{folder / DATA} is not a report that this code can read; {remedy}.")
    config = folder / CONFIG
    if config.is_file() and weights.encode() not in config.read_bytes():
        raise BadInput(f"{folder} was trained again after its report was made; {remedy}.")
    return report
