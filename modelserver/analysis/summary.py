"""Counts what a file or folder holds."""

from collections import Counter
from pathlib import Path
from typing import Any

from modelserver.errors import BadInput
from modelserver.records import LinkedRecord
from modelserver.tasks.files import find_files, read_file
from modelserver.tasks.passages import to_passage


def summarise(path: Path) -> dict[str, Any]:
    files = find_files(path)
    records = [record for file in files for record in read_file(file)]
    if not records:
        raise BadInput(f"{path} holds no stories.")
    names = sum(len(record.names) for record in records)
    mentioned = sum(
        len({owner for _, owner in to_passage(record).story.mentions()}) for record in records
    )
    return {
        "documents": len(records),
        "examples": sum(len(record.expressions) for record in records),
        "mentions": sum(len(one.mentions) for one in records if isinstance(one, LinkedRecord)),
        "entities": names,
        "unmentioned": names - mentioned,
        "splits": dict(Counter(record.split or "none" for record in records)),
        "files": [str(file) for file in files],
    }
