"""Keeps the stored checkpoint in step with the one that `train` rewrites in its folder."""

import os
from contextlib import suppress
from pathlib import Path

from django.core.files.storage import default_storage

from crowd.errors import Refused
from modelserver.jobs import files
from modelserver.jobs.attempt import Attempt, Setback
from modelserver.training.layout import CHECKPOINT


class Checkpoints:
    def __init__(self, attempt: Attempt, run: Path) -> None:
        self._attempt, self._path = attempt, run / CHECKPOINT
        self._written_at = 0  # of the one that was last stored or fetched

    def restore(self) -> None:
        if stored := self._attempt.job.checkpoint.name:
            self._path.parent.mkdir(exist_ok=True)
            try:
                self._attempt.transfer(files.fetch, stored, self._path)
                self._written_at = self._path.stat().st_mtime_ns
            except Refused:
                self._attempt.log.add("The stored checkpoint is gone, so training starts again.")

    def store_if_new(self) -> None:
        """A failure costs only this checkpoint, so training goes on."""
        try:
            self._store_if_new()
        except Setback as error:
            self._attempt.log.add(f"A checkpoint was skipped. {error}")

    def _store_if_new(self) -> None:
        attempt, job = self._attempt, self._attempt.job
        # An open file stays whole, even when `train` replaces or removes it.
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            if (written_at := os.fstat(file.fileno()).st_mtime_ns) == self._written_at:
                return
            self._written_at, previous = written_at, job.checkpoint.name
            name = attempt.transfer(files.store, job, "checkpoints", self._path.suffix, file)
            attempt.save(checkpoint=name, setbacks=0)
            if previous:
                attempt.transfer(default_storage.delete, previous)
