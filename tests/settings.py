"""The real settings, cut off from whatever install the shell points at."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="epithet-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in ("REDIS_URL", "S3_BUCKET", "EPITHET_URL", "EPITHET_CHORES"):
    os.environ.pop(_name, None)
os.environ["EPITHET_DATA"] = _folder
os.environ |= {"EPITHET_ENCODER": "none", "HF_HUB_OFFLINE": "1"}  # tests download nothing
os.environ["OMP_NUM_THREADS"] = "1"  # the tests themselves keep every core busy
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A file, as in real use: threads cannot share SQLite's in-memory database.
if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}  # noqa: F405
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405
