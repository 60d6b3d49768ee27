import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from tests.model.samples import trade_stories, write_lines


@pytest.fixture(scope="session")
def trained(tmp_path_factory, worker_id):
    """A folder with `stories.jsonl`, and as `run.zip` a tiny run that has learned them."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "published-run"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            write_lines(folder / "stories.jsonl", trade_stories(150, split="train"))
            train = ["train", "--task", "ann", "--data", "stories.jsonl", "--out", "run"]
            options = ["--encoder", "none", "--epochs", "8"]
            command = [sys.executable, "-m", "modelserver", *train, *options]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            shutil.make_archive(folder / "run", "zip", folder / "run")
    return folder
