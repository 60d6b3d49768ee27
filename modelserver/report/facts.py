"""What a run's config says about how it was made, and how two runs differ."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from modelserver.report.wording import plain
from modelserver.settings import DEFAULT_MODEL, shareable
from modelserver.training.config import read_config

MODELS_WITH_ENCODER = (DEFAULT_MODEL, "amore-vectors")


def effective(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, with those that their model ignores made alike."""
    kept = {key: value for key, value in settings.items() if key != "device"}
    return kept if kept["model"] in MODELS_WITH_ENCODER else kept | {"encoder": "none"}


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]
    encoder: str  # as it was asked for, also where this model has no use for it
    code_version: str
    weights_sha256: str
    training: dict[str, Any]
    history: list[dict[str, Any]]
    trained_groups: set[str]
    data: list[Path]
    pretrain: list[Path]
    checksums: dict[str, str]  # by file
    ever_read: set[str]  # also by the runs that it went on from

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = read_config(folder)
        config = stored.model_dump(mode="json")
        training = dict(config["training"])
        return cls(
            folder=folder,
            settings=effective(config["settings"]),
            encoder=config["settings"]["encoder"],
            code_version=config["code_version"],
            weights_sha256=config["weights_sha256"],
            history=training.pop("history"),
            training=training,
            trained_groups=set(config["trained_groups"]),
            data=[Path(path) for path in config["data"]["data"]],
            pretrain=[Path(path) for path in config["data"]["pretrain"]],
            checksums=config["data"]["files"],
            ever_read={digest for one in stored.lineage() for digest in one.files.values()},
        )

    @property
    def data_sha256(self) -> str:
        """The same wherever the files lay."""
        return hashlib.sha256(json.dumps(sorted(self.checksums.values())).encode()).hexdigest()

    def differences(self, other: Self) -> dict[str, Any]:
        """The other run's settings that are not this one's."""
        apart = {key: one for key, one in other.settings.items() if one != self.settings.get(key)}
        return apart if other.data_sha256 == self.data_sha256 else apart | {"data": "other"}

    def kind_of(self, other: Self) -> str:
        apart = self.differences(other).keys()
        if "share" in apart and apart <= {"share", "seed"}:
            return "amount"
        if "model" in apart:
            return "baseline"
        return "ablation" if apart & {"without", "encoder"} else "other"

    def label_of(self, other: Self) -> str:
        wordings = {"model": "{}", "data": "trained on {} files"}
        model = other.settings["model"]
        idle = {"without": model != DEFAULT_MODEL, "encoder": model not in MODELS_WITH_ENCODER}
        apart = [
            wordings.get(key, key.replace("_", " ") + " {}").format(plain(value))
            for key, value in shareable(self.differences(other)).items()
            if not idle.get(key)
        ]
        return ", ".join(apart) or f"the same settings ({other.folder.name})"
