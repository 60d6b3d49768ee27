"""Epithet as its users meet it: commands and servers in processes of their own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.services import running, wait_until
from webapp.rehearsal.server import answers, free_port

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
SETTINGS = ("EPITHET_", "DATABASE_URL", "REDIS_URL", "S3_", "AWS_", "DJANGO_", "CELERY_")


class Install:
    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(SETTINGS)
        }
        own = {"EPITHET_DATA": str(self.folder / "data-folder"), "EPITHET_ENCODER": "none"}
        self.env = inherited | own | settings

    def run(self, *arguments):
        command = [PROGRAMS / "epithet", *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def python(self, code):
        """Run code against this install's database, and return what it prints."""
        script = f"from webapp.database import open_database\nopen_database()\n{code}"
        output = subprocess.check_output([sys.executable, "-c", script], env=self.env, text=True)
        return output.strip()

    def configure(self, study, **settings):
        self.python(
            "from crowd.models import Study\n"
            f"Study.objects.update_or_create(slug={study!r}, defaults={settings!r})"
        )

    def start(self, program, *arguments, **options):
        return running([PROGRAMS / program, *arguments], env=self.env, cwd=self.folder, **options)

    @contextmanager
    def serve(self, *arguments, port=None, launcher=("epithet",)):
        """Yields the server's process, with its `url` and the `links` that it printed."""
        port = port or free_port()
        options = ["serve", "--port", port, "--json", *arguments]
        with self.start(*launcher, *options, port=port, stdout=subprocess.PIPE) as server:
            server.url, server.links = (
                f"http://localhost:{port}",
                json.loads(server.stdout.readline()),
            )
            wait_until(lambda: answers(f"{server.url}/healthz"))
            yield server
