"""A job's files, which lie in the same storage as releases. Each is streamed, being large."""

import hashlib
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from crowd.errors import Refused
from modelserver.checksums import sha256_of
from modelserver.jobs.models import Job

FOLDERS = ("checkpoints", "runs", "reports")


def store(job: Job, folder: str, suffix: str, file: IO[bytes]) -> str:
    """Under a new name, so that no attempt can overwrite another's. Returns that name."""
    return default_storage.save(f"{folder}/{job.file_prefix}{uuid4().hex[:8]}{suffix}", File(file))


def store_path(job: Job, folder: str, path: Path) -> str:
    with path.open("rb") as file:
        return store(job, folder, path.suffix, file)


def fetch(name: str, path: Path) -> None:
    with default_storage.open(name) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy)


def store_run(job: Job, folder: Path) -> dict[str, str]:
    """Not compressed: weights hardly shrink."""
    archive = folder.with_suffix(".zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_STORED) as packed:
        for path in sorted(folder.rglob("*")):
            packed.write(path, path.relative_to(folder))
    stored = {"run": store_path(job, "runs", archive), "run_sha256": sha256_of(archive)}
    archive.unlink()
    return stored


def unpack_run(job: Job, folder: Path) -> None:
    with default_storage.open(str(job.run)) as stored:
        sha256 = hashlib.file_digest(stored, "sha256").hexdigest()
        if job.run_sha256 and job.run_sha256 != sha256:  # the oldest jobs have none
            raise Refused(f"The stored run of job {job.pk} does not match its checksum.")
        with zipfile.ZipFile(stored) as packed:
            packed.extractall(folder)


def remove_leftovers(job: Job) -> None:
    """A finished job's checkpoint, and whatever a lost attempt had stored in whole or in part."""
    kept = {job.run.name, job.report_data.name, job.report_page.name}
    for folder in FOLDERS:
        with suppress(FileNotFoundError):  # on a disk, a folder comes with its first file
            for name in default_storage.listdir(folder)[1]:
                if name.startswith(job.file_prefix) and f"{folder}/{name}" not in kept:
                    default_storage.delete(f"{folder}/{name}")
    Job.objects.filter(pk=job.pk).update(checkpoint="", may_have_leftovers=False)
