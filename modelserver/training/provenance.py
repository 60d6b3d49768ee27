"""What a run was made from: enough to make it again, or to see that it cannot be."""

import hashlib
from importlib.metadata import distributions
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from modelserver.checksums import sha256_of
from modelserver.tasks.splits import TrainingStories

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("epithet", "torch", "transformers", "peft")


class Sources(BaseModel):
    data: list[str]
    pretrain: list[str]
    files: dict[str, str]  # the SHA-256 of each that was read

    @classmethod
    def of(cls, stories: TrainingStories) -> Self:
        return cls(
            data=[str(path.resolve()) for path in stories.data_paths],
            pretrain=[str(path.resolve()) for path in stories.pretrain_paths],
            files={str(file.resolve()): sha256_of(file) for file in stories.files},
        )


def code_version() -> str:
    """A digest of the code and the primer, which needs neither git nor an installed package."""
    parts = ("network/**/*.py", "tasks/**/*.py", "training/*.py", "primer/*.jsonl", "*.py")
    files = sorted(file for pattern in parts for file in PACKAGE.glob(pattern))
    return hashlib.sha256("".join(map(sha256_of, files)).encode()).hexdigest()[:12]


def library_versions() -> dict[str, str]:
    return {name: found.version for name in LIBRARIES for found in distributions(name=name)}
