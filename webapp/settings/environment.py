from pathlib import Path

import environ

env = environ.Env()

DATA_DIR = Path(env("EPITHET_DATA", default="") or "epithet-data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
