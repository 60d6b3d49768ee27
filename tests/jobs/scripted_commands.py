"""Stands in for `python -m modelserver`, to make it hang or die on cue.

A file named after the command, in the folder $SCRIPT, says what befalls it.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

script, run, name = Path(os.environ["SCRIPT"]), Path("run"), sys.argv[1]
cue = script / name
with (script / "calls").open("a") as calls:
    print(*sys.argv[1:], file=calls)

if name == "train":
    run.mkdir(exist_ok=True)
    checkpoint = run / "checkpoint.safetensors"
    step = int(checkpoint.read_text()) if checkpoint.exists() else 0
    print(f"[ 50%] from step {step}", file=sys.stderr, flush=True)
    (run / "draft").write_text(str(step + 1))
    (run / "draft").replace(checkpoint)

match cue.exists() and cue.read_text().split(maxsplit=1):
    case ["hang"]:
        cue.unlink()
        rank = subprocess.Popen(["sleep", "600"], start_new_session=True)  # as torchrun does
        (script / "draft").write_text(f"{os.getpid()} {rank.pid}")
        (script / "draft").replace(script / "hanging")
        time.sleep(600)
    case ["signal", number]:
        os.kill(os.getpid(), signal.Signals[number])
    case ["say", words]:
        sys.exit(words)

if name == "train":
    checkpoint.unlink()
    (run / "README.md").write_text(f"Trained from step {step}.")
    files = {str(Path("release/data/train.jsonl").resolve()): ""}
    data = {"data": [str(Path("release").resolve())], "pretrain": [], "files": files}
    (run / "config.json").write_text(json.dumps({"data": data}))
if name == "report":
    data = json.loads((run / "config.json").read_text())["data"]
    assert all(Path(path).exists() for path in [*data["data"], *data["files"]])
    (run / "report.json").write_text('{"format": 0}')
    (run / "report.html").write_text(f"<p>{(run / 'README.md').read_text()}")
print(json.dumps({"validation": 0.5, "accuracy": 0.75}))
