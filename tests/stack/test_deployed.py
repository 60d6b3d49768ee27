"""The deployed size: the compose file's own commands, as plain processes."""

import asyncio
import hashlib
import os
import random
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import boto3
import pytest
import requests
import yaml

from tests.conftest import require
from tests.support.install import ROOT, Install
from tests.support.services import wait_until
from webapp.rehearsal.browser import Browser
from webapp.rehearsal.connection import SYNC_WAITING_SECONDS
from webapp.rehearsal.guessers import Reader
from webapp.rehearsal.players import PlayerBot
from webapp.rehearsal.record import Record
from webapp.rehearsal.server import free_port
from webapp.rehearsal.tickets import Ticket

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
NEW_TOKEN = """
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
print(Token.objects.create(user=User.objects.create_superuser("ada")))
"""


def command_of(service):
    return shlex.split(SERVICES[service]["command"])


@contextmanager
def s3_bucket(install):
    port = free_port()
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    endpoint = f"http://127.0.0.1:{port}"
    with install.start("moto_server", "-H", "127.0.0.1", "-p", port, port=port):
        bucket = boto3.resource("s3", "us-east-1", endpoint_url=endpoint, **keys).Bucket("epithet")
        bucket.create()
        install.env |= {name.upper(): value for name, value in keys.items()}
        install.env |= {"S3_BUCKET": "epithet", "S3_ENDPOINT_URL": endpoint}
        yield bucket


@pytest.fixture
def deployed(tmp_path, postgres, redis_url):
    install = Install(tmp_path, DATABASE_URL=postgres.new_database(), REDIS_URL=redis_url)
    with ExitStack() as stack:
        install.bucket = stack.enter_context(s3_bucket(install))
        assert install.run(*command_of("migrate")[1:]).returncode == 0
        for service in ("worker", "beat", "model-worker"):
            stack.enter_context(install.start(*command_of(service)))
        yield install


async def play_across(links):
    record = Record()

    async def play(link):
        async with Browser(link.removesuffix("play/"), record.note_error) as browser:
            bot = PlayerBot(Ticket(browser), record, random.Random(link), think=0.05)
            bot.guesser = Reader(0.92)
            await bot.take_part()

    await asyncio.gather(*map(play, links))
    return record


def test_a_game_across_two_web_processes_and_a_job_through_celery(deployed):
    with deployed.serve("--demo") as first, deployed.serve() as second:
        # Screening would part the pair after an unlucky miss.
        deployed.configure("demo", lobby_seconds=30, screen_players=False)
        record = asyncio.run(
            play_across([server.links["Play in demo"] for server in (first, second)])
        )
        assert (len(record.guesses), len(record.relay_seconds), record.errors) == (12, 12, {})
        assert max(record.relay_seconds) < SYNC_WAITING_SECONDS / 2  # so Redis carried them

        deployed.json("export", "--study", "demo", "--out", "out")
        api = requests.Session()
        api.headers["Authorization"] = f"Token {deployed.python(NEW_TOKEN)}"
        [release] = api.get(f"{first.url}/api/releases/").json()["results"]
        archive = api.get(f"{second.url}/api/releases/{release['id']}/download/").content
        assert hashlib.sha256(archive).hexdigest() == release["sha256"]

        job = api.post(f"{first.url}/api/jobs/", {"release": release["id"], "epochs": 1}).json()
        url = f"{second.url}/api/jobs/{job['id']}/"
        wait_until(lambda: api.get(url).json()["finished_at"], seconds=90)
        job = api.get(url).json()
        assert (job["status"], job["results"]["test"]["split"]) == ("succeeded", "test")
    assert sorted(file.key.split("/")[0] for file in deployed.bucket.objects.all()) == [
        "releases",
        "runs",
    ]
    assert not (deployed.folder / "data-folder/files").exists()


def test_beat_settles_drop_outs_while_several_workers_serve(deployed):
    workers = command_of("web")[-2:]
    assert workers[0] == "--workers"
    with deployed.serve(*workers) as server:
        bots = ["--players", 20, "--stories", 60, "--drop", 0.3, "--seed", 1, "--url", server.url]
        result = deployed.json("rehearse", "--study", "trial", *bots)
    assert (result["errors"], result["lost"], result["target_met"]) == (0, 0, True)
    assert result["dropped"] > 0
    assert deployed.json("audit") == {"problems": []}


def test_the_database_tests_pass_on_postgres_too(postgres):
    tests = ["crowd", "game", "jobs", "money", "people", "releases", "review/test_decisions.py"]
    tests += ["stories/test_writing.py", "webapp"]
    command = [sys.executable, "-m", "pytest", "-q", *(f"tests/{test}" for test in tests)]
    environment = os.environ | {"TEST_DATABASE_URL": postgres.new_database()}
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]


def test_the_compose_file_is_valid_and_has_no_default_secrets():
    config = [require("docker-compose"), "--env-file", ".env.example", "--profile", "gpu", "config"]
    secrets = dict.fromkeys(["EPITHET_SECRET_KEY", "POSTGRES_PASSWORD", "S3_SECRET_KEY"], "set")

    def run(**variables):
        environment = {"PATH": os.environ["PATH"], **variables}
        return subprocess.run(config, cwd=ROOT, env=environment, capture_output=True, text=True)

    assert "set it in .env" in run().stderr
    services = yaml.safe_load(run(**secrets).stdout)["services"]
    assert "gpu-worker" in services
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
